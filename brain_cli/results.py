"""What `Brain` returns, and the JSON form of each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from brain_cli.model import Edge, Effect, Episode, Memory, Operation, Skipped, Version

if TYPE_CHECKING:
    from brain_cli.llm.protocol import Usage

Document = dict[str, Any]
CorrectionEffect = Literal["replaces", "adds", "answers", "ambiguous", "rejects", "unrelated"]
FORGOTTEN = "it was forgotten; `brain add --restore` brings it back"


def memory_document(memory: Memory) -> Document:
    return {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "current_text": memory.reading,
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
    """The best passage, as it reads now."""
    score: float
    why: Why
    replaces: tuple[str, ...] = ()
    outdated_by: str | None = None
    snippet: Callable[[], str] = str
    """The sentence or two of the passage that bear most on the query."""
    path: Path | None = None
    line: int = 1
    """Where `text` starts, in the file or else in the note."""
    terms: frozenset[str] = frozenset()
    """What was looked for."""

    def document(self, *, why: bool = False) -> Document:
        document = memory_document(self.memory) | {"text": self.text, "score": round(self.score, 4)}
        del document["current_text"]
        document["line"] = self.line
        if why:
            document["why"] = {n: getattr(self.why, n) for n in ("signals", "path", "reasons")}
        return document


class Value(NamedTuple):
    """The exact words that answer."""

    text: str
    source: str


class Earlier(NamedTuple):
    """What the answer was before."""

    text: str
    source: str
    at: datetime


class Sent(NamedTuple):
    """What a language model was sent for one answer."""

    host: str
    text: str
    usage: Usage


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
    values: Sequence[Value] = ()
    earlier: Sequence[Earlier] = ()
    maybe_changed_by: str | None = None
    """A later source that may have changed the answer."""
    unsure: bool = False
    """There is no answer, but one of the nearest may be it."""
    unsupported: Sequence[str] = ()
    """Names and figures in a model's answer that are in none of its sources."""
    sent: Sent | None = None

    @property
    def found(self) -> bool:
        return self.text is not None

    def document(self, *, why: bool = False) -> Document:
        sent = self.sent and self.sent._asdict() | {"usage": asdict(self.sent.usage)}
        return {
            "episode": self.episode,
            "question": self.question,
            "found": self.found,
            "answer": self.text,
            "confidence": round(self.confidence, 3),
            "model": self.model,
            "open": self.beyond_memory,
            "values": [value._asdict() for value in self.values],
            "earlier": [
                {"text": text, "source": source, "at": at.isoformat(timespec="seconds")}
                for text, source, at in self.earlier
            ],
            "maybe_changed_by": self.maybe_changed_by,
            "unsupported": list(self.unsupported),
            **({"sent": sent} if why else {}),
            "sources": [hit.document(why=why) for hit in self.sources],
            "nearest": [hit.document(why=why) for hit in self.nearest],
        }


class Entry(NamedTuple):
    id: str
    ref: str | None


@dataclass(frozen=True, slots=True)
class AddReport:
    operation: str
    added: Sequence[Entry]
    updated: Sequence[Entry]
    unchanged: Sequence[Entry]
    archived: Sequence[Entry]
    skipped: Sequence[Skipped]
    links: Sequence[Edge] = ()
    """What the language model linked, if it was waited for."""
    was_an_export: bool = False
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many there were of each kind of thing that is not read."""

    def changed_ids(self) -> list[str]:
        return [entry.id for entry in (*self.added, *self.updated)]

    def failures(self) -> list[Skipped]:
        """What the user chose to forget is left out on purpose."""
        return [skip for skip in self.skipped if skip.reason != FORGOTTEN]

    def document(self) -> Document:
        lists = ("added", "updated", "unchanged", "archived")
        return {
            "operation": self.operation,
            **{name: [entry._asdict() for entry in getattr(self, name)] for name in lists},
            "skipped": [asdict(skip) for skip in self.skipped],
            "left_out": dict(self.left_out),
        }


class Changed(NamedTuple):
    operation: str | None
    """None for what cannot be undone."""
    changed: list[str]


class Corrected(NamedTuple):
    operation: str
    correction: Memory
    episode: str | None
    effect: CorrectionEffect
    target: Memory | None
    """What it revises or, if it revises nothing, what had answered."""
    words: str | None
    """The target's words that it replaces or adds to."""
    unused_figures: tuple[str, ...]
    """Those of the correction that the target has neither as it was nor as it now reads."""

    def document(self) -> Document:
        target = self.target if self.effect == "replaces" else None
        return {
            "operation": self.operation,
            "correction": memory_document(self.correction),
            "episode": self.episode,
            "superseded": [target.id] if target and target.superseded_by else [],
            "effect": self.effect,
        }


class Undone(NamedTuple):
    operation: str
    changed: list[str]
    target: Operation
    first: Memory | None
    """The first memory that it had touched."""


