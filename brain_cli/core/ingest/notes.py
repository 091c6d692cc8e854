"""Decides what one record is: a new note, an update, a repeat, or nothing new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from brain_cli.core.ingest.earlier_exports import EarlierExports
from brain_cli.core.ingest.repeats import Repeats
from brain_cli.core.learning import episodes, profile
from brain_cli.core.revisions import change
from brain_cli.errors import UsageError
from brain_cli.model import (
    ADDABLE_KINDS,
    DEFAULT_SCOPE,
    PROFILE_KINDS,
    Caller,
    Episode,
    EpisodeRecord,
    Memory,
    Record,
    Status,
    digest,
    local_time,
    merged,
    new_id,
)
from brain_cli.store.store import Store

Outcome = Literal["added", "updated", "unchanged", "archived"]


def row_ref(file: str, text: str) -> str:
    """For a row of a synced file that has no key of its own."""
    return f"{file}#{digest(text.strip())[:8]}"


def _identity(memory: Memory) -> tuple[str | None, ...]:
    return memory.source, memory.thread, memory.speaker, memory.question


def _status(record: Record) -> Status:
    return "archived" if record.is_archived else "current"


class NoteWriter:
    """Called inside a write. A record's scope must be set by now."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock
        self._earlier = EarlierExports(store)
        self._turns_seen: Counter[str] = Counter()
        self._repeats = Repeats(store, _identity)

    def _now(self) -> datetime:
        return local_time(self._clock())

    def write(self, record: Record, source: str | None) -> tuple[Outcome, Memory]:
        outcome, memory = self._write(record, source)
        self._earlier.note(record, memory)
        return outcome, memory

    def _write(self, record: Record, source: str | None) -> tuple[Outcome, Memory]:
        scope = record.scope or DEFAULT_SCOPE
        if source and record.ref:
            old = self._store.nodes.by_ref(source, record.ref, scope)
            if old := old or self._earlier.find(record, source, scope):
                return self._update(old, record)
            is_keyless = record.ref == row_ref(record.ref.rpartition("#")[0], record.text)
            if is_keyless and (old := self._same_text(record, scope)) and not old.ref:
                if old.source == source:
                    old = self._store.nodes.update(old, ref=record.ref)
                return self._repeat(old, record, source)
        elif record.thread:
            if old := self._same_turn(record, source, scope):
                return "unchanged", old
        elif old := self._same_text(record, scope):
            return self._repeat(old, record, source)
        at = record.at or self._now()
        memory = Memory(
            self._earlier.id_for(record, scope), record.kind or "note", record.text, at, at,
            record.title, record.tags, record.ref, source, scope, record.origin, _status(record),
            thread=record.thread, speaker=record.speaker, aliases=record.aliases,
        )  # fmt: skip
        self._repeats.note(self._store.add(memory))
        if memory.kind in PROFILE_KINDS:
            profile.retire_rivals(self._store, memory, self._clock())
        return "added", memory

    def write_episode(self, item: EpisodeRecord, source: str | None) -> tuple[Outcome, Memory]:
        """An outside agent's exchange."""
        store, scope = self._store, item.scope or DEFAULT_SCOPE
        old = store.nodes.by_ref(source, item.ref, scope) if source and item.ref else None
        if source and not item.ref:
            same = self._repeats.ids(item.answer, scope, (source, None, None, item.question))
            old = store.nodes.get(same[0]) if same else None
        outcome: Outcome
        if old and old.kind == "episode":
            values = {"text": item.answer, "question": item.question, "status": "current"}
            node = change.update(store, old, self._now(), **values)
            outcome = "unchanged" if node == old else "updated"
        elif old:
            raise UsageError(f"The ref {item.ref} already names a {old.kind}, not an episode.")
        else:
            at = (item.at or self._now()).timestamp()
            episode = Episode(
                new_id(), item.question, item.answer, at, scope, Caller("agent"),
                confidence=item.confidence, tools=item.tools, sources=item.sources,
            )  # fmt: skip
            node = episodes.record(
                store, episode, "agent", tags=item.tags, source=source, ref=item.ref
            )
            outcome = "added"
            self._repeats.note(node)
        if (
            outcome != "unchanged"
            and (item.verdict or old)
            and (found := store.episodes.get(node.id))
        ):
            store.judge(found, item.verdict, {}, self._clock())
        return outcome, node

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
        same = self._repeats.ids(record.text, scope, (source, record.thread, record.speaker, None))
        seen = self._turns_seen[key]
        return self._store.nodes.get(same[seen - 1]) if len(same) >= seen else None

    def _update(self, old: Memory, record: Record) -> tuple[Outcome, Memory]:
        values: dict[str, Any] = {
            name: getattr(record, name) for name in ("text", "title", "tags", "aliases", "speaker")
        }
        values["kind"] = record.kind or old.kind
        if record.text != old.text:
            values["at"] = record.at or self._now()
        elif record.at:
            values["at"] = record.at
        values["status"] = _status(record)
        self._keep_user_edits(old, values)
        changed_at = values.get("at", old.at)
        until = changed_at if changed_at > old.at else self._now()
        new = change.update(self._store, old, until, **values)
        return "unchanged" if new == old else "updated", new

    def _keep_user_edits(self, old: Memory, values: dict[str, Any]) -> None:
        """What the user set by hand stays, until the source itself changes it."""
        if not (as_read := self._store.nodes.as_read(old)):
            return
        if "tags" in as_read:
            before, given = set(as_read["tags"]), values["tags"]
            removed = before.difference(given)
            kept = (tag for tag in old.tags if tag not in removed)
            values["tags"] = merged(kept, (tag for tag in given if tag not in before))
            as_read["tags"] = given
        for name in as_read.keys() & {"title", "status"}:
            if values[name] == as_read[name]:
                del values[name]
            else:
                del as_read[name]
        self._store.nodes.set_as_read(old, as_read)

    def _repeat(self, old: Memory, record: Record, source: str | None) -> tuple[Outcome, Memory]:
        at = record.at or self._now()
        if source and source == old.source and not (record.at and record.at > old.at):
            # The same file, read again, is not the user saying it again.
            return "unchanged", old
        if old.origin != record.origin:
            return "unchanged", old
        new = change.update(
            self._store,
            old,
            self._now(),
            at=max(at, old.at),
            first_at=min(at, old.first_at),
            tags=merged(old.tags, record.tags),
            title=record.title or old.title,
            kind=record.kind or old.kind,
            strength=old.strength + 1,
        )
        change.restate(self._store, new, at)
        return "unchanged", new
