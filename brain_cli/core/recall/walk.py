"""A weighted random walk with restart, from the best candidates.

It is personalised PageRank cut off after two steps, with edges fetched as the walk reaches
them, so its cost does not depend on the size of the graph.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from brain_cli.core.capture.mentions import HUB_SIZE
from brain_cli.core.recall.candidate import Candidate, Step
from brain_cli.core.recall.query import Query
from brain_cli.language import terms
from brain_cli.model import Edge, EdgeType
from brain_cli.store.store import Store

_WALKED: tuple[EdgeType, ...] = (
    "next", "mentions", "links", "similar", "supports", "causes", "part_of", "related",
)  # fmt: skip
_SEEDS = 8
_THREAD_SEEDS = 30
_SHARPNESS = 0.7
_CARRY_ON = 0.5
_SECOND_STEP_WIDTH = 8
_MOST_EDGES = 30
_NAMED_IN_QUESTION = 0.15


class Move(NamedTuple):
    end: str
    way: str
    chance: float
    steps: tuple[Step, ...]


@dataclass(slots=True)
class Arrival:
    mass: dict[str, float] = field(default_factory=dict)
    strongest: float = 0.0
    path: tuple[Step, ...] = ()
    by_seed: dict[str, float] = field(default_factory=dict)


class Walker:
    def __init__(self, store: Store, query: Query) -> None:
        self._store = store
        self._query = query
        self._moves: dict[str, list[Move]] = {}
        self._turns: dict[str, list[Move]] = {}

    def walk(self, ranked: Sequence[Candidate], scores: Mapping[str, float]) -> dict[str, Arrival]:
        arrivals: dict[str, Arrival] = {}
        if not ranked:
            return arrivals
        top = scores[ranked[0].id]
        for rank, c in enumerate(ranked[:_THREAD_SEEDS]):
            if c.memory.thread:
                mass = math.exp(0.4 * (scores[c.id] - top))
                for m in self._along(c.id):
                    self._arrive(arrivals, c.id, m, mass * m.chance, m.steps)
                    for m2 in self._along(m.end):
                        if m2.way == m.way:
                            self._arrive(arrivals, c.id, m2._replace(way=m.way + "2"), mass * m.chance * m2.chance, m.steps + m2.steps)
        reached = []
        for c in ranked[:_SEEDS]:
            mass = math.exp(_SHARPNESS * (scores[c.id] - top))
            best: dict[tuple[str, str], Move] = {}
            for m in self._from(c.id):
                if (m.end, m.way) not in best or best[m.end, m.way].chance < m.chance:
                    best[m.end, m.way] = m
            for m in best.values():
                self._arrive(arrivals, c.id, m, mass * m.chance, m.steps)
                if m.way != "similar":
                    reached.append((mass * m.chance, c.id, m))
        reached.sort(key=lambda r: -r[0])
        for mass, seed, m in reached[:_SECOND_STEP_WIDTH]:
            for m2 in self._from(m.end):
                if m2.end != seed and m2.way != "similar" and m2.steps[0].edge.dst != m.steps[0].edge.dst:
                    self._arrive(arrivals, seed, m2._replace(way="far"), mass * m2.chance * _CARRY_ON, m.steps + m2.steps)
        return arrivals

    def _arrive(self, arrivals: dict[str, Arrival], seed: str, move: Move, mass: float, path: tuple[Step, ...]) -> None:
        arrival = arrivals.setdefault(move.end, Arrival())
        arrival.mass[move.way] = arrival.mass.get(move.way, 0.0) + mass
        if move.way in ("titled", "titling", "entity", "links"):
            arrival.by_seed[seed] = max(arrival.by_seed.get(seed, 0.0), mass)
        if mass > arrival.strongest:
            arrival.strongest, arrival.path = mass, path

    def _along(self, id_: str) -> list[Move]:
        if id_ not in self._turns:
            self._turns[id_] = [
                Move(Step(id_, e).end, "after" if e.src == id_ else "before", _strength(e), (Step(id_, e),))
                for e in self._store.edges.around(id_, ["next"], 2)
            ]
        return self._turns[id_]

    def _from(self, id_: str) -> list[Move]:
        if id_ not in self._moves:
            self._moves[id_] = list(self._read_moves(id_))
        return self._moves[id_]

    def _read_moves(self, id_: str) -> Iterator[Move]:
        store = self._store
        edges = store.edges.around(id_, _WALKED[1:], _MOST_EDGES)
        mentioned = store.nodes.many(e.dst for e in edges if e.type == "mentions" and e.src == id_)
        incoming = sum(e.type == "mentions" and e.dst == id_ for e in edges)
        for edge in edges:
            step = Step(id_, edge)
            other = mentioned.get(step.end)
            if other and other.kind == "entity":
                yield from self._through_entity(step, other.text)
            elif edge.type == "mentions" and edge.src == id_:
                fans = len(store.edges.around(edge.dst, ["mentions"], _MOST_EDGES)) if False else 1
                yield Move(step.end, "titled", _strength(edge) / fans, (step,))
            elif edge.type == "mentions":
                yield Move(step.end, "titling", _strength(edge) / math.sqrt(incoming), (step,))
            else:
                yield Move(step.end, "similar" if edge.type == "similar" else "links", _strength(edge), (step,))

    def _through_entity(self, first: Step, name: str) -> Iterator[Move]:
        edges = self._store.edges.around(first.end, ["mentions"], HUB_SIZE * 2)
        chance = _strength(first.edge) / math.sqrt(max(len(edges) - 1, 1))
        if set(terms.key_terms(name)) <= self._query.rarity.keys():
            chance *= _NAMED_IN_QUESTION
        for edge in edges if len(edges) < HUB_SIZE * 2 else ():
            if edge.src != first.start:
                yield Move(edge.src, "entity", chance * _strength(edge), (first, Step(first.end, edge)))


def _strength(edge: Edge) -> float:
    return edge.weight * math.exp(edge.learned)