@dataclass(frozen=True, slots=True)
class Erasure:
    """What `forget` takes, and afterwards what it found left."""

    chosen: Sequence[Memory]
    undone: Sequence[str]
    """Ids of notes that were undone, whose words are only in the journal."""
    derived: Sequence[Memory]
    versions: int
    corrections: Sequence[str]
    """Corrections of the chosen. They stay, being the user's own words."""
    places: Sequence[str]
    """The files and folders that the chosen came from."""
    sources: Sequence[str] = ()
    """The sources that were named. A folder among them is no longer synced, once it is empty."""
    also_said: Sequence[str] = ()
    """Other memories in which the user wrote the same words."""
    traces_left: bool = False

    @property
    def ids(self) -> list[str]:
        return [*(memory.id for memory in (*self.chosen, *self.derived)), *self.undone]


class Link(NamedTuple):
    edge: Edge
    direction: str
    other: Memory

    @property
    def weight(self) -> float:
        return round(self.edge.strength, 4)


class Details(NamedTuple):
    memory: Memory
    links: list[Link]
    history: list[Version]
    episode: Episode | None

    def document(self) -> Document:
        document = memory_document(self.memory)
        document["edges"] = [
            {"type": link.edge.type, "direction": link.direction, "other": link.other.id,
             "weight": link.weight, "reason": link.edge.reason, "span": link.edge.span}
            for link in self.links
        ]  # fmt: skip
        document["history"] = [
            {"text": v.text, "title": v.title, "until": v.until.isoformat(timespec="seconds")}
            for v in self.history
        ]
        if episode := self.episode:
            document |= {n: getattr(episode, n) for n in ("verdict", "confidence", "tools")}
        return document


@dataclass(frozen=True, slots=True)
class Overview:
    memories: Mapping[str, int]
    edges: Mapping[str, int]
    scopes: Sequence[str]
    pending: int
    pending_reasons: Mapping[str, int]
    unread: int
    last_sleep: float | None
    trend: Sequence[float]
    """The self-check's score after each sleep that had one, oldest first."""


class Trait(NamedTuple):
    memory: Memory
    strength: float
    evidence: list[Memory]


class Conflict(NamedTuple):
    id: str
    older: Memory
    newer: Memory
    reason: str | None
    older_words: str
    newer_words: str
    """The statements that disagree, or each memory whole."""
    values: tuple[str, str] | None
    """Within those, what it was and what it may now be."""

    def document(self) -> Document:
        older, newer = memory_document(self.older), memory_document(self.newer)
        was, now = self.values or (None, None)
        return {"older": older, "newer": newer, "reason": self.reason, "was": was, "now": now}


class Todo(NamedTuple):
    id: str
    note: str
    text: str
    due: date | None
    key: str
    """Shared by its repeats in other notes."""

    def document(self) -> Document:
        due = self.due and self.due.isoformat()
        return {"id": self.id, "note": self.note, "text": self.text, "due": due}


class Done(NamedTuple):
    operation: str
    todos: list[Todo]


class Coming(NamedTuple):
    day: date
    text: str
    note: str


class Overnight(NamedTuple):
    """A value that sleep changed, or a to-do that it closed."""

    effect: Effect
    was: str
    now: str
    older: Memory
    newer: Memory


class Answered(NamedTuple):
    question: str
    answer: str
    note: str


class Today(NamedTuple):
    day: date
    todos: list[Todo]
    coming: list[Coming]
    changed: list[Overnight]
    conflicts: list[Conflict]
    answered: list[Answered]
    related: tuple[Memory, Memory] | None
    """An older note, and this week's that it bears on."""

    def document(self) -> Document:
        return {
            "todos": [todo.document() for todo in self.todos],
            "coming": [one._asdict() | {"day": one.day.isoformat()} for one in self.coming],
            "changed": [
                one._asdict() | {"older": one.older.id, "newer": one.newer.id}
                for one in self.changed
            ],
            "conflicts": [conflict.document() for conflict in self.conflicts],
            "answered": [one._asdict() for one in self.answered],
            "related": self.related and memory_document(self.related[0]),
        }


class Said(NamedTuple):
    """A statement that stands."""

    text: str
    source: Memory

    def document(self) -> Document:
        at = self.source.at.isoformat(timespec="seconds")
        return {"text": self.text, "source": self.source.id, "at": at}


class LogEntry(NamedTuple):
    operation: Operation
    memories: int
    first: Memory | None


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str | None = None


class Check(NamedTuple):
    questions: int = 0
    before: float | None = None
    after: float | None = None
    kept: bool = True
    answers: int = 0
    """How many of the questions were answered again, and not only searched for."""
    answered_right: int = 0


class PhaseReport(NamedTuple):
    name: str
    changed: int
    seconds: float
    error: str | None


@dataclass(frozen=True, slots=True)
class SleepReport:
    operation: str | None
    """None for a dry run."""
    phases: list[PhaseReport]
    check: Check
    usage: Usage
    learned: list[str]
    insights: list[Memory]

    @property
    def failed(self) -> bool:
        return any(phase.error for phase in self.phases)

    def document(self) -> Document:
        return {
            "operation": self.operation,
            "phases": [phase._asdict() for phase in self.phases],
            "check": self.check._asdict(),
            "usage": asdict(self.usage),
        }
