"""Where everything goes on the page: round islands that do not touch, related ones close by.

A point is a complex number. Forces say where each thing would like to be, and it then takes the
nearest free spot, so nothing overlaps however tangled the graph is.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import igraph
import numpy as np
from numpy.typing import NDArray

from brain_cli.export.clusters import Cluster, find_clusters
from brain_cli.model import Edge, Snapshot

_Points = NDArray[np.complex128]

_SPOT_SPACING = 6.0
_SPOTS_PER_MEMORY = 1.8
_SHORE = 6.5
_ISLAND_SPOTS = 30_000
_SCREEN_SHAPE = 1.7
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# These edges tie together things that have little to do with each other.
_WEAK_PULL = {"next": 0.3, "mentions": 0.3, "derived_from": 0.2}


@dataclass(frozen=True, slots=True)
class Island:
    title: str
    centre: complex
    radius: float
    places: dict[int, complex]
    """Where each member is, by its position in the snapshot's memories."""


def lay_out(snapshot: Snapshot) -> list[Island]:
    """The same snapshot always gives the same picture."""
    if not snapshot.memories:
        return []
    graph = _graph(snapshot)
    with _seeded():
        clusters = find_clusters(snapshot, graph)
        offsets = [_arrange(graph.induced_subgraph(cluster.members)) for cluster in clusters]
        radii = [float(np.abs(points).max()) + _SHORE for points in offsets]
        centres = _pack(_by_forces(_between(clusters, graph)), radii)
    return [
        Island(
            cluster.title,
            centre,
            radius,
            dict(zip(cluster.members, (centre + points).tolist(), strict=True)),
        )
        for cluster, points, radius, centre in zip(clusters, offsets, radii, centres, strict=True)
    ]


@contextmanager
def _seeded() -> Iterator[None]:
    igraph.set_random_number_generator(random.Random(0))
    try:
        yield
    finally:
        igraph.set_random_number_generator(random)


def _graph(snapshot: Snapshot) -> igraph.Graph:
    index = {memory.id: vertex for vertex, memory in enumerate(snapshot.memories)}
    graph = igraph.Graph(
        len(index), [(index[edge.src], index[edge.dst]) for edge in snapshot.edges]
    )
    graph.es["weight"] = [_pull(edge) for edge in snapshot.edges]
    graph.vs["insight"] = [memory.kind == "insight" for memory in snapshot.memories]
    return graph


def _pull(edge: Edge) -> float:
    # The force layout refuses a weight that is not positive.
    return max(0.01, edge.weight) * _WEAK_PULL.get(edge.type, 1.0)


def _between(clusters: Sequence[Cluster], graph: igraph.Graph) -> igraph.Graph:
    """A vertex for each cluster, joined by how densely their members are."""
    home = {vertex: number for number, each in enumerate(clusters) for vertex in each.members}
    coarse = graph.copy()
    coarse.contract_vertices([home[vertex] for vertex in range(graph.vcount())])
    coarse.simplify(combine_edges="sum")
    sizes = [len(cluster.members) for cluster in clusters]
    coarse.es["weight"] = [
        edge["weight"] / math.sqrt(sizes[edge.source] * sizes[edge.target]) for edge in coarse.es
    ]
    return coarse


def _by_forces(graph: igraph.Graph) -> _Points:
    """Each vertex's wish, spread evenly over the unit disc so that outliers squash nothing."""
    weights = "weight" if graph.ecount() else None
    layout = graph.layout_fruchterman_reingold(weights=weights, niter=150)
    points = np.array([complex(x, y) for x, y in layout.coords])
    points -= points.mean()
    distances, turns = np.sqrt(_quantiles(np.abs(points))), _quantiles(np.angle(points))
    return np.asarray(distances * np.exp(2j * math.pi * turns))


def _quantiles(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((values.argsort().argsort() + 0.5) / len(values))


def _sunflower(count: int) -> _Points:
    """Evenly spread spots in a disc of radius about sqrt(count), from the middle outwards."""
    steps = np.arange(count)
    return np.asarray(np.sqrt(steps + 0.7 * (steps > 0)) * np.exp(1j * _GOLDEN_ANGLE * steps))


def _arrange(graph: igraph.Graph) -> _Points:
    """The members of one island about its centre, which an insight takes."""
    spots = _sunflower(math.ceil(graph.vcount() * _SPOTS_PER_MEMORY) + 4) * _SPOT_SPACING
    wishes = _by_forces(graph) * abs(spots[-1])
    insights = np.array(graph.vs["insight"])
    wishes[insights] = 0
    places: _Points = np.zeros(len(wishes), complex)
    for vertex in np.lexsort((-np.array(graph.degree()), ~insights)):
        nearest = np.abs(spots - wishes[vertex]).argmin()
        places[vertex] = spots[nearest]
        spots[nearest] = np.inf
    return places


def _pack(wishes: _Points, radii: Sequence[float]) -> list[complex]:
    """A centre for each island, with a channel between any two that has room for a title."""
    margin = min(0.05 * math.hypot(*radii), 0.6 * sum(radii) / len(radii))
    padded = [radius + margin for radius in radii]
    extent = math.hypot(*padded)
    spots = _widened(_sunflower(_ISLAND_SPOTS) * (3 * extent / math.sqrt(_ISLAND_SPOTS)))
    # Wishing for less room than there is draws the islands together.
    wishes = _widened(wishes * extent * 0.5)
    crowding = np.abs(spots.real / _SCREEN_SHAPE + 1j * spots.imag) ** 2
    clearance = np.full(len(spots), np.inf)
    centres = [0j] * len(radii)
    for island in np.argsort(padded, kind="stable")[::-1]:
        cost = np.abs(spots - wishes[island]) ** 2 + 1.5 * crowding
        spot = spots[np.where(clearance >= padded[island], cost, np.inf).argmin()]
        clearance = np.minimum(clearance, np.abs(spots - spot) - padded[island])
        centres[island] = complex(spot)
    return centres


def _widened(points: _Points) -> _Points:
    return np.asarray(points.real * _SCREEN_SHAPE + 1j * points.imag)
