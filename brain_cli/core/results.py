"""What searching and asking return, and their JSON forms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from brain_cli.model import Memory

Document = dict[str, Any]


def memory_document(memory: Memory) -> Document:
    return {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "title": memory.title,
        "at": memory.at.isoformat(timespec="seconds"),
        "tags": list(memory.tags),
        "ref": memory.ref,
        "source": memory.source,
        "scope": memory.scope,
        "origin": memory.origin,
        "status": memory.status,
        "superseded_by": memory.superseded_by,
        "question": memory.question,
        "speaker": memory.speaker,
    }


@dataclass(frozen=True, slots=True)
class Why:
    signals: dict[str, float]
    """What each signal added to the score."""
    path: list[dict[str, str]]
    reasons: list[str]


@dataclass(frozen=True, slots=True)
class Hit:
    memory: Memory
    text: str
    """The best passage."""
    score: float
    why: Why
    replaces: tuple[str, ...] = ()
    outdated_by: str | None = None
    snippet: Callable[[], str] = str
    """The sentence or two of the passage that bear most on the query."""

    def document(self, *, why: bool = False) -> Document:
        document = memory_document(self.memory) | {"text": self.text, "score": round(self.score, 4)}
        if why:
            document["why"] = {n: getattr(self.why, n) for n in ("signals", "path", "reasons")}
        return document


@dataclass(frozen=True, slots=True)
class Answer:
    episode: str
    question: str
    text: str | None
    """None when memory has no answer."""
    confidence: float
    model: str | None
    sources: list[Hit]
    nearest: list[Hit]
    beyond_memory: bool = False
    """The model was allowed to add what it knows."""

    @property
    def found(self) -> bool:
        return self.text is not None

    def document(self, *, why: bool = False) -> Document:
        return {
            "episode": self.episode,
            "question": self.question,
            "found": self.found,
            "answer": self.text,
            "confidence": round(self.confidence, 3),
            "model": self.model,
            "open": self.beyond_memory,
            "sources": [hit.document(why=why) for hit in self.sources],
            "nearest": [hit.document(why=why) for hit in self.nearest],
        }
