"""A memory on its way through the pipeline, gathering signals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from brain_cli.model import Edge, Memory, Passage


class Step(NamedTuple):
    """One edge of a path, as it was walked."""

    start: str
    edge: Edge

    @property
    def end(self) -> str:
        return self.edge.dst if self.edge.src == self.start else self.edge.src


@dataclass(slots=True)
class Candidate:
    memory: Memory
    passage: Passage
    signals: dict[str, float] = field(default_factory=dict)
    score: float = 0.0
    matched: set[str] = field(default_factory=set)
    """The question's terms that the passage has."""
    relevance: float | None = None
    """Its cosine with the question, calibrated."""
    logit: float | None = None
    path: tuple[Step, ...] = ()
    fact: str | None = None
    """The derived fact that matched, if one did."""
    taught_by: str | None = None
    """The judged question that lent it, or that warned against it."""
    judged_at: float = 0.0
    vouched: bool = False
    """That question is this one in other words."""
    replaces: list[Memory] = field(default_factory=list)
    lineage: list[Memory] = field(default_factory=list)
    """All that it stands in the place of, however many corrections back."""
    overruled: list[str] = field(default_factory=list)
    """Spans of its text that no longer hold."""
    additions: list[Edge] = field(default_factory=list)
    corrected_by: str | None = None
    """The hit that overrules the part of it that answers."""
    outdated_by: str | None = None
    """A newer hit that seems to answer the same question."""

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def match(self) -> float:
        """How well its own words match, from 0 to 1."""
        return max(self.signals["keywords"] + self.signals["meaning"], 0.0) / 2

    @property
    def text(self) -> str:
        return self.standing(self.passage.text)

    def standing(self, words: str) -> str:
        """Some of its words, less whatever has been corrected."""
        for span in self.overruled:
            words = words.replace(span, "[corrected]")
        return words


def ranked(candidates: Iterable[Candidate], weights: Mapping[str, float]) -> list[Candidate]:
    """Scores each. Ties go to the newer, then to the one that was stored first."""
    candidates = list(candidates)
    for candidate in candidates:
        candidate.score = sum(weights[name] * value for name, value in candidate.signals.items())
    return sorted(candidates, key=lambda c: (-c.score, -c.memory.at.timestamp(), c.passage.id))
