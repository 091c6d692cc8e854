"""The frozen values that every layer shares."""

from __future__ import annotations

import base64
import hashlib
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeVar

Kind = Literal[
    "note", "correction", "preference", "profile", "episode", "fact", "entity", "insight"
]
Origin = Literal["user", "assistant", "agent", "derived"]
Status = Literal["current", "superseded", "archived"]
Verdict = Literal["good", "bad"]
Effect = Literal["replaces", "adds", "closes"]
Decider = Literal["user", "local model", "language model"]
RevisionState = Literal["applied", "proposed", "dismissed"]
Choice = Literal["newer", "older", "both"]
"""Which side of a conflict holds."""
ExportFormat = Literal["jsonl", "markdown", "graphml", "html", "sqlite"]
EdgeType = Literal[
    "next", "similar", "mentions", "links", "cites", "corrects", "derived_from",
    "replaces", "contradicts", "supports", "causes", "part_of", "related",
]  # fmt: skip

ADDABLE_KINDS: tuple[Kind, ...] = ("note", "preference", "profile")
SAID_KINDS: tuple[Kind, ...] = (*ADDABLE_KINDS, "correction")
PROFILE_KINDS: tuple[Kind, ...] = ("preference", "profile")
DEFAULT_SCOPE = "default"
SHORTEST_PREFIX = 4
"""Of an id, as typed."""
MIRROR_MARK = ".brain-mirror"
"""How the name of the file starts that lists a mirror's copies."""
DAY = 86_400.0
_T = TypeVar("_T")

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, how much is done, and the total if it is known."""


class Reporter(NamedTuple):
    """Where work sends its progress and its warnings."""

    progress: Progress = lambda *_: None
    warn: Callable[[str], None] = lambda _: None


# Crockford's alphabet, which has no i, l, o or u to misread.
_ID_LETTERS = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", b"0123456789abcdefghjkmnpqrstvwxyz"
)


def _spell(eighty_bits: bytes) -> str:
    return base64.b32encode(eighty_bits).translate(_ID_LETTERS).decode()


def new_id() -> str:
    return _spell(os.urandom(10))


def digest(*parts: str) -> str:
    """An id-shaped hash, the same on every machine."""
    return _spell(hashlib.blake2b("\0".join(parts).encode(), digest_size=10).digest())


def batches(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def merged(*tag_lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tags in tag_lists for tag in tags))


def untagged(tags: Iterable[str], removed: Iterable[str]) -> list[str]:
    gone = {tag.casefold() for tag in removed}
    return [tag for tag in tags if tag.casefold() not in gone]


def local_time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC).astimezone()


@dataclass(frozen=True, slots=True)
class Memory:
    """A node of the graph. Times are aware.

    The store knows only `current` and `archived`. The resolver sets `superseded`,
    `superseded_by` and `current_text`.
    """

    id: str
    kind: Kind
    text: str
    at: datetime
    first_at: datetime
    """Differs from `at` once the memory has been repeated or updated."""
    title: str | None = None
    tags: tuple[str, ...] = ()
    ref: str | None = None
    source: str | None = None
    scope: str = DEFAULT_SCOPE
    origin: Origin = "user"
    status: Status = "current"
    superseded_by: str | None = None
    thread: str | None = None
    speaker: str | None = None
    aliases: tuple[str, ...] = ()
    question: str | None = None
    """What a correction or an episode answers."""
    strength: float = 1.0
    """Grows with repetition."""
    owner: str | None = None
    """The note that a fact counts for."""
    current_text: str | None = None
    """How it reads with its revisions, if that differs from `text`."""

    @property
    def reading(self) -> str:
        return self.text if self.current_text is None else self.current_text

    @property
    def is_from_another_person(self) -> bool:
        """As mail is, which has the origin `agent` and its sender as the speaker."""
        return self.origin == "agent" and bool(self.speaker)

    def may_overrule(self, other: Memory) -> bool:
        """The user's words may overrule anyone's; an agent's or an assistant's, only its own."""
        return self.origin in ("user", other.origin)


@dataclass(frozen=True, slots=True)
class Edge:
    src: str
    type: EdgeType
    dst: str
    weight: float = 1.0
    reason: str | None = None
    span: str | None = None
    """On an edge that shows a revision: the words of `dst` that it is about, if not all."""
    learned: float = 0.0
    """What feedback has added to the weight, as a logarithm of its factor."""

    @property
    def strength(self) -> float:
        """The weight, with what feedback has added."""
        return self.weight * math.exp(self.learned)


class Range(NamedTuple):
    """Character offsets into a text."""

    start: int
    stop: int

    def of(self, text: str) -> str:
        return text[self.start : self.stop]

    def overlaps(self, other: Range) -> bool:
        return self.start < other.stop and other.start < self.stop

    def covers(self, other: Range) -> bool:
        return self.start <= other.start and other.stop <= self.stop


class Span(NamedTuple):
    """Some words of a text, anchored by those around them as the W3C's TextQuoteSelector is."""

    exact: str
    prefix: str = ""
    suffix: str = ""
    floor: float = 0.0
    """How well the words' next best occurrence fitted. A match must fit better."""


