"""`similar` edges: a few for each note, so they grow linearly."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.core.context import Context
from brain_cli.core.embedding import Embedding
from brain_cli.model import SAID_KINDS, Edge, Filters, Memory
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

NEIGHBOURS = 4
LINKED = Filters(kinds=SAID_KINDS)
_CANDIDATES = 12
_LEAST_LIKENESS = 0.3


def nearest(ctx: Context, embedding: Embedding, note: Memory) -> list[Edge]:
    store, space = ctx.store, embedding.space
    own = [passage.id for passage in store.keywords.passages_of([note.id])]
    if (
        note.origin == "derived"
        or not space
        or not (vectors := list(store.vectors.get(space.id, own).values()))
    ):
        return []
    import numpy as np

    centre = np.mean(vectors, axis=0)
    within = Reach(Filters(scopes=(note.scope,)))
    limit = _CANDIDATES + min(len(own), 100)
    cosines = store.vectors.nearest(
        space, centre / np.linalg.norm(centre), within, limit, rough=True
    )
    best: dict[str, float] = {}
    for passage in sorted(store.keywords.passages(cosines), key=lambda p: -cosines[p.id]):
        if passage.owner != note.id:
            best.setdefault(passage.owner, cosines[passage.id])
    others = store.nodes.many(best, Reach(LINKED))
    likeness = embedding.embedder.calibration.likeness
    return [
        Edge(note.id, "similar", other, round(min(likeness(cosine), 1.0), 3))
        for other, cosine in best.items()
        if other in others and others[other].origin != "derived"
        if likeness(cosine) >= _LEAST_LIKENESS
    ][:NEIGHBOURS]


def replace(store: Store, id_: str, edges: Sequence[Edge]) -> int:
    """Returns how many edges came or went. One that has proved useful stays."""
    alive = store.nodes.many([id_, *(edge.dst for edge in edges)])
    wanted = {
        edge.dst: edge
        for edge in edges
        if id_ in alive and edge.dst in alive and not store.edges.get(edge.dst, "similar", id_)
    }
    old = store.edges.leaving([id_], ["similar"])
    stale = [edge for edge in old if edge.dst not in wanted and edge.learned <= 0]
    store.edges.underive(stale)
    store.edges.derive(wanted.values())
    return len(stale) + len(wanted.keys() - {edge.dst for edge in old})
