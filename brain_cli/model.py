"""The frozen values that every layer shares."""

from __future__ import annotations

import base64
import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

Kind = Literal[
    "note", "correction", "preference", "profile", "episode", "fact", "entity", "insight"
]
Origin = Literal["user", "assistant", "agent", "derived"]
Status = Literal["current", "superseded", "archived"]
Verdict = Literal["good", "bad"]
EdgeType = Literal[
    "next", "similar", "mentions", "links", "cites", "corrects", "derived_from",
    "replaces", "contradicts", "supports", "causes", "part_of", "related",
]  # fmt: skip

ADDABLE_KINDS: tuple[Kind, ...] = ("note", "preference", "profile")
SAID_KINDS: tuple[Kind, ...] = (*ADDABLE_KINDS, "correction")
PROFILE_KINDS: tuple[Kind, ...] = ("preference", "profile")
DEFAULT_SCOPE = "default"
DAY = 86_400.0

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, how much is done, and the total if it is known."""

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


def local_time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC).astimezone()


@dataclass(frozen=True, slots=True)
class Memory:
    """A node of the graph. Times are aware."""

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


@dataclass(frozen=True, slots=True)
class Edge:
    src: str
    type: EdgeType
    dst: str
    weight: float = 1.0
    reason: str | None = None
    span: str | None = None
    """The words of `dst` that a `corrects` or `replaces` edge overrules, if not all of them."""
    learned: float = 0.0
    """What feedback has added to the weight, as a logarithm of its factor."""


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
    excerpt: str | None = None
    """The words of the first source that answered."""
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


Item = Record | EpisodeRecord | ExportLine | Skipped | Notice


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Part of the graph, for export. Both ends of every edge are among the memories."""

    memories: Sequence[Memory]
    edges: Sequence[Edge]
    communities: Mapping[str, int] = field(default_factory=dict)
    """The community of each memory that is in one."""
    community_titles: Mapping[int, str] = field(default_factory=dict)
