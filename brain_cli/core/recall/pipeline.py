"""The one pipeline behind search, ask, MCP and sleep's self-check."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from brain_cli.core.context import Context
from brain_cli.core.recall import graph, rerank, weights
from brain_cli.core.recall.candidate import Candidate, ranked
from brain_cli.core.recall.currency import Currency
from brain_cli.core.recall.lessons import Lessons
from brain_cli.core.recall.pool import Pool
from brain_cli.core.recall.query import Query, read_query
from brain_cli.model import Filters
from brain_cli.store.filters import Reach

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Reranker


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
    lessons = Lessons(ctx, query, request.filters.scopes, request.unlearn, as_of)
    pool.admit_nodes(lessons.lent())
    graph.add_signals(store, query, pool, weighting)
    lessons.apply(ranked(pool.candidates.values(), weighting))
    if reranker:
        rerank.rerank(reranker, query, ranked(pool.candidates.values(), weighting))
        lessons.apply(ranked(pool.candidates.values(), weighting))
    currency = Currency(ctx, query, pool, reranker, as_of)
    best = ranked(pool.candidates.values(), weighting)[: max(request.limit * 2, 30)]
    hits = currency.resolve(best, history=request.history)[: request.limit]
    currency.annotate(hits)
    return Recalled(query, hits, list(pool.candidates.values()), weighting, reranker)
