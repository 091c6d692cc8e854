"""The user's own changes to a note, and taking any change back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from brain_cli import readers
from brain_cli.core import revise
from brain_cli.core.capture.add import checked_text
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context, id_prefix
from brain_cli.errors import BrainError, NotFoundError, UsageError
from brain_cli.model import DAY, SAID_KINDS, Memory, Operation, Status
from brain_cli.store.undo import take_back

UNDOABLE = ("add", "edit", "correct", "feedback", "sleep")


@dataclass(frozen=True, slots=True)
class Changes:
    text: str | None = None
    title: str | None = None
    tags: tuple[str, ...] | None = None
    at: datetime | None = None
    status: Status | None = None
    replaces: str | None = None


class Changed(NamedTuple):
    operation: str
    changed: list[str]


class Undone(NamedTuple):
    done: Changed
    target: Operation
    first: Memory | None
    """The first memory that it had touched."""


def editable(ctx: Context, prefix: str) -> Memory:
    memory = ctx.find(prefix)
    if memory.kind not in SAID_KINDS or memory.origin == "derived":
        raise UsageError(
            f"That {memory.kind} is not something you said. "
            "Use `brain correct --memory ID` or `brain forget ID` on it instead."
        )
    return memory


def file_of(ctx: Context, memory: Memory) -> Path | None:
    """The Markdown or text file that a synced note is kept in."""
    source = next((s for s in ctx.store.sources.all() if s.name == memory.source), None)
    if not source or not source.place or memory.ref not in ctx.store.sources.files(source.name):
        return None
    path = Path(source.place, memory.ref or "") if source.kind == "folder" else Path(source.place)
    return path if path.is_file() and readers.format_of(path) in ("markdown", "text") else None


def edit(ctx: Context, seen: Memory, changes: Changes) -> Changed:
    """`seen` is the note as it was when the user began."""
    store, operation = ctx.store, ctx.operation("edit")
    values: dict[str, Any] = {}
    if changes.text is not None:
        values["text"] = checked_text(changes.text, "note")
    if changes.title is not None:
        values["title"] = changes.title or None
    if changes.tags is not None:
        values["tags"] = changes.tags
    with store.write(operation):
        old = editable(ctx, seen.id)
        if changes.at:
            first = changes.at if old.first_at == old.at else min(changes.at, old.first_at)
            values |= {"at": changes.at, "first_at": first}
        note = revise.revise(ctx, old, **values)
        changed = [note.id] if note != old else []
        if changes.status and _set_status(ctx, note, changes.status):
            changed.append(note.id)
        if changes.replaces:
            changed.append((replaced := ctx.find(changes.replaces)).id)
            revise.replace(ctx, replaced, ctx.find(note.id))
    if "text" in values and old.text != seen.text:
        ctx.warn(
            "The note was changed by another command while you edited it. Yours now stands, and "
            f"the other version is in `brain show {store.nodes.short_id(note.id)}`."
        )
    index_or_warn(ctx, [note.id])
    return Changed(operation.id, list(dict.fromkeys(changed)))


def _set_status(ctx: Context, note: Memory, status: Status) -> bool:
    settled = revise.settle_conflicts(ctx, note)
    if status != "current":
        return revise.revise(ctx, note, status=status) != note or settled
    overruled = bool(ctx.store.edges.entering([note.id], ["replaces"]))
    return revise.reinstate(ctx, note) != note or overruled or settled


def undo(ctx: Context, prefix: str | None) -> Undone:
    store, operation = ctx.store, ctx.operation("undo")
    with store.write(operation):
        target = _named(ctx, prefix) if prefix else _last(ctx)
        first = store.nodes.get(store.journal.subjects(target.id)[1] or "")
        changed = take_back(store, target.id, insist=target.kind != "sleep")
        store.journal.mark_undone(target.id, operation.id)
    index_or_warn(ctx, changed)
    return Undone(Changed(operation.id, changed), target, first)


def _named(ctx: Context, prefix: str) -> Operation:
    found = ctx.store.journal.matching(id_prefix(prefix, "operation"))
    if len(found) != 1:
        how_many = "More than one" if found else "No"
        raise NotFoundError(f"{how_many} operation has the id {prefix}. See `brain show log`.")
    target = found[0]
    if target.undone_by:
        raise BrainError(f"That {target.kind} is already undone, by {target.undone_by[:6]}.")
    if target.kind not in (*UNDOABLE, "undo", "link") or not ctx.store.journal.has_changes(
        target.id
    ):
        raise BrainError(
            f"That {target.kind} cannot be undone: it changed nothing, is over 30 days old, "
            "or held words that were since forgotten."
        )
    return target


def _last(ctx: Context) -> Operation:
    target = ctx.store.journal.last_by_user(UNDOABLE, ctx.caller.terminal)
    if not target:
        raise NotFoundError(
            "There is nothing of yours to undo. `brain show log` lists all changes."
        )
    if ctx.clock() - target.at > DAY:
        raise UsageError(
            f"Your last change ({target.kind}) is more than a day old. "
            f"If you mean it, run `brain undo {target.id[:6]}`."
        )
    return target
