"""Gives each statement that was read its chance of answering, and of being the last word.

`python -m training.fit` fits the weights, on people whom the reader was not trained on.
"""

from __future__ import annotations

import json
import math
import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from brain_cli.core.answer import quoting
from brain_cli.core.answer.confidence import TRUSTED_LESSON
from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.query import Query
from brain_cli.encoders.manifest import READER_FOLDER
from brain_cli.language import cues, names, swaps, terms, values

WEIGHTS_FILE = READER_FOLDER / "weights.json"
_PLAUSIBLE, _VOUCHED_FOR = 0.1, 0.95
_LESSON_ODDS = 10
_WORDS_OF_A_SIBLING = 2
_NEGLIGIBLE = 0.02
_OUTSIDE_THE_PERIOD = _ANOTHER_NAME = 0.2


class Weighed(NamedTuple):
    evidence: Evidence
    answers: float
    """The chance that it answered the question when it was written."""
    stands: float
    """The chance that it did, and that nothing later does."""


def features(query: Query, found: Sequence[Evidence]) -> list[dict[str, float]]:
    anchor = found[0]
    start = anchor.alone or anchor.mark
    best = max(e.alone.answers for e in found if e.alone)
    top = max(e.hit.score for e in found)
    nearest = max(e.near_question for e in found)
    leads_on = _sigmoid(start.leads_on - start.answers)
    rows = []
    lacking = [_missing(query, evidence) for evidence in found]
    ties = _ties(query, found)
    best_second = max((e.in_context.answers for e in found if e.in_context), default=0.0)
    shapes = values.shapes(anchor.words)
    for evidence, missing, tie in zip(found, lacking, ties, strict=True):
        coverage, words = 1 - query.weight(missing), set(terms.words(evidence.text))
        same_shape = float(bool(shapes & values.shapes(evidence.words)))
        alone, second, candidate = evidence.alone, evidence.in_context, evidence.hit.candidate
        later, with_context = float(evidence.follows(anchor)), second.answers / 4 if second else 0.0
        rows.append({
            "read alone": float(bool(alone)),
            "alone": alone.answers / 4 if alone else -1.0,
            "behind the best": max(alone.answers - best, -8) / 4 if alone else -1.0,
            "leads on": max(alone.leads_on, -6) / 4 if alone else -1.0,
            "read in context": float(bool(second)),
            "in context": with_context,
            "in context, later": with_context * later,
            "in context, led to": with_context * leads_on,
            "first answers": start.answers / 4,
            "first leads on": leads_on,
            "is first": float(evidence is anchor),
            "later": later,
            "announces a change": later * cues.announces_change(evidence.text),
            "same value": float(evidence is not anchor and same_value(evidence, anchor)),
            "same shape": same_shape,
            "other shape": float(shapes != values.shapes(evidence.words)),
            "tied to the first": tie,
            "tied, later, same shape": min(tie + coverage, 1.0) * later * same_shape,
            "tied, later": tie * later,
            "behind in context": max(second.answers - best_second, -6) / 4 if second else -1.0,
            "names the first's value": later * terms.share(anchor.value_words, words),
            "passing": float(cues.is_passing(evidence.sentence)),
            "alone, list": (alone.answers / 4 if alone else 0.0) * _sigmoid(start.wants_list),
            "list": _sigmoid(start.wants_list),
            "sure of the value": evidence.mark.sureness,
            "behind in search": max(candidate.score - top, -8) / 4 if candidate.signals else -2.0,
            "reranked": candidate.signal("rerank"),
            "near the question": evidence.near_question,
            "behind the nearest": evidence.near_question - nearest,
            "near the first": min(evidence.near_first, 0.8),
            "has every word": float(not missing),
            "has fewer words than another": float(bool(missing) and not all(lacking)),
            "coverage": coverage,
            "unknown": query.weight(term for term in missing if not query.frequency[term]),
            "stranger": float(bool(query.names & missing)),
            "other thing": float("before" in swaps.swapped(query.text, missing, evidence.text)),
        })  # fmt: skip
    return rows


def _ties(query: Query, found: Sequence[Evidence]) -> list[float]:
    """How much each shares with the first statement, beyond the question and the other texts."""
    own = set(terms.key_terms(found[0].sentence)) - query.rarity.keys()
    shared = [own.intersection(terms.key_terms(e.text)) for e in found[1:]]
    spread = Counter(term for has in shared for term in has)
    return [0.0, *(min(sum(1 / spread[term] for term in has), 2.0) / 2 for has in shared)]


def weigh(query: Query, found: Sequence[Evidence]) -> list[Weighed]:
    """The likeliest to stand comes first."""
    chances = [chance(_weights(), row) for row in features(query, found)]
    dated = [bool(evidence.hit.candidate.signal("date")) for evidence in found]
    if any(fits and p > 0.5 for fits, p in zip(dated, chances, strict=True)):
        chances = [
            p if fits else p * _OUTSIDE_THE_PERIOD for fits, p in zip(dated, chances, strict=True)
        ]
    return last_word(found, _with_lessons(query, found, _by_plain_words(query, found, chances)))


