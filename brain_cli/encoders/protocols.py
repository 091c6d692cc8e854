"""What the core needs from the local models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from brain_cli.model import Range

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Calibration:
    """Where a model's cosines sit, since no fixed threshold carries between models."""

    unrelated_query: float
    """The usual cosine of a question and a passage about something else."""
    related_query: float
    """The usual cosine of a question and its answer."""
    unrelated_passages: float
    query_centre: Sequence[float]

    def relevance(self, cosine: float) -> float:
        """About 0 for an unrelated passage and 1 for an answer."""
        return (cosine - self.unrelated_query) / (self.related_query - self.unrelated_query)

    def likeness(self, cosine: float) -> float:
        """About 0 for two unrelated passages and 1 for the same passage."""
        return (cosine - self.unrelated_passages) / (1 - self.unrelated_passages)


class Embedder(Protocol):
    name: str
    fingerprint: str
    """Changes when the weights do, even if the name does not."""

    @property
    def calibration(self) -> Calibration: ...

    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


class Reranker(Protocol):
    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text: does it answer the question?"""

    def count_tokens(self, text: str) -> int: ...


class Mark(NamedTuple):
    """What the reader makes of one text. The first four are logits."""

    answers: float
    leads_on: float
    """It says who or what the question is about, and another text has the answer."""
    wants_list: float
    wants_first: float
    """The question is about the first of a series, or what something was before."""
    value: Range
    sureness: float
    """The chance that the value starts where it is marked."""


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30.0)))


def in_light_of(question: str, statement: str, *, earlier: bool) -> str:
    """A question as the reader is asked it about other notes, once one statement is known."""
    return f"{question} | {'before' if earlier else 'after'}: {statement}"


# The reader's other jobs. Each is a question that it was trained on in just these words.
WHAT_IS_TO_DO = "what is still to do? |"


def what_it_changed(later: str) -> str:
    """Asked of an earlier text. The value is the one that no longer holds."""
    return f"what did this change? | after: {later}"


def what_it_became(value: str, statement: str) -> str:
    """Asked of a later text. The value is the new one."""
    return f"what did {value[:60]} change to? | before: {statement}"


def is_it_done(task: str) -> str:
    """Asked of a later text."""
    return f"is it done? | before: {task}"


class Reader(Protocol):
    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Mark]:
        """Each pair is a question and a text."""

    def understands(self, text: str) -> bool:
        """Is the text in the language that it was trained on?"""


class Encoders(Protocol):
    """Loads models by name, and raises EncoderError for one that is not to be had."""

    def embedder(self, name: str) -> Embedder: ...

    def reranker(self, name: str) -> Reranker: ...

    def reader(self) -> Reader: ...
