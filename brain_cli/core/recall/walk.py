"""A weighted random walk with restart, from the best candidates.

This is personalised PageRank cut short: a walk goes one note away (through an entity if need
be), or two turns along a thread, and then restarts. Edges are fetched as it reaches them, so
its cost does not depend on the size of the graph. Longer walks measured worse.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_cli.core.ingest.mentions import HUB_SIZE
from brain_cli.core.recall.candidate import Candidate, Step
from brain_cli.core.recall.query import Query
from brain_cli.language import terms
from brain_cli.model import EdgeType
from brain_cli.store.store import Store

_SEEDS, _THREAD_SEEDS = 8, 30
_SHARPNESS = 0.7
_NAMED_SEED = 1.5
_MOST_EDGES = 30
_NAMED_IN_QUESTION = 0.15
# The chance of taking an edge, along it and against it, before its own weight.
_CHANCES: dict[EdgeType, tuple[float, float]] = {
    "mentions": (1.0, 0.0), "links": (0.5, 0.2), "similar": (0.1, 0.1), "related": (0.2, 0.2),
    "supports": (0.4, 0.4), "causes": (0.5, 0.5), "part_of": (0.5, 0.4),
}  # fmt: skip
# For one turn away and for two. Two turns on, the same speaker is often still on the subject.
_ONWARD, _BACK = (0.3, 1.0), (0.9, 0.4)


class Arrival(NamedTuple):
    seed: Candidate
    mass: float
    path: tuple[Step, ...]

    @property
    def end(self) -> str:
        return self.path[-1].end


def along_threads(store: Store, ranked: Sequence[Candidate]) -> Iterator[Arrival]:
    """Only a turn's own match passes on: who spoke it, and when, say nothing of its neighbours."""
    seeds = {seed.id: seed for seed in ranked[:_THREAD_SEEDS] if seed.memory.thread}
    for fetch, chances in ((store.edges.leaving, _ONWARD), (store.edges.entering, _BACK)):
        walks: list[tuple[Candidate, str, float, tuple[Step, ...]]]
        walks = [(seed, seed.id, seed.match, ()) for seed in seeds.values()]
        for chance in chances:
            edges = fetch({at for _, at, _, _ in walks}, ["next"]) if walks else []
            steps = {e.src if chances is _ONWARD else e.dst: e for e in edges}
            walks = [
                (seed, step.end, mass * step.edge.strength, (*path, step))
                for seed, at, mass, path in walks
                if at in steps
                for step in [Step(at, steps[at])]
            ]
            yield from (Arrival(seed, mass * chance, path) for seed, _, mass, path in walks)


def across_links(store: Store, query: Query, ranked: Sequence[Candidate]) -> Iterator[Arrival]:
    for seed in ranked[:_SEEDS]:
        mass = math.exp(_SHARPNESS * (seed.score - ranked[0].score))
        # A question may name two notes, and need what each of them leads to.
        mass = max(mass, min(_NAMED_SEED * seed.signal("title"), 1.0))
        edges = store.edges.around(seed.id, tuple(_CHANCES), _MOST_EDGES)
        named = store.nodes.many(e.dst for e in edges if e.type == "mentions" and e.src == seed.id)
        said = f" {terms.phrase(seed.passage.text)} "
        for edge in edges:
            step = Step(seed.id, edge)
            chance = _CHANCES[edge.type][edge.src != seed.id] * edge.strength
            if (other := named.get(step.end)) and other.kind == "entity":
                # A name elsewhere in a long note has nothing to do with this question.
                if f" {terms.phrase(other.text)} " in said:
                    yield from _through(
                        store, query, Arrival(seed, mass * chance, (step,)), other.text
                    )
            elif chance:
                yield Arrival(seed, mass * chance, (step,))


def _through(store: Store, query: Query, at_entity: Arrival, name: str) -> Iterator[Arrival]:
    """The more notes share a name, the less each gets, and a hub passes on nothing."""
    seed, mass, path = at_entity
    edges = store.edges.around(at_entity.end, ["mentions"], HUB_SIZE * 2)
    mass /= math.sqrt(max(len(edges) - 1, 1))
    if set(terms.key_terms(name)) <= query.rarity.keys():
        mass *= _NAMED_IN_QUESTION
    for edge in edges if len(edges) < HUB_SIZE * 2 else ():
        if edge.src != seed.id:
            yield Arrival(seed, mass * edge.strength, (*path, Step(at_entity.end, edge)))
