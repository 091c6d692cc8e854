"""Plays one journalled change backwards."""

from brain_cli.store.journal import Change
from brain_cli.store.store import Store

# The columns that name a node, without which a row may not come back.
_REFERENCES = {
    "edges": ("src", "dst"),
    "revisions": ("target", "by_id"),
    "other_ids": ("node",),
    "versions": ("node",),
    "episodes": ("id",),
    "judgements": ("episode", "node"),
    "nodes": ("owner",),
    "pending": ("node",),
}


def reverse(store: Store, change: Change) -> None:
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
    if change.table == "nodes" and store.nodes.by_ref(row["source"], row["ref"], row["scope"]):
        return False
    needed = [row[column] for column in _REFERENCES.get(change.table, ())]
    return all(store.nodes.get(id_) for id_ in needed if id_)
