"""The user's own changes to a note."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from brain_cli import readers
from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import SAID_KINDS, Filters, Memory, Operation, Status, merged, untagged
from brain_cli.store.store import Store


def editable(memory: Memory) -> Memory:
    if memory.kind not in SAID_KINDS or memory.origin == "derived":
        raise UsageError(
            f"That {memory.kind} is not something you said. "
            "Use `brain correct --memory ID` or `brain forget ID` on it instead."
        )
    return memory


def file_of(store: Store, memory: Memory) -> Path | None:
    """The Markdown or text file that a synced note is kept in."""
    source = (
        next((s for s in store.sources.all() if s.name == memory.source), None)
        if memory.ref
        else None
    )
    if not source or not source.place or not store.sources.has_file(source.name, memory.ref):
        return None
    path = Path(source.place, memory.ref or "") if source.kind == "folder" else Path(source.place)
    is_text = readers.format_of(Path(f"_{path.suffix}")) in ("markdown", "text", "org")
    return path if is_text and path.is_file() else None


def edit(
    store: Store,
    operation: Operation,
    id_: str,
    fields: Mapping[str, Any],
    status: Status | None,
    replaces: str | None,
) -> list[str]:
    """Returns the memories that changed."""
    with store.write(operation):
        old, values = editable(store.nodes.find(id_)), dict(fields)
        if at := values.get("at"):
            values["first_at"] = at if old.first_at == old.at else min(at, old.first_at)
        if "text" in values:
            before, after = (readers.find_tags(text) for text in (old.text, values["text"]))
            kept = (t for t in values.get("tags", old.tags) if t in after or t not in before)
            values["tags"] = merged(kept, (tag for tag in after if tag not in before))
        note = change.update(store, old, operation.time, **values)
        changed = [note.id] if note != old else []
        if status and _set_status(store, operation, note, status):
            changed.append(note.id)
        if old.source:
            _keep_as_read(store, old)
        if replaces:
            changed.append((replaced := store.nodes.find(replaces)).id)
            change.supersede(store, replaced, note, operation.at)
    return list(dict.fromkeys(changed))


def retag(
    store: Store,
    operation: Operation,
    filters: Filters,
    added: Sequence[str],
    removed: Sequence[str],
) -> list[str]:
    """Every note that the filters allow, as one operation. Returns those that changed."""
    changed = []
    with store.write(operation):
        notes = [
            m for m in store.nodes.stream(filters) if m.kind in SAID_KINDS and m.origin != "derived"
        ]
        if not notes:
            raise NotFoundError("No note matches, so nothing was changed.")
        for note in notes:
            if (tags := merged(untagged(note.tags, removed), added)) != note.tags:
                changed += edit(store, operation, note.id, {"tags": tags}, None, None)
    return changed


def _set_status(store: Store, operation: Operation, note: Memory, status: Status) -> bool:
    settled = change.settle_conflicts(store, note)
    if status == "current":
        return change.reinstate(store, note, operation.time) or settled
    stored = "archived" if status == "archived" else "current"
    new = change.update(store, note, operation.time, status=stored)
    if status == "superseded" and Resolver(store).of(new).memory.status != status:
        change.revise(store, note.id, None, operation.at)
        return True
    return new != note or settled


def _keep_as_read(store: Store, old: Memory) -> None:
    """Remember what the source gave, so that a sync can tell the user's edits from its own."""
    new = store.nodes.find(old.id)
    edited = (
        name for name in ("tags", "title", "status") if getattr(old, name) != getattr(new, name)
    )
    store.nodes.set_as_read(old, {n: getattr(old, n) for n in edited} | store.nodes.as_read(old))
