"""Keeps the graph bounded. It removes only what is derived; a note is at most archived."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from brain_cli.core import embedding, profile, revise
from brain_cli.core.context import Context
from brain_cli.core.sleep.night import Night, Work
from brain_cli.model import DAY, PROFILE_KINDS, Filters
from brain_cli.store import erasure

KEPT_DAYS = 30
_WEAKEST_EDGE = 0.25


def plan(night: Night) -> Iterator[Work]:
    ctx, store = night.ctx, night.ctx.store
    long_ago = ctx.clock() - KEPT_DAYS * DAY
    weak = [
        edge
        for edge, _ in store.edges.learned()
        if edge.type in ("similar", "mentions", "related") and not night.scopes
        if edge.learned < 0 and edge.weight * math.exp(edge.learned) < _WEAKEST_EDGE
    ]
    yield night.for_each(weak, store.edges.remove)
    traits = store.nodes.newest(Filters(kinds=PROFILE_KINDS, scopes=night.scopes))
    faded = [
        trait.id
        for trait in traits
        if trait.status == "current" and profile.strength(ctx, trait) < profile.FADED
    ]
    unwanted = [*store.episodes.unjudged_before(long_ago, night.scopes), *faded]
    for batch in embedding.batches([*unwanted, *store.edges.unmentioned_entities()], 200):
        yield night.for_each(batch, partial(_remove, ctx))
    if days := ctx.settings.archive_after_days:
        unused = store.nodes.unused_since(ctx.clock() - days * DAY, night.scopes)
        for batch in embedding.batches(unused, 200):
            yield night.for_each(batch, partial(_archive, ctx))

    def tidy() -> int:
        with store.write():
            store.journal.drop_before(long_ago)
        if erasure.is_unfinished(store):
            erasure.scrub(store)
        return 0

    yield Work(
        int(store.journal.reaches_before(long_ago) or erasure.is_unfinished(store)), tidy
    ).uncounted()


def _remove(ctx: Context, id_: str) -> None:
    """It may have been judged since it was listed."""
    memory, episode = ctx.store.nodes.get(id_), ctx.store.episodes.get(id_)
    if memory and not (episode and episode.verdict):
        ctx.store.remove(memory)


def _archive(ctx: Context, id_: str) -> None:
    if note := ctx.store.nodes.get(id_):
        revise.revise(ctx, note, status="archived")
