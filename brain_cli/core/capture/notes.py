"""Decides what one record is: a new note, an update, a repeat, or nothing new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from brain_cli.core import profile, revise
from brain_cli.core.context import Context
from brain_cli.model import (
    ADDABLE_KINDS,
    PROFILE_KINDS,
    Edge,
    Memory,
    Record,
    Skipped,
    digest,
    new_id,
)

Outcome = Literal["added", "updated", "unchanged", "archived"]
FORGOTTEN = "it was forgotten; `brain add --restore` brings it back"


class Entry(NamedTuple):
    id: str
    ref: str | None


@dataclass
class AddReport:
    operation: str
    added: list[Entry] = field(default_factory=list)
    updated: list[Entry] = field(default_factory=list)
    unchanged: list[Entry] = field(default_factory=list)
    archived: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    derived: list[str] = field(default_factory=list)
    """The facts and insights that came with an export."""
    links: list[Edge] = field(default_factory=list)
    """What the language model linked, if it was waited for."""

    def count(self, outcome: Outcome, memory: Memory) -> None:
        getattr(self, outcome).append(Entry(memory.id, memory.ref))

    def changed_ids(self) -> list[str]:
        return [entry.id for entry in (*self.added, *self.updated)]

    def failures(self) -> list[Skipped]:
        """What the user chose to forget is left out on purpose."""
        return [skip for skip in self.skipped if skip.reason != FORGOTTEN]


def marks(scope: str, source: str | None, ref: str | None, text: str) -> list[str]:
    """Hashes by which a forgotten note is known when its source offers it again.

    Typed text gets none: the hash of a short secret would give it away.
    """
    if not source:
        return []
    by_ref = [digest("ref", source, ref)] if ref else []
    return [digest("text", scope, text.strip()), *by_ref]


def merged(*tag_lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tags in tag_lists for tag in tags))


class NoteWriter:
    """Called inside a write. A record's scope must be set by now."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._store = ctx.store
        self._turns_seen: Counter[str] = Counter()

    def write(self, record: Record, source: str | None) -> tuple[Outcome, Memory]:
        scope = record.scope or self._ctx.settings.scope
        if source and record.ref:
            if old := self._store.nodes.by_ref(source, record.ref):
                return self._update(old, record)
        elif record.thread:
            if old := self._same_turn(record, source, scope):
                return "unchanged", old
        elif old := self._same_text(record, scope):
            return self._repeat(old, record, source)
        at = record.at or self._ctx.now()
        memory = Memory(
            new_id(), record.kind or "note", record.text, at, at, record.title, record.tags,
            record.ref, source, scope, record.origin,
            thread=record.thread, speaker=record.speaker, aliases=record.aliases,
        )  # fmt: skip
        self._store.add(memory)
        if memory.kind in PROFILE_KINDS:
            profile.retire_rivals(self._ctx, memory)
        return "added", memory

    def _same_text(self, record: Record, scope: str) -> Memory | None:
        same = (
            memory
            for memory in self._store.nodes.with_text(record.text, scope)
            if memory.kind in ADDABLE_KINDS and not memory.thread
            if memory.origin in ("user", record.origin)
        )
        return next(same, None)

    def _same_turn(self, record: Record, source: str | None, scope: str) -> Memory | None:
        """A thread may say "yes" twice, so the second "yes" read matches the second stored."""
        key = digest(source or "", record.thread or "", record.speaker or "", record.text)
        self._turns_seen[key] += 1
        same = [
            memory
            for memory in self._store.nodes.with_text(record.text, scope)
            if (memory.source, memory.thread, memory.speaker)
            == (source, record.thread, record.speaker)
        ]
        return same[self._turns_seen[key] - 1] if len(same) >= self._turns_seen[key] else None

    def _update(self, old: Memory, record: Record) -> tuple[Outcome, Memory]:
        values: dict[str, Any] = {
            name: getattr(record, name) for name in ("text", "title", "tags", "aliases", "speaker")
        }
        values["kind"] = record.kind or old.kind
        if record.text != old.text:
            values["at"] = record.at or self._ctx.now()
        elif record.at:
            values["at"] = record.at
        if old.status == "archived":
            values["status"] = "superseded" if old.superseded_by else "current"
        changed_at = values.get("at", old.at)
        new = revise.revise(self._ctx, old, changed_at if changed_at > old.at else None, **values)
        return "unchanged" if new == old else "updated", new

    def _repeat(self, old: Memory, record: Record, source: str | None) -> tuple[Outcome, Memory]:
        at = record.at or self._ctx.now()
        if source and source == old.source and not (record.at and record.at > old.at):
            # The same file, read again, is not the user saying it again.
            return "unchanged", old
        if old.origin != record.origin:
            return "unchanged", old
        new = revise.revise(
            self._ctx,
            old,
            at=max(at, old.at),
            first_at=min(at, old.first_at),
            tags=merged(old.tags, record.tags),
            title=record.title or old.title,
            kind=record.kind or old.kind,
            strength=old.strength + 1,
        )
        successor = self._ctx.latest(old)
        if new.status != "current" and (successor == old or at >= successor.at):
            new = revise.reinstate(self._ctx, new)
            if successor != old:
                revise.replace(self._ctx, successor, new)
        return "unchanged", new