def _by_plain_words(
    query: Query, found: Sequence[Evidence], chances: Sequence[float]
) -> list[float]:
    """Where the words leave no doubt they count, since a reader this small misses such things."""
    pairs = list(zip(found, chances, strict=True))
    promising = (e for e, p in pairs if p > _PLAUSIBLE or (e.alone and e.alone.leads_on > 0))
    if all(query.names & _missing(query, evidence) for evidence in promising):
        return [p * _ANOTHER_NAME for p in chances]
    has_match = any(p > _PLAUSIBLE and not _missing(query, evidence) for evidence, p in pairs)
    restated = {e.hit.outdated_by: p for e, p in reversed(pairs) if p > 0.5}
    exact = {e.hit.id: own[0].of(e.note) for e in found if (own := quoting.labelled(query, e))}
    adjusted = []
    for evidence, p in pairs:
        # A correction must not answer for the fact beside the one that it corrected.
        is_beside = exact.get(evidence.hit.resolved.read_in or "", "") not in evidence.note
        if (
            is_beside
            or _is_for_another_question(query, evidence)
            or (has_match and _is_sibling(query, evidence))
        ):
            adjusted.append(0.0)
        elif cues.is_passing(evidence.sentence):
            adjusted.append(p)
        else:
            adjusted.append(max(p, restated.get(evidence.hit.id, 0.0)))
    return adjusted


def _is_for_another_question(query: Query, evidence: Evidence) -> bool:
    """A correction that is only a value takes its subject from the question it was given for."""
    hit, taught = evidence.hit, evidence.hit.candidate.taught
    if hit.memory.kind != "correction" or not hit.memory.question:
        return False
    if query.names and query.names <= _missing(query, evidence):
        return True
    is_bare = evidence.value_words >= set(terms.words(evidence.note))
    return is_bare and not hit.resolved.effects and not (taught and taught.is_reworded)


def _missing(query: Query, evidence: Evidence) -> set[str]:
    return query.rarity.keys() - query.found_in(evidence.text) - evidence.hit.candidate.matched


def _is_sibling(query: Query, evidence: Evidence) -> bool:
    """It has the question's words but for one, and another thing's name in that one's place."""
    if len(missing := _missing(query, evidence)) != 1:
        return False
    other_name = query.names & missing and names.name_terms(evidence.text) - evidence.value_words
    sides = set(swaps.swapped(query.text, missing, evidence.text))
    rest = evidence.sentence.replace(evidence.words, " ").strip(" .") or evidence.sentence
    # In a longer sentence, any word may follow the question's by chance.
    is_short = len(set(terms.key_terms(rest)) - query.rarity.keys()) <= _WORDS_OF_A_SIBLING
    asked, said = (text.replace(" the ", " ") for text in (query.text, evidence.text))
    swapped = "before" in sides or (is_short and "after" in swaps.swapped(asked, missing, said))
    return swapped or bool(other_name and not cues.announces_change(evidence.text))


def last_word(found: Sequence[Evidence], chances: Sequence[float]) -> list[Weighed]:
    pairs = list(zip(found, chances, strict=True))
    likely = [(evidence, p) for evidence, p in pairs if p > _NEGLIGIBLE]

    def unchanged(evidence: Evidence) -> float:
        return math.prod(1 - p for other, p in likely if would_change(other, evidence))

    weighed = (Weighed(evidence, p, p * unchanged(evidence)) for evidence, p in pairs)
    return sorted(weighed, key=lambda one: -one.stands)


def would_change(new: Evidence, old: Evidence) -> bool:
    one_note = (new.hit.resolved.read_in or new.hit.id) == (old.hit.resolved.read_in or old.hit.id)
    return new.follows(old) and not one_note and not same_value(new, old)


def same_value(one: Evidence, other: Evidence) -> bool:
    ours, theirs = one.value_words, other.value_words
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _with_lessons(query: Query, found: Sequence[Evidence], chances: Sequence[float]) -> list[float]:
    """The user's verdict holds for the same question, and for a rewording that it may answer."""
    lessons = [
        0.0 if lesson and not _is_same(e) and _is_sibling(query, e) else lesson
        for e in found
        for lesson in [e.hit.candidate.signal("lesson")]
    ]
    vouched = [
        (taught.judged_at, p, number)
        for number, (e, p) in enumerate(zip(found, chances, strict=True))
        if (taught := e.hit.candidate.taught) and taught.is_reworded
        if lessons[number] >= TRUSTED_LESSON and (taught.is_same or p >= _PLAUSIBLE)
    ]
    if not vouched:
        factors = (1 + _LESSON_ODDS * max(lesson, 0) for lesson in lessons)
        return [p * f / (1 - p + p * f) for p, f in zip(chances, factors, strict=True)]
    judged_at, _, best = max(vouched)
    # The user judged it with every note until then in the store.
    doubted = [p / 10 if e.at <= judged_at else p for e, p in zip(found, chances, strict=True)]
    doubted[best] = max(chances[best], _VOUCHED_FOR)
    return doubted


def _is_same(evidence: Evidence) -> bool:
    taught = evidence.hit.candidate.taught
    return bool(taught and taught.is_same)


@cache
def _weights() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def chance(layers: Mapping[str, Any], row: Mapping[str, float]) -> float:
    """A linear model, plus one small hidden layer."""
    inputs = [1.0, *(row[name] for name in layers["features"])]
    linear, *hidden = (sum(map(operator.mul, unit, inputs)) for unit in layers["units"])
    return _sigmoid(
        linear + sum(w * math.tanh(h) for w, h in zip(layers["output"], hidden, strict=True))
    )


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30.0)))
