"""Erases memories for good, with everything that was derived from them or quotes them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from brain_cli.core.ingest import marks
from brain_cli.core.revisions import change
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.language import pieces, statements, terms
from brain_cli.model import PROFILE_KINDS, SAID_KINDS, Filters, Memory
from brain_cli.results import Erasure
from brain_cli.store import erasure
from brain_cli.store.erasure import Words
from brain_cli.store.filters import Reach
from brain_cli.store.nodes import id_prefix
from brain_cli.store.store import Store

_DISTINCTIVE_CHARS = 16
_MOST_QUOTES = 60
_MOST_RARE_WORDS = 2_000


def choose(store: Store, prefixes: Sequence[str], filters: Filters) -> Erasure:
    if not prefixes and filters == Filters():
        raise UsageError("Say what to forget: ids, or filters such as --tag.")
    chosen: dict[str, Memory] = {}
    undone: dict[str, tuple[str, str]] = {}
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
    return replace(_plan(store, chosen, undone)[0], sources=filters.sources)


def _plan(
    store: Store, chosen: dict[str, Memory], undone: dict[str, tuple[str, str]]
) -> tuple[Erasure, dict[str, Words]]:
    """What cites the chosen goes. So does what repeats them in their scope, uncited."""
    versions = store.nodes.versions(chosen)
    said = [m for m in chosen.values() if m.origin != "derived"]
    texts = [*((m.scope, m.text) for m in said), *undone.values()]
    texts += ((chosen[version.node].scope, version.text) for version in versions)
    words = {
        scope: _words(
            store, scope, [text for own, text in texts if own == scope],
            [m.title or "" for m in said if m.scope == scope], set(chosen),
        )
        for scope in {scope for scope, _ in texts}
    }  # fmt: skip
    derived: dict[str, Memory] = {}
    frontier = [*chosen, *undone]
    echoing = store.nodes.stream(Filters(kinds=("episode", "insight"), scopes=tuple(words)))
    echoes = [m for m in echoing if m.scope in words and _echoes(m, words[m.scope])]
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
    return plan, words


def _words(
    store: Store, scope: str, texts: Sequence[str], titles: Sequence[str], chosen: set[str]
) -> Words:
    texts = [text[:20_000] for text in texts]
    clauses = (part.place.of(text) for text in texts for part in statements.split(text))
    lines = dict.fromkeys([*(s for text in texts for s in pieces.sentences(text)), *clauses])
    own = dict.fromkeys(term for text in (*texts, *titles) for term in terms.key_terms(text))
    rare = {
        term
        for term in list(own)[:_MOST_RARE_WORDS]
        if chosen >= set(store.keywords.notes_with_phrase(term, scope, len(chosen) + 1))
    }
    # A short line such as "Next steps" is anyone's, unless it has a figure.
    quotes = [
        line
        for line in lines
        if len(line) >= _DISTINCTIVE_CHARS or (" " in line and any(map(str.isdigit, line)))
    ]
    return Words(quotes[:: len(quotes) // _MOST_QUOTES + 1], set(own), rare)


def _echoes(memory: Memory, words: Words) -> bool:
    """An accepted answer from outside is the user's to keep, unless it quotes."""
    text = " ".join(filter(None, (memory.title, memory.question, memory.text)))
    has, answer = set(terms.key_terms(text)), set(terms.key_terms(memory.text))
    # A digit or two by itself answers all sorts of questions.
    is_its_value = answer <= words.terms and any(len(term) > 2 for term in answer & words.rare)
    if words.is_quoted_in(text) or is_its_value:
        return True
    telling = words.telling(has)
    return len(telling) > (memory.origin == "agent") or any(not w.isalpha() for w in telling)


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
        ids = [*plan.ids, *store.nodes.other_ids(plan.ids)]
        store.sources.mark_forgotten(map(marks.of_id, ids))
        chosen = {memory.id: memory for memory in plan.chosen}
        earlier = (replace(chosen[v.node], text=v.text) for v in store.nodes.versions(chosen))
        store.sources.mark_forgotten([mark for m in earlier for mark in marks.of_text(m)])
        store.sources.mark_forgotten(mark for m in plan.chosen for mark in marks.left_by(m))
        change.bridge_over(store, plan.ids)
        store.decisions.drop(revision.id for revision in store.revisions.touching(plan.ids))
        for id_ in plan.ids:
            if gone := store.nodes.get(id_):
                store.remove(gone)
        erasure.purge(store, plan.ids, plan.chosen, agreed.sources, words)
    left = erasure.scrub_and_check(store, [q for own in words.values() for q in own.quotes])
    return replace(plan, also_said=left.also_said, traces_left=left.in_file)
