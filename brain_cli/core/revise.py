"""Changes to a memory that keep its id and its history. Called inside a write."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.language import pieces, terms
from brain_cli.language import values as shaped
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
            new = _reconsider(ctx, edge, edge.span or old.text, new)
    if _INDEXED & values.keys():
        store.index(new)
    elif "status" in values:
        store.pending.add(new.id, ["cluster"])
    return new


def _reconsider(ctx: Context, edge: Edge, stale: str, note: Memory) -> Memory:
    """An edit leaves overruled only the words that it kept. New ones are the user's last word."""
    store = ctx.store
    if not (later := store.nodes.get(edge.src)) or (edge.span and edge.span in note.text):
        return note
    wrong = set(terms.key_terms(stale)) - set(
        terms.key_terms(f"{later.question or ''} {later.text}")
    )
    lines = pieces.sentences(note.text)
    kept = terms.closest(stale, lines)
    still_said = _still_says(kept, stale, wrong)
    if still_said and len(lines) < 2 and not edge.span:
        return note
    joined = store.edges.get(edge.src, "corrects", edge.dst)
    for gone in filter(None, (edge, joined)):
        store.edges.remove(gone)
    if note.superseded_by == later.id:
        status = "archived" if note.status == "archived" else "current"
        note = store.nodes.update(note, status=status, superseded_by=None)
    if still_said:
        store.edges.put(Edge(later.id, "replaces", note.id, reason=edge.reason, span=kept))
    elif later.kind == "correction" and (standing := ctx.latest(later)).kind == "correction":
        store.supersede(standing, Edge(note.id, "replaces", standing.id, reason="edited since"))
    return note


def _still_says(line: str, stale: str, wrong: set[str]) -> bool:
    """True too if only its spelling was mended."""
    from rapidfuzz.distance import OSA

    has = terms.key_terms(line)
    slips = (min((OSA.distance(t, other) for other in has), default=9) for t in wrong - set(has))
    return shaped.find(line) == shaped.find(stale) and all(count <= 1 for count in slips)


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
