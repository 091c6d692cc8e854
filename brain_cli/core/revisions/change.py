"""Changes that keep a memory's id and its history. Each is called inside a write."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from brain_cli.core.revisions import chains
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import UsageError
from brain_cli.model import SAID_KINDS, Memory, Revision, Span, revision_id
from brain_cli.store.agenda import is_own_note
from brain_cli.store.store import Store

_INDEXED = {"text", "title", "tags", "aliases", "speaker", "ref"}
_DATED = {"at", "kind"}


def update(store: Store, old: Memory, until: datetime, **values: Any) -> Memory:
    """`until` is when the old words stopped holding."""
    values = {name: value for name, value in values.items() if getattr(old, name) != value}
    if not values:
        return old
    if "text" in values or "title" in values:
        store.nodes.keep_version(old, until)
    if "at" in values:
        values.setdefault("first_at", min(old.first_at, values["at"]))
    new = store.nodes.update(old, **values)
    if "text" in values:
        for fact in store.nodes.facts_of(old.id):
            store.remove(fact)
        store.edges.underive(store.edges.leaving([old.id], ["similar"]))
    if _INDEXED & values.keys():
        store.index(new)
        return new
    if _DATED & values.keys() and is_own_note(new):
        store.agenda.index(new)
        store.pending.add(new.id, ["read"])
    if "status" in values:
        store.pending.add(new.id, ["cluster"])
    return new


def revise(
    store: Store, target: str, by: str | None, at: float, span: Span | None = None, **more: Any
) -> bool:
    """`more` are the revision's other fields. False where a model would reopen what is settled."""
    revision = Revision(revision_id(target, by, at, span), target, by, at, span, **more)
    if revision.decided_by != "user" and any(
        map(partial(_is_same, revision), store.revisions.of([target]))
    ):
        return False
    store.revisions.put(revision)
    store.pending.add(target, ["cluster"])
    return True


def _is_same(new: Revision, old: Revision) -> bool:
    """One note may close several to-dos of another, or change several of its values."""
    if new.by != old.by:
        return False
    are_both_read = new.decided_by == "local model" and (old.replacement or old.effect == "closes")
    return not (are_both_read and new.span and old.span) or new.span.exact == old.span.exact


def supersede(
    store: Store, old: Memory, new: Memory, now: float, reason: str | None = None
) -> None:
    if old.id == new.id:
        raise UsageError("A memory cannot replace itself.")
    if old.scope != new.scope:
        raise UsageError(f"Those two are in different scopes ({old.scope} and {new.scope}).")
    if old.kind not in SAID_KINDS:
        raise UsageError(f"Only what was said can be replaced, not this {old.kind}.")
    resolver = Resolver(store)
    if resolver.is_displaced(resolver.of(new), old):
        _dismiss(store, resolver.of(old).effects)
    # It counts from when the new one was said, unless it reverses an earlier decision.
    in_order = new.at >= old.at and not store.revisions.of([new.id])
    revise(store, old.id, new.id, new.at.timestamp() if in_order else now, reason=reason)
    settle_conflicts(store, old)


def reinstate(store: Store, memory: Memory, now: datetime) -> bool:
    """Make all of it stand again. Returns whether anything changed."""
    # What it once replaced, and was then replaced by, must not go stale again.
    effects = Resolver(store).of(replace(memory, status="current")).effects
    touching = store.revisions.touching([memory.id])
    applied = [r for r in touching if r.state == "applied" and r not in effects]
    applied = [r for r in applied if r.target == memory.id or _stands(store, r.target)]
    dismissed = _dismiss(store, (r for r in applied if r.effect == "replaces"))
    if dismissed:
        store.pending.add(memory.id, ["cluster"])
    return update(store, memory, now, status="current") != memory or dismissed


def _stands(store: Store, id_: str) -> bool:
    return store.nodes.find(id_).status != "archived"


def restate(store: Store, memory: Memory, at: datetime) -> None:
    """The user said it again, so it takes the place of whatever had taken its own."""
    memory = update(store, memory, at, status="current")
    resolver = Resolver(store)
    latest = resolver.latest(resolver.of(memory)).memory
    if latest.id == memory.id and latest.status == "superseded":
        reinstate(store, memory, at)
    elif latest.id != memory.id and at >= latest.at:
        revise(store, latest.id, memory.id, at.timestamp())


def settle_conflicts(store: Store, memory: Memory) -> bool:
    touching = store.revisions.touching([memory.id])
    return _dismiss(store, (revision for revision in touching if revision.state == "proposed"))


def bridge_over(store: Store, leaving: Iterable[str]) -> None:
    """Before memories are removed, so that what they overruled does not come back."""
    ids = set(leaving)
    for bridge in chains.bridges(store.revisions.touching(ids), ids):
        if not store.revisions.get(bridge.id):
            store.revisions.put(bridge)


def _dismiss(store: Store, revisions: Iterable[Revision]) -> bool:
    changed = [store.revisions.put(replace(r, state="dismissed")) for r in revisions]
    return any(changed)
