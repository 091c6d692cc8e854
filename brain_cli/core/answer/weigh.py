"""Gives each statement that was read its chance of answering, and of being the last word.

`python -m training.fit` fits the weights, on people whom the reader was not trained on.
"""

from __future__ import annotations

import json
import math
import operator
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from brain_cli.core.answer import adjust
from brain_cli.core.answer.features import features
from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.query import Query
from brain_cli.encoders.manifest import READER_FOLDER
from brain_cli.encoders.protocols import sigmoid

WEIGHTS_FILE = READER_FOLDER / "weights.json"
_NEGLIGIBLE = 0.02


class Weighed(NamedTuple):
    evidence: Evidence
    answers: float
    """The chance that it answered the question when it was written."""
    stands: float
    """The chance that it did, and that nothing later does."""


def weigh(query: Query, found: Sequence[Evidence]) -> list[Weighed]:
    """The likeliest to stand comes first."""
    chances = [chance(_weights(), row) for row in features(query, found)]
    chances = adjust.by_period(query, found, chances)
    chances = adjust.by_plain_words(query, found, chances)
    return last_word(found, adjust.by_lessons(query, found, chances))


def last_word(found: Sequence[Evidence], chances: Sequence[float]) -> list[Weighed]:
    pairs = list(zip(found, chances, strict=True))
    likely = [(evidence, p) for evidence, p in pairs if p > _NEGLIGIBLE]

    def unchanged(evidence: Evidence) -> float:
        return math.prod(1 - p for other, p in likely if would_change(other, evidence))

    weighed = (Weighed(evidence, p, p * unchanged(evidence)) for evidence, p in pairs)
    return sorted(weighed, key=lambda one: -one.stands)


def would_change(new: Evidence, old: Evidence) -> bool:
    one_note = (new.hit.resolved.read_in or new.hit.id) == (old.hit.resolved.read_in or old.hit.id)
    return new.follows(old) and not one_note and not new.has_value_of(old)


@cache
def _weights() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def chance(layers: Mapping[str, Any], row: Mapping[str, float]) -> float:
    """A linear model, plus one small hidden layer."""
    inputs = [1.0, *(row[name] for name in layers["features"])]
    linear, *hidden = (sum(map(operator.mul, unit, inputs)) for unit in layers["units"])
    return sigmoid(
        linear + sum(w * math.tanh(h) for w, h in zip(layers["output"], hidden, strict=True))
    )
