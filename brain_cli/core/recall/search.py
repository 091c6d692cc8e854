"""Ranked memories, less those that have nothing to do with the query."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from brain_cli.core.recall import exact
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.explain import as_hit
from brain_cli.core.recall.pipeline import Recalled, Request, recall
from brain_cli.core.recall.rerank import EXCERPTS_FOR_SEARCH
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.encoders.models import Models
from brain_cli.language import search_syntax, terms
from brain_cli.model import Filters, Memory
from brain_cli.results import Hit, Why
from brain_cli.store.store import Store

_LEAST_RELEVANCE = 0.5
_LEAST_LOGIT = -8.0
# Letters that spell nothing are as near to most notes as a loose paraphrase is.
_LEAST_RELEVANCE_OF_NO_WORD = 0.8
_UNINDEXED_KINDS = {"entity", "episode"}


def search(
    store: Store, models: Models, request: Request, warn: Callable[[str], None]
) -> list[Hit]:
    if not store.nodes.any_in(request.filters.scopes):
        return []
    if request.filters.kinds and set(request.filters.kinds) <= _UNINDEXED_KINDS:
        return _scan(store, request)
    words, phrases, tags = search_syntax.parse(request.text)
    # What no note has as a tag, such as #include, is looked for in the text.
    unknown = tuple(tag for tag in tags if not store.nodes.newest(Filters(tags=(tag,)), 1))
    tags = tuple(tag for tag in tags if tag not in unknown)
    request = replace(
        request, filters=replace(request.filters, tags=(*request.filters.tags, *tags))
    )
    if not words and len(unknown) <= 1:
        return exact.search(store, replace(request, text="".join(f"#{tag}" for tag in unknown)))
    request = replace(request, text=" ".join([words, *unknown]).strip())
    if phrases or unknown:
        request = replace(request, among=_having(store, request, (*phrases, *unknown)))
    recalled = recall(store, models, replace(request, most_excerpts=EXCERPTS_FOR_SEARCH), warn)
    if request.among is not None:
        return [as_hit(store, recalled, hit) for hit in recalled.hits]
    if is_far_from_everything(recalled):
        return []
    # One word is about as near to every note, so only those that are surely near join its own.
    is_one_word = len(recalled.query.rarity) == 1 and all(recalled.query.frequency.values())
    bears = _has_or_is_near if is_one_word and not recalled.query.period else _bears_on_query
    direct = {hit.id for hit in recalled.considered if bears(hit)}
    return [
        as_hit(store, recalled, hit)
        for hit in recalled.hits
        if bears(own := hit.candidate) or (own.path and own.path[0].start in direct)
    ]


def is_far_from_everything(recalled: Recalled) -> bool:
    has_a_word = any(recalled.query.frequency.values()) or not recalled.query.rarity
    return not has_a_word and not any(map(_is_near, recalled.considered))


def _having(store: Store, request: Request, phrases: Sequence[str]) -> tuple[str, ...]:
    """The memories that have every phrase as they read now. The index knows only stems."""
    resolver = Resolver(store, request.reach.as_of)
    stemmed = set.intersection(
        *(set(store.keywords.owners_with_phrase(terms.phrase(p))) for p in phrases)
    )
    revised = (id_ for r in store.revisions.all() for id_ in (r.target, r.by) if id_)
    found = resolver.memories(store.nodes.many({*stemmed, *revised}, request.reach).values())

    def has_all(memory: Memory) -> bool:
        text = f"{memory.title or ''} . {memory.text if request.history else ''} . {memory.reading}"
        return all(search_syntax.has_phrase(text, phrase) for phrase in phrases)

    return tuple(m.id for m in found if (request.history or m.status == "current") and has_all(m))


def _bears_on_query(hit: Candidate) -> bool:
    """A vector search always returns something, however far away."""
    named = any(hit.signal(name) > 0 for name in ("date", "lesson", "insight", "title"))
    near = (hit.relevance or 0.0) >= _LEAST_RELEVANCE
    return (
        bool(hit.matched) or named or near or (hit.logit is not None and hit.logit >= _LEAST_LOGIT)
    )


def _has_or_is_near(hit: Candidate) -> bool:
    return bool(hit.matched) or hit.signal("title") > 0 or _is_near(hit)


def _is_near(hit: Candidate) -> bool:
    reads_well = hit.logit is not None and hit.logit >= _LEAST_LOGIT
    return (
        reads_well
        or hit.signal("lesson") > 0
        or (hit.relevance or 0.0) >= _LEAST_RELEVANCE_OF_NO_WORD
    )


def _scan(store: Store, request: Request) -> list[Hit]:
    words = [word for word in request.text.lower().split() if word not in terms.STOP_WORDS]
    found = store.nodes.containing(
        [word.strip("?.,") for word in words], request.reach, request.limit
    )
    why = Why({}, [], ["has your words"])
    return [Hit(memory, memory.text, 1 / rank, why) for rank, memory in enumerate(found, 1)]
