"""`similar` edges: a few for each note, so they grow linearly."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.core.ingest.embedding import Embedding
from brain_cli.model import SAID_KINDS, Edge, Filters, Memory
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store
from brain_cli.store.vectors import unit_mean

NEIGHBOURS = 4
LINKED = Filters(kinds=SAID_KINDS)
_CANDIDATES = 12
_MANY = 1_000
_LEAST_LIKENESS = 0.3


class Neighbours:
    """Finds the nearest notes for each of about `expected` notes."""

    def __init__(self, store: Store, embedding: Embedding, expected: int) -> None:
        self._store = store
        self._space = embedding.space
        self._likeness = embedding.embedder.calibration.likeness
        self._cells = None
        if self._space and self._space.centre and expected >= _MANY:
            from brain_cli.core.ingest.cells import Cells

            self._cells = Cells(store.vectors, self._space.id)

    def of(self, note: Memory) -> list[Edge]:
        store, cosines = self._store, self._cosines(note)
        best: dict[str, float] = {}
        for passage in sorted(store.keywords.passages(cosines), key=lambda p: -cosines[p.id]):
            if passage.owner != note.id:
                best.setdefault(passage.owner, self._likeness(cosines[passage.id]))
        others = store.nodes.many(best, Reach(LINKED))
        return [
            Edge(note.id, "similar", other, round(min(likeness, 1.0), 3))
            for other, likeness in best.items()
            if other in others and others[other].origin != "derived"
            if likeness >= _LEAST_LIKENESS
        ][:NEIGHBOURS]

    def _cosines(self, note: Memory) -> dict[int, float]:
        vectors, space = self._store.vectors, self._space
        if note.origin == "derived" or not space:
            return {}
        own = vectors.get(space.id, self._store.keywords.passage_ids([note.id]).get(note.id, []))
        if not own:
            return {}
        centre = unit_mean(list(own.values()))
        limit = _CANDIDATES + min(len(own), 100)
        likely = self._cells.likely(centre, limit * 3) if self._cells else None
        return vectors.nearest(space, centre, Reach(Filters(scopes=(note.scope,))), limit, likely)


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
