"""The signals that a candidate gets from its place in the graph."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from brain_cli.core.recall import walk
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.matching import Matcher
from brain_cli.core.recall.query import Query
from brain_cli.store.store import Store

_MOST_REACHED = 100
_LEAST_LEFT_TO_FIND = 0.2
_REPEAT_DISCOUNT = 0.95
_WORTH_A_PATH = 0.3
_LINK_SIGNALS = ("walk", "bridge")
_UNTAPERED = 0.9


def with_turns(
    store: Store, matcher: Matcher, ranked: Sequence[Candidate], weights: Mapping[str, float]
) -> list[Candidate]:
    """The candidates and the turns around the best of them."""
    return _joined(matcher, ranked, walk.along_threads(store, ranked), weights, _turn_signals)


def with_links(
    store: Store,
    query: Query,
    matcher: Matcher,
    ranked: Sequence[Candidate],
    weights: Mapping[str, float],
) -> list[Candidate]:
    """The candidates and what the best of them link to.

    A link brings a note up behind the best hit, and never past it: in a well-linked vault the first
    place would otherwise go to a neighbour of the right note.
    """
    seeds = [candidate for candidate in ranked if candidate.memory.kind != "insight"]
    reached = walk.across_links(store, query, seeds)
    joined = _joined(matcher, ranked, reached, weights, partial(_link_signals, query))
    return [_held_behind(hit, ranked[0], weights) for hit in joined]


def _joined(
    matcher: Matcher,
    ranked: Sequence[Candidate],
    reached: Iterable[walk.Arrival],
    weights: Mapping[str, float],
    signals_of: Callable[[walk.Arrival, Candidate], dict[str, float]],
) -> list[Candidate]:
    arrivals: dict[str, list[walk.Arrival]] = {}
    for arrival in sorted(reached, key=lambda arrival: -arrival.mass):
        arrivals.setdefault(arrival.end, []).append(arrival)

    def with_signals(hit: Candidate) -> Candidate:
        signals, path, strongest = dict(hit.signals), hit.path, _WORTH_A_PATH
        for arrival in arrivals[hit.id]:
            found = signals_of(arrival, hit)
            for name, value in found.items():
                so_far = signals.get(name, 0.0)
                signals[name] = so_far + value if name == "nearby" else max(so_far, value)
            if (gain := sum(weights[name] * value for name, value in found.items())) > strongest:
                strongest, path = gain, arrival.path
        return replace(hit, signals=signals, path=path)

    extended = matcher.extended(ranked, list(arrivals)[:_MOST_REACHED])
    return [with_signals(hit) if hit.id in arrivals else hit for hit in extended]


def _held_behind(hit: Candidate, best: Candidate, weights: Mapping[str, float]) -> Candidate:
    gain = sum(weights[name] * hit.signal(name) for name in _LINK_SIGNALS)
    if hit.id == best.id or gain <= 0:
        return hit
    lead = best.score - sum(weights[name] * value for name, value in hit.signals.items()) + gain
    # Near the best hit the gain tapers off, which keeps the order of those that come close.
    room = max(lead, 0.0)
    excess = max(gain - _UNTAPERED * room, 0.0)
    rest = (1 - _UNTAPERED) * room
    share = (gain - excess + (rest * excess / (rest + excess) if excess else 0.0)) / gain
    tapered = {name: hit.signals[name] * share for name in _LINK_SIGNALS if name in hit.signals}
    return replace(hit, signals={**hit.signals, **tapered})


def _turn_signals(arrival: walk.Arrival, _: Candidate) -> dict[str, float]:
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
