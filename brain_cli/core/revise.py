"""Changes to a memory that keep its id and its history. Called inside a write."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.model import SAID_KINDS, Edge, Memory

_INDEXED = {"text", "title", "tags", "aliases", "speaker", "ref"}


def revise(ctx: Context, old: Memory, until: datetime | None = None, **values: Any) -> Memory:
    """`until` is when the old words stopped holding, if that is not now."""
    store = ctx.store
    values = {name: value for name, value in values.items() if getattr(old, name) != value}
    if not values:
        return old
    if "text" in values or "title" in values:
        store.nodes.keep_version(old, until or ctx.now())
    if "at" in values:
        values.setdefault("first_at", min(old.first_at, values["at"]))
    new = store.nodes.update(old, **values)
    if "text" in values:
        for fact in store.nodes.facts_of(old.id):
            store.remove(fact)
        store.edges.underive(store.edges.leaving([old.id], ["similar"]))
        for edge in store.edges.entering([old.id], ["replaces"]):
            if edge.span and edge.span not in new.text:
                store.edges.remove(edge)
    if _INDEXED & values.keys():
        store.index(new)
    elif "status" in values:
        store.pending.add(new.id, ["cluster"])
    return new


def replace(ctx: Context, old: Memory, new: Memory, reason: str | None = None) -> None:
    if old.id == new.id:
        raise UsageError("A memory cannot replace itself.")
    if old.scope != new.scope:
        raise UsageError(f"Those two are in different scopes ({old.scope} and {new.scope}).")
    if old.kind not in SAID_KINDS:
        raise UsageError(f"Only what was said can be replaced, not this {old.kind}.")
    if new.superseded_by and ctx.latest(new).id == ctx.latest(old).id:
        reinstate(ctx, new)
    ctx.store.supersede(old, Edge(new.id, "replaces", old.id, reason=reason))
    settle_conflicts(ctx, old)


def reinstate(ctx: Context, memory: Memory) -> Memory:
    for edge in ctx.store.edges.entering([memory.id], ["replaces"]):
        ctx.store.edges.remove(edge)
    return revise(ctx, memory, status="current", superseded_by=None)


def settle_conflicts(ctx: Context, memory: Memory) -> bool:
    conflicts = ctx.store.edges.around(memory.id, ["contradicts"])
    for edge in conflicts:
        ctx.store.edges.remove(edge)
    return bool(conflicts)
