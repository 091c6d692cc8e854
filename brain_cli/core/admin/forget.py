"""Erases memories for good, with everything that was derived from them or quotes them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from brain_cli.core.ingest.notes import id_mark, marks
from brain_cli.core.revisions import change
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.language import pieces, terms
from brain_cli.model import PROFILE_KINDS, SAID_KINDS, Filters, Memory
from brain_cli.results import Erasure
from brain_cli.store import erasure
from brain_cli.store.filters import Reach
from brain_cli.store.nodes import id_prefix
from brain_cli.store.store import Store

_SHORTEST_QUOTE = 16
_MOST_QUOTES = 60
_MOST_RARE_WORDS = 2_000
_ECHOING = Filters(kinds=("episode", "insight"))


class _Words(NamedTuple):
    quotes: list[str]
    rare: set[str]
    """The terms that nothing else the user said has."""


def choose(store: Store, prefixes: Sequence[str], filters: Filters) -> Erasure:
    if not prefixes and filters == Filters():
        raise UsageError("Say what to forget: ids, or filters such as --tag.")
    chosen: dict[str, Memory] = {}
    undone: dict[str, str] = {}
    for prefix in prefixes:
        if not store.nodes.matching(id_prefix(prefix)) and (
            found := erasure.in_journal(store, id_prefix(prefix))
        ):
            undone |= found
        else:
            memory = store.nodes.find(prefix)
            chosen[memory.id] = memory
    if not prefixes:
        kinds = filters.kinds or (*SAID_KINDS, "episode")
        chosen = {m.id: m for m in store.nodes.stream(filters) if m.kind in kinds}
    elif filters != Filters():
        chosen = store.nodes.many(chosen, Reach(filters, archived=True))
    if not chosen and not undone:
        raise NotFoundError("Nothing matches, so nothing was forgotten.")
    return _plan(store, chosen, undone)[0]


def _plan(
    store: Store, chosen: dict[str, Memory], undone: dict[str, str]
) -> tuple[Erasure, _Words]:
    versions = store.nodes.versions(chosen)
    said = [m for m in chosen.values() if m.origin != "derived"]
    texts = [*(m.text for m in said), *(v.text for v in versions), *undone.values()]
    lines = (line for text in texts for line in pieces.sentences(text[:20_000]))
    quotes = [line for line in dict.fromkeys(lines) if len(line) >= _SHORTEST_QUOTE]
    quotes = quotes[:: len(quotes) // _MOST_QUOTES + 1]
    rare = _rare_words(store, [*texts, *(m.title or "" for m in said)], chosen)
    derived: dict[str, Memory] = {}
    frontier = [*chosen, *undone]
    echoes = [m for m in store.nodes.stream(_ECHOING) if _echoes(m, quotes, rare)]
    while found := [
        m
        for m in (*echoes, *_dependants(store, frontier, {*chosen, *derived}))
        if m.id not in chosen
    ]:
        derived |= {memory.id: memory for memory in found}
        frontier, echoes = [memory.id for memory in found], []
    later = store.nodes.many(revision.by or "" for revision in store.revisions.of(chosen))
    corrections = [m.id for m in later.values() if m.kind == "correction" and m.id not in chosen]
    names = {memory.source for memory in chosen.values()}
    places = [s.place for s in store.sources.all() if s.name in names and s.place]
    plan = Erasure(
        list(chosen.values()),
        list(undone),
        list(derived.values()),
        len(versions),
        corrections,
        places,
    )
    return plan, _Words(quotes, rare)


def _rare_words(store: Store, texts: Sequence[str], chosen: dict[str, Memory]) -> set[str]:
    words = dict.fromkeys(t for text in texts for t in terms.key_terms(text[:20_000]) if len(t) > 3)
    keywords = store.keywords
    return {
        word
        for word in list(words)[:_MOST_RARE_WORDS]
        if chosen.keys() >= set(keywords.notes_with_phrase(word, None, len(chosen) + 1))
    }


def _echoes(memory: Memory, quotes: Sequence[str], rare: set[str]) -> bool:
    """An accepted answer from outside is the user's to keep, unless it quotes."""
    words = " ".join(filter(None, (memory.title, memory.question, memory.text)))
    if any(quote in words for quote in quotes):
        return True
    echoed = rare.intersection(terms.key_terms(words))
    return len(echoed) > (memory.origin == "agent") or any(not w.isalpha() for w in echoed)


def _dependants(store: Store, ids: Sequence[str], going: set[str]) -> list[Memory]:
    """An inferred trait or an entity stays while other notes still support it."""
    citing = {edge.src for edge in store.edges.entering(ids, ["derived_from", "cites"])}
    citing |= {edge.dst for edge in store.edges.leaving(ids, ["mentions"])}
    found = []
    for memory in store.nodes.many({*citing, *store.episodes.citing(ids)} - going).values():
        if memory.kind == "entity":
            support = {e.src for e in store.edges.around(memory.id, ["mentions"], len(going) + 1)}
        elif memory.kind in PROFILE_KINDS and memory.origin == "derived":
            support = {edge.dst for edge in store.edges.leaving([memory.id], ["derived_from"])}
        else:
            support = {memory.id} if memory.kind in SAID_KINDS else set()
        if support <= going:
            found.append(memory)
    return found


def erase(store: Store, agreed: Erasure) -> Erasure:
    """Closes the store, to check its bytes. What is derived is listed again under the lock."""
    with store.write():
        undone = {k: v for id_ in agreed.undone for k, v in erasure.in_journal(store, id_).items()}
        plan, words = _plan(store, store.nodes.many(m.id for m in agreed.chosen), undone)
        store.sources.mark_forgotten(map(id_mark, [*plan.ids, *store.nodes.other_ids(plan.ids)]))
        for memory in plan.chosen:
            store.sources.mark_forgotten(
                marks(memory.scope, memory.source, memory.ref, memory.text)
            )
        change.bridge_over(store, plan.ids)
        store.decisions.drop(revision.id for revision in store.revisions.touching(plan.ids))
        for id_ in plan.ids:
            if gone := store.nodes.get(id_):
                store.remove(gone)
        erasure.purge(store, plan.ids, plan.chosen, *words)
    left = erasure.scrub_and_check(store, words.quotes)
    return replace(plan, also_said=left.also_said, traces_left=left.in_file)
