"""Gives each correction a fact that says it in full, so that it is found by what it means.

"Oops, 2039" has no words that a question would use, but "shed padlock 2039" has.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.model import Edge, Filters, Memory, digest

_CHARS_KEPT = 600


def plan(run: SleepRun) -> Iterator[Work]:
    store, resolver = run.store, Resolver(run.store)
    corrections = store.nodes.newest(Filters(kinds=("correction",), scopes=run.scopes))
    standing = (c for c in resolver.many(corrections) if c.memory.status == "current" and c.effects)
    wanted = {fact.id: (fact, cited) for fact, cited in map(partial(_fact, resolver), standing)}
    about = store.edges.entering((memory.id for memory in corrections), ["cites"])
    existing = store.nodes.many({edge.src for edge in about})
    stale = [m for m in existing.values() if m.kind == "fact" and m.id not in wanted]
    yield run.for_each(stale, store.remove)
    new = [pair for id_, pair in wanted.items() if id_ not in existing]
    yield run.for_each(new, lambda pair: _write(run, *pair))

    def embed() -> int:
        run.indexer.index_or_warn(fact.id for fact, _ in new)
        return 0

    yield Work(len(new), embed).uncounted()


def _fact(resolver: Resolver, correction: Resolved) -> tuple[Memory, list[str]]:
    """Its id follows from its words, so one that has not changed is not written again."""
    memory, text = correction.memory, correction.reading.text[:_CHARS_KEPT]
    earlier = [resolved.memory for resolved in resolver.predecessors(correction)]
    asked = dict.fromkeys(m.question for m in (memory, *earlier) if m.question)
    cited = [memory.id, *correction.reading.memories, *(m.id for m in earlier)]
    fact = Memory(
        digest("in full", memory.id, text, *asked), "fact", text, memory.at, memory.at,
        scope=memory.scope, origin="derived", question=" ".join(asked)[:_CHARS_KEPT] or None,
        owner=memory.id,
    )  # fmt: skip
    return fact, list(dict.fromkeys(cited))


def _write(run: SleepRun, fact: Memory, cited: list[str]) -> None:
    store = run.store
    if len(store.nodes.existing(cited)) == len(cited):  # One may have been erased meanwhile.
        store.add(fact)
        store.edges.put(Edge(fact.id, "derived_from", cited[0]))
        for id_ in cited:
            store.edges.put(Edge(fact.id, "cites", id_))
