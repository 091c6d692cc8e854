"""Seeded Leiden communities over the edges between notes."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Sequence

from brain_cli.model import Edge, EdgeType

SMALLEST = 3
_SEED = 7
_WEIGHTS: dict[EdgeType, float] = {
    "similar": 1.0, "links": 0.7, "mentions": 0.15, "next": 0.3,
    "supports": 0.7, "causes": 0.7, "part_of": 1.0, "related": 0.4,
}  # fmt: skip
EDGE_TYPES = tuple(_WEIGHTS)


def pull(edge: Edge) -> float:
    return _WEIGHTS.get(edge.type, 0.0) * max(edge.weight, 0.0)


def find(ids: Sequence[str], edges: Iterable[Edge]) -> list[list[str]]:
    """The largest first, each with its best-connected members first."""
    import igraph

    number = {id_: index for index, id_ in enumerate(ids)}
    # Sorted, so that the random ids do not decide the order in which edges are seen.
    joined = sorted(
        (number[edge.src], number[edge.dst], pull(edge))
        for edge in edges
        if edge.src in number and edge.dst in number and pull(edge)
    )
    graph = igraph.Graph(len(ids), [(a, b) for a, b, _ in joined])
    weights = [weight for _, _, weight in joined]
    if not weights:
        return []
    igraph.set_random_number_generator(random.Random(_SEED))
    # Plain modularity merges the topics of a large store into a few broad ones.
    resolution = max(1.0, math.sqrt(len(ids)) / 12)
    membership = graph.community_leiden("modularity", weights, resolution=resolution).membership
    inner = [0.0] * len(ids)
    for a, b, weight in joined:
        if membership[a] == membership[b]:
            inner[a] += weight
            inner[b] += weight
    groups: dict[int, list[str]] = {}
    for index in sorted(range(len(ids)), key=lambda index: -inner[index]):
        groups.setdefault(membership[index], []).append(ids[index])
    return sorted((g for g in groups.values() if len(g) >= SMALLEST), key=len, reverse=True)
