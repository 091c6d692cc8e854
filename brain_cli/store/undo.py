"""Takes back an operation's changes. That is journalled too, so it can itself be undone."""

from __future__ import annotations

from brain_cli.errors import BrainError
from brain_cli.store.journal import Change
from brain_cli.store.store import Store

_INDEXED_COLUMNS = {"text", "title", "tags", "aliases", "question", "speaker", "verdict", "ref"}
_REFERENCES = {
    "edges": ("src", "dst"),
    "versions": ("node",),
    "episodes": ("id",),
    "judgements": ("episode", "node"),
    "nodes": ("owner",),
    "pending": ("node",),
}


def take_back(store: Store, operation: str, *, insist: bool) -> list[str]:
    """Returns the memories that changed.

    What has changed again since is left as it is now or, with `insist`, refuses the whole undo.
    """
    changed: dict[str, bool] = {}
    changes = store.journal.changes(operation)[::-1]
    for change in changes:
        row = store.journal.row(change.table, change.key)
        moved_on = row and any(row[name] != value for name, value in change.after.items())
        if moved_on and insist and change.table in ("nodes", "episodes"):
            raise BrainError(
                f"{store.nodes.short_id(change.key[0])} has changed again since then. "
                "Undo the later change first; `brain show log` lists them."
            )
        if moved_on or (row is None) != (change.action == "delete"):
            continue
        _reverse(store, change)
        if change.table in ("nodes", "episodes"):
            reindex = change.action == "delete" or bool(_INDEXED_COLUMNS & change.before.keys())
            changed[change.key[0]] = changed.get(change.key[0], False) or reindex
    for memory in store.nodes.many(changed).values():
        if memory.superseded_by and not store.nodes.get(memory.superseded_by):
            store.nodes.update(memory, status="current", superseded_by=None)
        if changed[memory.id]:
            store.index(memory)
    return list(changed)


def _reverse(store: Store, change: Change) -> None:
    if change.action == "update":
        store.journal.update(change.table, change.key, change.before)
    elif change.action == "delete":
        if _can_return(store, change):
            store.journal.insert(change.table, change.before)
    elif change.table == "nodes" and (memory := store.nodes.get(change.key[0])):
        store.remove(memory)
    else:
        store.journal.delete(change.table, change.key)


def _can_return(store: Store, change: Change) -> bool:
    row = change.before
    if change.table == "nodes" and row["ref"] and store.nodes.by_ref(row["source"], row["ref"]):
        return False
    needed = [row[column] for column in _REFERENCES.get(change.table, ())]
    return all(store.nodes.get(id_) for id_ in needed if id_)
