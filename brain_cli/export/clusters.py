"""Put every memory in a cluster, to be drawn as one island of the page."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import igraph

from brain_cli.export.names import label
from brain_cli.model import Memory, Snapshot

_SMALLEST_FOUND_CLUSTER = 3


@dataclass(frozen=True, slots=True)
class Cluster:
    title: str
    members: Sequence[int]
    """Positions in the snapshot's memories, which are also the graph's vertices."""


def find_clusters(snapshot: Snapshot, graph: igraph.Graph) -> list[Cluster]:
    """The snapshot's communities, then groups among what they do not reach. Largest first."""
    homes = {
        vertex: snapshot.communities[memory.id]
        for vertex, memory in enumerate(snapshot.memories)
        if memory.id in snapshot.communities
    }
    _settle_with_neighbours(homes, graph)
    # A name that is shared evenly between communities still belongs beside one of them.
    for vertex, memory in enumerate(snapshot.memories):
        if memory.kind == "entity" and vertex not in homes:
            near = Counter(homes[other] for other in graph.neighbors(vertex) if other in homes)
            homes.update((vertex, community) for community, _ in near.most_common(1))
    communities: dict[int, list[int]] = defaultdict(list)
    for vertex, community in sorted(homes.items()):
        communities[community].append(vertex)
    clusters = [
        Cluster(
            snapshot.community_titles.get(community) or _title(members, snapshot, graph), members
        )
        for community, members in communities.items()
    ]
    strays = [vertex for vertex in range(graph.vcount()) if vertex not in homes]
    groups, loners = _group(strays, graph)
    clusters += [Cluster(_title(members, snapshot, graph), members) for members in groups]
    clusters.sort(key=lambda cluster: -len(cluster.members))
    if loners:
        clusters.append(Cluster("Everything else" if clusters else "Memories", loners))
    return clusters


def _settle_with_neighbours(homes: dict[int, int], graph: igraph.Graph) -> None:
    """Spread outwards from the communities; a newcomer joins one that has most of its ties."""
    edges, weights = graph.get_edgelist(), graph.es["weight"]
    arrivals, strengths = dict(homes), graph.strength(weights="weight")
    ties: dict[tuple[int, int], float] = defaultdict(float)
    while arrivals:
        joining = {}
        for vertex, community in arrivals.items():
            for edge in graph.incident(vertex):
                neighbour = sum(edges[edge]) - vertex
                if neighbour not in homes:
                    ties[neighbour, community] += weights[edge]
                    if 2 * ties[neighbour, community] > strengths[neighbour]:
                        joining[neighbour] = community
        homes.update(arrivals := joining)


def _group(strays: Sequence[int], graph: igraph.Graph) -> tuple[list[list[int]], list[int]]:
    """Groups and loners. Before the first sleep, this is all the structure there is."""
    groups: list[list[int]] = []
    loners: list[int] = []
    for found in graph.induced_subgraph(strays).community_leiden("modularity", weights="weight"):
        members = [strays[vertex] for vertex in found]
        if len(members) >= _SMALLEST_FOUND_CLUSTER:
            groups.append(members)
        else:
            loners += members
    return groups, sorted(loners)


def _title(members: Sequence[int], snapshot: Snapshot, graph: igraph.Graph) -> str:
    """A tag that sets the members apart, else the name of the best connected one."""
    hub = snapshot.memories[max(members, key=graph.degree)]
    return _own_tag([snapshot.memories[vertex] for vertex in members], snapshot) or label(hub)


def _own_tag(members: Sequence[Memory], snapshot: Snapshot) -> str | None:
    counts = Counter(tag for memory in members for tag in memory.tags)
    for tag, count in counts.most_common(3):
        is_typical = 3 * count >= len(members)
        if is_typical and 2 * count > sum(tag in memory.tags for memory in snapshot.memories):
            return tag
    return None
