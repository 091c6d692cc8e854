"""The signals that a candidate gets from its place in the graph."""

from __future__ import annotations

import math
from collections.abc import Mapping

from brain_cli.core.recall import walk
from brain_cli.core.recall.candidate import Candidate, ranked
from brain_cli.core.recall.pool import Pool
from brain_cli.core.recall.query import Query
from brain_cli.store.store import Store

_MOST_REACHED = 100
_LEAST_LEFT_TO_FIND = 0.2
_REPEAT_DISCOUNT = 0.95
_WORTH_A_PATH = 0.3


def add_signals(store: Store, query: Query, pool: Pool, weights: Mapping[str, float]) -> None:
    seeds = [c for c in ranked(pool.candidates.values(), weights) if c.memory.kind != "insight"]
    turns = list(walk.along_threads(store, seeds))
    links = list(walk.across_links(store, query, seeds))
    arrivals = sorted([*turns, *links], key=lambda arrival: -arrival.mass)
    pool.admit_nodes(list(dict.fromkeys(arrival.end for arrival in arrivals))[:_MOST_REACHED])
    strongest: dict[str, float] = {}
    for arrival in arrivals:
        if not (hit := pool.candidates.get(arrival.end)):
            continue
        is_turn = arrival.path[0].edge.type == "next"
        found = _turn_signals(arrival) if is_turn else _link_signals(query, arrival, hit)
        for name, value in found.items():
            so_far = hit.signals.get(name, 0.0)
            hit.signals[name] = so_far + value if name == "nearby" else max(so_far, value)
        gain = sum(weights[name] * value for name, value in found.items())
        if gain > strongest.get(hit.id, _WORTH_A_PATH):
            strongest[hit.id], hit.path = gain, arrival.path


def _turn_signals(arrival: walk.Arrival) -> dict[str, float]:
    seed, (first, *rest) = arrival.seed, arrival.path
    if rest or first.edge.src != seed.id:
        return {"nearby": arrival.mass}
    asked = "?" in seed.passage.text
    return {"nearby": arrival.mass, "reply": seed.match * math.exp(first.edge.learned) * asked}


def _link_signals(query: Query, arrival: walk.Arrival, hit: Candidate) -> dict[str, float]:
    """A link is worth most where the question's words would not have led anyway.

    A bridge is a question's second hop: it has the words that the first hop lacks.
    """
    seed = arrival.seed.matched
    repeated = query.weight(hit.matched & seed) / (query.weight(seed) or 1.0)
    found = {"walk": arrival.mass * (1 - _REPEAT_DISCOUNT * repeated)}
    if arrival.path[0].edge.type != "similar":
        left = max(1 - query.weight(seed), _LEAST_LEFT_TO_FIND)
        found["bridge"] = math.sqrt(arrival.mass) * query.weight(hit.matched - seed) / left
    return found