@dataclass(frozen=True, slots=True)
class Revision:
    """The one record that something no longer holds, is added to, or is done."""

    id: str
    target: str
    by: str | None
    """The note or correction that says so. None if the user only marked the target."""
    at: float
    span: Span | None = None
    """The words of the target. None is all of them."""
    replacement: Span | None = None
    """The words of `by` that are read in their place."""
    effect: Effect = "replaces"
    decided_by: Decider = "user"
    state: RevisionState = "applied"
    reason: str | None = None
    confidence: float | None = None


def revision_id(target: str, by: str | None, at: float, span: Span | None) -> str:
    """The same on every machine that draws the same conclusion."""
    return digest("revision", target, by or "", f"{at:.6f}", *(span[:2] if span else ()))


class Quote(NamedTuple):
    """What an answer took from one memory, as that memory read at the time."""

    memory: str
    statement: Span
    value: Span | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a memory that is small enough to embed."""

    id: int
    node: str
    owner: str
    """The memory that a match counts for: a fact's note, or else the node itself."""
    heading: str
    text: str


@dataclass(frozen=True, slots=True)
class Version:
    """What a memory said until it was changed."""

    node: str
    text: str
    title: str | None
    at: datetime
    until: datetime


@dataclass(frozen=True, slots=True)
class Caller:
    """Who gave a command. Only the user's own count as "the last one"."""

    channel: Literal["user", "batch", "agent", "background", "schedule"] = "user"
    terminal: str | None = None


@dataclass(frozen=True, slots=True)
class Operation:
    id: str
    kind: str
    at: float
    caller: Caller
    undone_by: str | None = None
    report: Mapping[str, Any] | None = None
    """Figures only, never the user's words."""

    @property
    def time(self) -> datetime:
        return local_time(self.at)


@dataclass(frozen=True, slots=True)
class Episode:
    """A question and what came of it. Its node has the same id, and the answer as its text."""

    id: str
    question: str
    answer: str | None
    at: float
    scope: str
    caller: Caller
    confidence: float | None = None
    model: str | None = None
    tools: tuple[str, ...] = ()
    quotes_note: bool = False
    """The answer is only a memory's own words."""
    quotes: tuple[Quote, ...] = ()
    sources: tuple[str, ...] = ()
    walked: tuple[tuple[str, EdgeType, str, str], ...] = ()
    """Each edge that led to a hit, then that hit."""
    verdict: Verdict | None = None
    judged_at: float | None = None
    nudge: float = 0.0
    """A weak signal from what the user did next."""


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    kind: Literal["folder", "file", "pipe"]
    place: str | None
    scope: str
    tags: tuple[str, ...] = ()
    synced_at: float | None = None


@dataclass(frozen=True, slots=True)
class Filters:
    """Narrows a search, an export or an erasure. Both date bounds are inclusive."""

    tags: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()
    sources: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class AddOptions:
    """What the caller said of everything that it adds. A record's own fields come first."""

    tags: tuple[str, ...] = ()
    title: str | None = None
    at: datetime | None = None
    kind: Kind | None = None
    scope: str | None = None
    source: str | None = None
    format: str | None = None
    replaces: str | None = None
    restore: bool = False
    defer: bool = False
    """Leave embedding to sleep."""
    wait: bool = False
    """Have the language model link it before returning."""


@dataclass(frozen=True, slots=True)
class Record:
    """A note on its way in. None leaves a field to the caller's default."""

    text: str
    title: str | None = None
    tags: tuple[str, ...] = ()
    kind: Kind | None = None
    scope: str | None = None
    at: datetime | None = None
    ref: str | None = None
    thread: str | None = None
    speaker: str | None = None
    origin: Origin = "user"
    aliases: tuple[str, ...] = ()
    is_from_a_chat: bool = False
    """Its thread and ref are the chat service's own, and the same in every export."""
    key: str | None = None
    """What it is known by in every export of the program that it is from."""
    is_archived: bool = False


@dataclass(frozen=True, slots=True)
class EpisodeRecord:
    """An outside agent's exchange on its way in."""

    question: str
    answer: str
    tools: tuple[str, ...] = ()
    confidence: float | None = None
    verdict: Verdict | None = None
    tags: tuple[str, ...] = ()
    scope: str | None = None
    at: datetime | None = None
    ref: str | None = None
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ExportLine:
    """A line of brain's own JSON Lines export, parsed but not yet checked."""

    where: str
    fields: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Skipped:
    """Input that was not taken. `source` names the file, and the line if there is one."""

    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Notice:
    """A problem with input that was taken all the same."""

    source: str
    problem: str


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Something that is not read, on purpose. `what` is a plural, as "attachments" is."""

    what: str


Item = Record | EpisodeRecord | ExportLine | Skipped | Notice | LeftOut


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Part of the graph, for export. Both ends of every edge are among the memories."""

    memories: Sequence[Memory]
    edges: Sequence[Edge]
    communities: Mapping[str, int] = field(default_factory=dict)
    """The community of each memory that is in one."""
    community_titles: Mapping[int, str] = field(default_factory=dict)
    past: Mapping[str, Sequence[tuple[float, Memory]]] = field(default_factory=dict)
    """How a memory stood until each time that it changed, oldest first."""
