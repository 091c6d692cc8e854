"""Takes back an operation's changes. That is journalled too, so it can itself be undone."""

from __future__ import annotations

from brain_cli.core.revisions import change as changing
from brain_cli.errors import BrainError, NotFoundError, UsageError
from brain_cli.model import DAY, Operation
from brain_cli.results import Undone
from brain_cli.store.nodes import id_prefix
from brain_cli.store.reversal import reverse
from brain_cli.store.store import Store

UNDOABLE = ("add", "edit", "correct", "feedback", "done", "review", "sleep")
KEPT_DAYS = 30
LOGGED = (*UNDOABLE, "undo", "link")
_INDEXED_COLUMNS = {"text", "title", "tags", "aliases", "question", "speaker", "verdict", "ref"}


def undo(store: Store, operation: Operation, prefix: str | None) -> Undone:
    with store.write(operation):
        target = _named(store, prefix) if prefix else _last(store, operation)
        first = store.nodes.get(store.journal.subjects(target.id)[1] or "")
        changed = _take_back(store, target)
        store.journal.mark_undone(target.id, operation.id)
    return Undone(operation.id, changed, target, first)


def _named(store: Store, prefix: str) -> Operation:
    found = store.journal.matching(id_prefix(prefix, "operation"))
    if len(found) != 1:
        how_many = "More than one" if found else "No"
        raise NotFoundError(f"{how_many} operation has the id {prefix}. See `brain show log`.")
    target = found[0]
    if target.undone_by:
        raise BrainError(f"That {target.kind} is already undone, by {target.undone_by[:6]}.")
    if target.kind not in LOGGED or not store.journal.has_changes(target.id):
        raise BrainError(
            f"That {target.kind} cannot be undone: it changed nothing, "
            f"is over {KEPT_DAYS} days old, or held words that were since forgotten."
        )
    return target


def _last(store: Store, operation: Operation) -> Operation:
    if not (target := store.journal.last_by_user(UNDOABLE, operation.caller.terminal)):
        raise NotFoundError(
            "There is nothing of yours to undo. `brain show log` lists all changes."
        )
    if operation.at - target.at > DAY:
        raise UsageError(
            f"Your last change ({target.kind}) is more than a day old. "
            f"If you mean it, run `brain undo {target.id[:6]}`."
        )
    return target


def _take_back(store: Store, target: Operation) -> list[str]:
    """Returns the memories that changed.

    A memory that has changed again since refuses the undo. After a sleep, it is left as it is.
    """
    changes = store.journal.changes(target.id)[::-1]
    leaving = [c.key[0] for c in changes if (c.table, c.action) == ("nodes", "insert")]
    hanging = [revision.id for revision in store.revisions.touching(leaving)]
    changing.bridge_over(store, leaving)
    changed: dict[str, bool] = {}
    for change in changes:
        row = store.journal.row(change.table, change.key)
        moved_on = row and any(row[name] != value for name, value in change.after.items())
        if moved_on and target.kind != "sleep" and change.table in ("nodes", "episodes"):
            raise BrainError(
                f"{store.nodes.short_id(change.key[0])} has changed again since then. "
                "Undo the later change first; `brain show log` lists them."
            )
        if moved_on or (row is None) != (change.action == "delete"):
            continue
        reverse(store, change)
        if change.table in ("nodes", "episodes"):
            reindex = change.action == "delete" or bool(_INDEXED_COLUMNS & change.before.keys())
            changed[change.key[0]] = changed.get(change.key[0], False) or reindex
        elif change.table == "revisions":
            changed.setdefault((row or change.before)["target"], False)
    for memory in store.nodes.many(id_ for id_, reindex in changed.items() if reindex).values():
        store.index(memory)
    # Only what the user took back must stay out of a later merge: not what merely hung on it,
    # and not what a merge had brought.
    store.decisions.drop(hanging)
    if (target.report or {}).get("merged"):
        store.decisions.drop(change.key[0] for change in changes if change.action == "insert")
    return list(changed)
