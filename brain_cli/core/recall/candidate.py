"""What the stages of recall pass on: a candidate with its signals, then what was found."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from brain_cli.core.revisions.resolve import Resolved
from brain_cli.model import Edge, Memory, Passage


class Step(NamedTuple):
    """One edge of a path, as it was walked."""

    start: str
    edge: Edge

    @property
    def end(self) -> str:
        return self.edge.dst if self.edge.src == self.start else self.edge.src


class Taught(NamedTuple):
    """The judged question that raised or lowered a candidate."""

    question: str
    judged_at: float
    is_reworded: bool
    """That question is this one in other words."""
    is_same: bool


@dataclass(frozen=True, slots=True)
class Candidate:
    memory: Memory
    passage: Passage
    signals: Mapping[str, float]
    matched: frozenset[str] = frozenset()
    """The question's terms that the passage has."""
    relevance: float | None = None
    """Its cosine with the question, calibrated."""
    score: float = 0.0
    logit: float | None = None
    path: tuple[Step, ...] = ()
    taught: Taught | None = None

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def match(self) -> float:
        """How well its own words match, from 0 to 1."""
        return max(self.signals["keywords"] + self.signals["meaning"], 0.0) / 2

    def signal(self, name: str) -> float:
        return self.signals.get(name, 0.0)

    def with_evidence_of(self, old: Candidate, terms: Iterable[str]) -> Candidate:
        """If the old statement answered the question, so does what replaced it."""
        return replace(
            self,
            matched=self.matched.union(old.matched, terms),
            logit=max((x for x in (self.logit, old.logit) if x is not None), default=None),
            relevance=max(
                (x for x in (self.relevance, old.relevance) if x is not None), default=None
            ),
        )


@dataclass(frozen=True, slots=True)
class Found:
    """A candidate as it stands."""

    candidate: Candidate
    resolved: Resolved
    heading: str
    text: str
    """Its best passage, as that reads now."""
    fact: str | None = None
    """The derived fact that matched, if one did."""
    outdated_by: str | None = None
    """A newer hit that seems to give the same thing another value."""
    alongside: str | None = None
    """A better hit that gives another of several values."""
    focus: str | None = None
    """The words of it that an answer is about."""

    @property
    def id(self) -> str:
        return self.candidate.id

    @property
    def memory(self) -> Memory:
        return self.resolved.memory

    @property
    def score(self) -> float:
        return self.candidate.score


def as_found(resolved: Resolved, passage: Passage | None = None) -> Found:
    """A memory that was reached some other way than by the question."""
    memory = resolved.memory
    if passage and passage.text in memory.text:
        return Found(
            Candidate(memory, passage, {}),
            resolved,
            passage.heading,
            resolved.passage(passage.text),
        )
    whole = Passage(
        passage.id if passage else 0, memory.id, memory.id, memory.question or "", memory.text
    )
    return Found(Candidate(memory, whole, {}), resolved, whole.heading, resolved.reading.text)


def ranked(candidates: Iterable[Candidate], weights: Mapping[str, float]) -> list[Candidate]:
    """Scores each. Ties go to the newer, then to the one that was stored first."""
    scored = (
        candidate if score == candidate.score else replace(candidate, score=score)
        for candidate in candidates
        for score in [sum(weights[name] * value for name, value in candidate.signals.items())]
    )
    return sorted(scored, key=lambda c: (-c.score, -c.memory.at.timestamp(), c.passage.id))
