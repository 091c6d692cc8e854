"""Vectors, through sqlite-vec. Each embedding model has a space, and spaces never mix.

A vector is kept as int8. Once a space is large, an index of signs proposes candidates, and the
int8 vectors rescore them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from brain_cli.geometry import unit
from brain_cli.model import batches
from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.filters import Reach

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from brain_cli.store.signs import SignIndex

    Vector = NDArray[np.float32]

INDEXED_FROM = 4_096
# So deep that the index keeps 0.99 of the exact top ten in `tests.benchmarks.scale`.
_RESCORED_FOR_EACH, _SIZE_FOR_EACH_RESCORED = 5, 1_500
_RECENTRE_AT_GROWTH = 4
_COSINE = "1 - vec_distance_cosine(vec_int8(v.vector), vec_int8(?))"


class Space(NamedTuple):
    id: int
    model: str
    fingerprint: str
    active: bool
    size: int
    centre: bytes | None
    centred_size: int


def pack(vector: Vector) -> bytes:
    """Cosines ignore scale, so each vector can use the whole range."""
    import numpy as np

    largest = float(np.abs(vector).max())
    if not 0 < largest < np.inf:
        # A zero vector has no cosine, and sqlite-vec would rank it first.
        vector, largest = np.ones(len(vector), dtype=np.float32), 1.0
    return bytes(np.rint(vector * (127 / largest)).astype(np.int8).tobytes())


def unpack(blobs: Sequence[bytes]) -> Vector:
    import numpy as np

    return unit(np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1))


def unit_mean(vectors: Sequence[Vector]) -> Vector:
    import numpy as np

    return unit(np.mean(vectors, axis=0, dtype=np.float32))


class Vectors:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def spaces(self) -> list[Space]:
        return [Space(*row) for row in self._db.rows("SELECT * FROM spaces ORDER BY active DESC")]

    def _space(self, id_: int) -> Space | None:
        return next((space for space in self.spaces() if space.id == id_), None)

    def open_space(self, model: str, fingerprint: str) -> Space:
        """The first space is active at once; a later one, when it is complete."""
        self._db.execute(
            "INSERT INTO spaces SELECT NULL, ?1, ?2, NOT EXISTS (SELECT 1 FROM spaces), 0, NULL, 0 "
            "WHERE NOT EXISTS (SELECT 1 FROM spaces WHERE fingerprint = ?2)",
            [model, fingerprint],
        )
        return next(space for space in self.spaces() if space.fingerprint == fingerprint)

    def keep_only(self, keep: int, model: str) -> None:
        for space in self.spaces():
            if space.id != keep:
                for table in ("vectors", "signs", "question_vectors"):
                    self._db.execute(f"DELETE FROM {table} WHERE space = ?", [space.id])
                self._db.execute("DELETE FROM spaces WHERE id = ?", [space.id])
        self._db.execute("UPDATE spaces SET active = 1, model = ?", [model])

    def put(self, space_id: int, vectors: Mapping[int, Vector]) -> None:
        """A passage may have gone, or gained a vector, while this one was being made."""
        if not (space := self._space(space_id)):
            return
        wanted = self.lacking(space_id, among=vectors)
        self._db.execute_many(
            "INSERT INTO vectors VALUES (?, ?, ?)",
            [(space_id, passage, pack(vectors[passage])) for passage in wanted],
        )
        self._db.execute("UPDATE spaces SET size = size + ? WHERE id = ?", [len(wanted), space_id])
        if space.size + len(wanted) >= max(INDEXED_FROM, space.centred_size * _RECENTRE_AT_GROWTH):
            self.build_index(space_id)
        elif index := self.index(space):
            index.put({passage: vectors[passage] for passage in wanted})

    def index(self, space: Space) -> SignIndex | None:
        """None while the space is small."""
        if not space.centre:
            return None
        from brain_cli.store.signs import SignIndex

        return SignIndex(self._db, space.id, space.centre)

    def passages(self, space: int) -> list[int]:
        return self._db.column("SELECT passage FROM vectors WHERE space = ?", [space])

    def build_index(self, space: int) -> None:
        from brain_cli.store.signs import SignIndex

        passages = self.passages(space)
        sample = self.get(space, passages[:: len(passages) // INDEXED_FROM or 1])
        centre = unit_mean(list(sample.values())).tobytes() if sample else None
        self._db.execute("DELETE FROM signs WHERE space = ?", [space])
        if centre:
            index = SignIndex(self._db, space, centre)
            for batch in batches(passages, INDEXED_FROM):
                index.put(self.get(space, batch))
        self._db.execute(
            "UPDATE spaces SET centre = ?, centred_size = ? WHERE id = ?",
            [centre, len(passages), space],
        )

    def drop(self, passages: Sequence[int]) -> None:
        for space in self.spaces():
            gone = self._db.rows(
                f"DELETE FROM vectors WHERE space = ? AND passage IN {EACH} RETURNING passage",
                [space.id, each(passages)],
            )
            self._db.execute(
                "UPDATE spaces SET size = size - ? WHERE id = ?", [len(gone), space.id]
            )
            if gone and (index := self.index(space)):
                index.drop(passage for (passage,) in gone)

    def lacking(self, space: int, among: Iterable[int] | None = None) -> list[int]:
        """Passages with no vector in this space."""
        chosen = "" if among is None else f"AND id IN {EACH}"
        return self._db.column(
            "SELECT id FROM passages p WHERE NOT EXISTS "
            f"(SELECT 1 FROM vectors WHERE space = ? AND passage = p.id) {chosen} ORDER BY id",
            [space] if among is None else [space, each(among)],
        )

    def get(self, space: int, passages: Iterable[int]) -> dict[int, Vector]:
        rows = self._db.rows(
            f"SELECT passage, vector FROM vectors WHERE space = ? AND passage IN {EACH}",
            [space, each(passages)],
        )
        if not rows:
            return {}
        ids, blobs = zip(*rows, strict=True)
        return dict(zip(ids, unpack(blobs), strict=True))

    def cosines(self, space: int, vector: Vector, passages: Iterable[int]) -> dict[int, float]:
        sql = f"SELECT passage, {_COSINE} FROM vectors v WHERE space = ? AND passage IN {EACH}"
        return dict(self._db.rows(sql, [pack(vector), space, each(passages)]))

    def matrix(self, space: int) -> tuple[list[int], NDArray[np.int8]]:
        """Every passage's id and its stored vector, for work in bulk."""
        import numpy as np

        ids, data = [], bytearray()
        sql = "SELECT passage, vector FROM vectors WHERE space = ?"
        for passage, blob in self._db.stream(sql, [space]):
            ids.append(passage)
            data += blob
        return ids, np.frombuffer(data, np.int8).reshape(len(ids), -1)

    def likely(self, space: Space, vector: Vector, limit: int) -> list[int]:
        """Passages among which the nearest `limit` should be, whatever the filters."""
        sql, parameters = "SELECT passage FROM vectors v WHERE space = ?", list[object]([space.id])
        if index := self.index(space):
            rescored = max(limit * _RESCORED_FOR_EACH, space.size // _SIZE_FOR_EACH_RESCORED)
            sql += f" AND passage IN {EACH}"
            parameters.append(each(index.nearest(vector, rescored)))
        return self._db.column(
            f"{sql} ORDER BY {_COSINE} DESC LIMIT ?", [*parameters, pack(vector), limit * 2]
        )

    def nearest(
        self,
        space: Space,
        vector: Vector,
        within: Reach,
        limit: int,
        likely: list[int] | None = None,
    ) -> dict[int, float]:
        """Cosine by passage, best first. Filters apply before the limit."""
        likely = likely or self.likely(space, vector, limit)
        sql, parameters = within.condition()
        score = f"SELECT p.id, {_COSINE} AS cosine FROM"
        vectors = "CROSS JOIN vectors v ON v.space = ? AND v.passage = p.id"
        best = "ORDER BY cosine DESC LIMIT ?"
        found = self._db.rows(
            f"{score} passages p {within.join()} {vectors} WHERE {sql} AND p.id IN {EACH} {best}",
            [pack(vector), space.id, *parameters, each(likely), limit],
        )
        if len(found) < limit and len(likely) < space.size:
            # The filters turned most of those away, so start from what they allow.
            found = self._db.rows(
                f"{score} nodes n CROSS JOIN passages p ON p.{within.counts_for} = n.id "
                f"{vectors} WHERE {sql} {best}",
                [pack(vector), space.id, *parameters, limit],
            )
        return dict(found)
