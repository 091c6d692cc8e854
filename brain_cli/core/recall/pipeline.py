"""The one pipeline behind search, ask, MCP and sleep's self-check."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

from brain_cli.core.ingest import embedding
from brain_cli.core.recall import current, graph, rivals, weights
from brain_cli.core.recall.candidate import Candidate, Found, ranked
from brain_cli.core.recall.lessons import Lessons
from brain_cli.core.recall.matching import Matcher
from brain_cli.core.recall.query import Query, read_query
from brain_cli.core.recall.rerank import reranked
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.encoders.models import Models
from brain_cli.encoders.protocols import Reranker
from brain_cli.errors import EncoderError, NotReadyError
from brain_cli.model import Filters
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

_FEWEST_RESOLVED = 30


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    today: date
    filters: Filters = field(default_factory=Filters)
    limit: int = 10
    as_of: datetime | None = None
    history: bool = False
    unlearn: Collection[str] = ()
    """Episodes to take no lessons from, so that a check on them is fair."""
    among: tuple[str, ...] | None = None
    """If given, the only memories that may be found."""
    most_excerpts: int | None = None
    """How many long passages the reranker may read, within its budget of tokens."""

    @property
    def reach(self) -> Reach:
        return Reach(
            self.filters, self.as_of.timestamp() if self.as_of else None, self.history, self.among
        )


@dataclass(frozen=True, slots=True)
class Recalled:
    query: Query
    hits: list[Found]
    considered: list[Candidate]
    weights: Mapping[str, float]
    resolver: Resolver
    reranker: Reranker | None


def recall(store: Store, models: Models, request: Request, warn: Callable[[str], None]) -> Recalled:
    reach, weighting = request.reach, weights.load(store)
    vectors, reranker = _embedding(store, models, warn), models.reranker_or_warn(warn)
    query = read_query(store, request.text, request.today, vectors, reranker)
    matcher = Matcher(store, query, reach, request.limit)
    lessons = Lessons(store, query, request.filters.scopes, request.unlearn, reach.as_of)
    resolver = Resolver(store, reach.as_of)

    pool = ranked(matcher.extended(matcher.direct(), lessons.useful()), weighting)
    pool = ranked(graph.with_turns(store, matcher, pool, weighting), weighting)
    pool = ranked(lessons.applied(pool), weighting)
    if reranker:
        pool = ranked(reranked(reranker, query, pool, request.most_excerpts), weighting)
        pool = ranked(lessons.applied(pool), weighting)
    pool = ranked(graph.with_links(store, query, matcher, pool, weighting), weighting)
    pool = ranked(lessons.applied(pool), weighting)
    considered = max(request.limit * 2, _FEWEST_RESOLVED)
    hits = current.standing(resolver, query, matcher, pool, considered, history=request.history)
    if not query.period:
        hits = rivals.newer_first(query, hits)
    return Recalled(query, hits[: request.limit], pool, weighting, resolver, reranker)


def _embedding(
    store: Store, models: Models, warn: Callable[[str], None]
) -> embedding.Embedding | None:
    try:
        return embedding.current(store, models)
    except NotReadyError:
        return None
    except EncoderError as error:
        warn(f"{error}. Searching by keyword alone.")
        return None
