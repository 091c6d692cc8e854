"""Ranked memories, less those that have nothing to do with the query."""

from __future__ import annotations

from collections.abc import Callable

from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.explain import as_hit
from brain_cli.core.recall.pipeline import Request, recall
from brain_cli.encoders.models import Models
from brain_cli.language import terms
from brain_cli.results import Hit, Why
from brain_cli.store.store import Store

_LEAST_RELEVANCE = 0.5
_LEAST_LOGIT = -8.0
_UNINDEXED_KINDS = {"entity", "episode"}


def search(
    store: Store, models: Models, request: Request, warn: Callable[[str], None]
) -> list[Hit]:
    if not store.nodes.any_in(request.filters.scopes):
        return []
    if request.filters.kinds and set(request.filters.kinds) <= _UNINDEXED_KINDS:
        return _scan(store, request)
    recalled = recall(store, models, request, warn)
    direct = {hit.id for hit in recalled.considered if _bears_on_query(hit)}
    return [
        as_hit(recalled, hit)
        for hit in recalled.hits
        if _bears_on_query(own := hit.candidate) or (own.path and own.path[0].start in direct)
    ]


def _bears_on_query(hit: Candidate) -> bool:
    """A vector search always returns something, however far away."""
    named = any(hit.signal(name) > 0 for name in ("date", "lesson", "insight", "title"))
    near = (hit.relevance or 0.0) >= _LEAST_RELEVANCE
    return (
        bool(hit.matched) or named or near or (hit.logit is not None and hit.logit >= _LEAST_LOGIT)
    )


def _scan(store: Store, request: Request) -> list[Hit]:
    words = [word for word in request.text.lower().split() if word not in terms.STOP_WORDS]
    found = store.nodes.containing(
        [word.strip("?.,") for word in words], request.reach, request.limit
    )
    why = Why({}, [], ["has your words"])
    return [Hit(memory, memory.text, 1 / rank, why) for rank, memory in enumerate(found, 1)]
