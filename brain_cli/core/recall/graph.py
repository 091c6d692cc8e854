"""The signals that a candidate gets from its place in the graph."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from brain_cli.core.recall import walk
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.matching import Matcher
from brain_cli.core.recall.query import Query
from brain_cli.store.store import Store

_MOST_REACHED = 100
_LEAST_LEFT_TO_FIND = 0.2
_REPEAT_DISCOUNT = 0.95
_WORTH_A_PATH = 0.3


def with_neighbours(
    store: Store,
    query: Query,
    matcher: Matcher,
    ranked: Sequence[Candidate],
    weights: Mapping[str, float],
) -> list[Candidate]:
    """The candidates and what the best of them lead to, each with its graph signals."""
    seeds = [candidate for candidate in ranked if candidate.memory.kind != "insight"]
    reached = [*walk.along_threads(store, seeds), *walk.across_links(store, query, seeds)]
    arrivals: dict[str, list[walk.Arrival]] = {}
    for arrival in sorted(reached, key=lambda arrival: -arrival.mass):
        arrivals.setdefault(arrival.end, []).append(arrival)
    return [
        _reached(query, hit, arrivals[hit.id], weights) if hit.id in arrivals else hit
        for hit in matcher.extended(ranked, list(arrivals)[:_MOST_REACHED])
    ]


def _reached(
    query: Query, hit: Candidate, arrivals: Sequence[walk.Arrival], weights: Mapping[str, float]
) -> Candidate:
    signals, path, strongest = dict(hit.signals), hit.path, _WORTH_A_PATH
    for arrival in arrivals:
        is_turn = arrival.path[0].edge.type == "next"
        found = _turn_signals(arrival) if is_turn else _link_signals(query, arrival, hit)
        for name, value in found.items():
            so_far = signals.get(name, 0.0)
            signals[name] = so_far + value if name == "nearby" else max(so_far, value)
        if (gain := sum(weights[name] * value for name, value in found.items())) > strongest:
            strongest, path = gain, arrival.path
    return replace(hit, signals=signals, path=path)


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
