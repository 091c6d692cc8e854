"""The one pipeline behind search, ask, MCP and sleep's self-check."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from brain_cli.core.context import Context
from brain_cli.core.recall import lessons, rerank, weights
from brain_cli.core.recall.candidate import Candidate, ranked
from brain_cli.core.recall.currency import Currency
from brain_cli.core.recall.pool import Pool
from brain_cli.core.recall.query import Query, read_query
from brain_cli.core.recall.walk import Walker
from brain_cli.model import Filters
from brain_cli.store.filters import Reach

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Reranker

_MOST_REACHED = 80


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    filters: Filters = field(default_factory=Filters)
    limit: int = 10
    as_of: datetime | None = None
    history: bool = False
    weights: Mapping[str, float] | None = None
    """In place of the store's own, to try them."""
    unlearn: Collection[str] = ()
    """Episodes to take no lessons from, so that a check on them is fair."""


@dataclass(frozen=True, slots=True)
class Recalled:
    query: Query
    hits: list[Candidate]
    considered: list[Candidate]
    weights: Mapping[str, float]
    reranker: Reranker | None


def recall(ctx: Context, request: Request) -> Recalled:
    store = ctx.store
    as_of = request.as_of.timestamp() if request.as_of else None
    weighting = request.weights or weights.load(store)
    reranker = rerank.load(ctx)
    query = read_query(ctx, request.text, (request.as_of or ctx.now()).date(), reranker)
    pool = Pool(ctx, query, Reach(request.filters, as_of, request.history), request.limit)
    walker = Walker(store, query)
    taught = lessons.lessons(ctx, query, request.filters.scopes, request.unlearn, as_of)
    pool.admit_nodes(id_ for id_, lesson in taught.items() if lesson.value > 0)
    _walk(pool, walker, query, weighting)
    _apply_lessons(ctx, pool, taught, request.unlearn)
    if reranker:
        rerank.rerank(reranker, query, ranked(pool.candidates.values(), weighting))
    currency = Currency(ctx, query, pool, reranker, as_of)
    best = ranked(pool.candidates.values(), weighting)[: max(request.limit * 2, 30)]
    hits = currency.resolve(best, history=request.history)[: request.limit]
    currency.annotate(hits)
    return Recalled(query, hits, list(pool.candidates.values()), weighting, reranker)


def _walk(pool: Pool, walker: Walker, query: Query, weighting: Mapping[str, float]) -> None:
    seeds = [c for c in ranked(pool.candidates.values(), weighting) if c.memory.kind != "insight"]
    arrivals = walker.walk(seeds, {c.id: c.score for c in seeds})
    pool.admit_nodes(sorted(arrivals, key=lambda id_: -arrivals[id_].strongest)[:_MOST_REACHED])
    threads: dict[tuple[str | None, str], float] = {}
    for seed in seeds:
        if seed.memory.thread:
            threads.setdefault((seed.memory.source, seed.memory.thread), math.exp(0.4 * (seed.score - seeds[0].score)))
    for candidate in pool.candidates.values():
        memory = candidate.memory
        candidate.signals["thread"] = threads.get((memory.source, memory.thread or ""), 0.0)
        if arrival := arrivals.get(candidate.id):
            candidate.signals |= {k: min(v, 1.5) for k, v in arrival.mass.items()}
            candidate.path = arrival.path
            candidate.signals["bridge"] = max(
                (
                    math.sqrt(mass) * query.weight(candidate.matched - pool.candidates[seed].matched) / max(1 - query.weight(pool.candidates[seed].matched), 0.2)
                    for seed, mass in arrival.by_seed.items()
                ),
                default=0.0,
            )


def _apply_lessons(
    ctx: Context, pool: Pool, taught: Mapping[str, lessons.Lesson], unless: Collection[str]
) -> None:
    for id_, lesson in taught.items():
        if candidate := pool.candidates.get(id_):
            candidate.signals["lesson"], candidate.taught_by = lesson.value, lesson.question
            candidate.judged_at = lesson.judged_at
    for id_, episode in ctx.store.episodes.found_useful(pool.candidates):
        if episode not in unless:
            pool.candidates[id_].signals["proven"] = 1.0
