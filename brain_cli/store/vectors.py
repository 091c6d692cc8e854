"""Vectors, through sqlite-vec. Each embedding model has a space, and spaces never mix.

A vector is kept as int8. Once a space is large, a vec0 table of one bit a dimension finds
candidates, and the int8 vectors rescore them.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.filters import Reach

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

INDEXED_FROM = 4_096
EXACT_UP_TO = 16_384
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

    matrix = np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), -1).astype(np.float32)
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True), dtype=np.float32)


def _signs(vector: Vector, centre: bytes) -> bytes:
    """Uncentred, most of a model's vectors would have the same signs."""
    import numpy as np

    return bytes(np.packbits(vector > np.frombuffer(centre, np.float32)).tobytes())


def _query_signs(vector: Vector, centre: bytes) -> bytes:
    """A question lies further from the centre than passages do, so the centre is scaled to it."""
    import numpy as np

    mean = np.frombuffer(centre, np.float32)
    scale = float(np.dot(vector, mean)) / max(float(np.dot(mean, mean)), 1e-9)
    return _signs(vector, (mean * scale).tobytes())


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
                self._db.execute(f"DROP TABLE IF EXISTS signs_{space.id}")
                for table in ("vectors", "question_vectors"):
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
        elif space.centre:
            self._put_signs(space_id, ((p, vectors[p]) for p in wanted), space.centre)

    def _put_signs(self, space: int, vectors: Iterable[tuple[int, Vector]], centre: bytes) -> None:
        self._db.execute_many(
            f"INSERT INTO signs_{space} (rowid, signs) VALUES (?, vec_bit(?))",
            [(passage, _signs(vector, centre)) for passage, vector in vectors],
        )

    def build_index(self, space: int) -> None:
        passages = self._db.column("SELECT passage FROM vectors WHERE space = ?", [space])
        blocks = [passages[i : i + INDEXED_FROM] for i in range(0, len(passages), INDEXED_FROM)]
        total = sum(vector for block in blocks for vector in self.get(space, block).values())
        centre = (total / len(passages)).tobytes()  # type: ignore[union-attr]
        bits = -(-len(centre) // 32) * 8
        self._db.execute(f"DROP TABLE IF EXISTS signs_{space}")
        self._db.execute(f"CREATE VIRTUAL TABLE signs_{space} USING vec0(signs bit[{bits}])")
        for block in blocks:
            self._put_signs(space, self.get(space, block).items(), centre)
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
            if space.centre:
                self._db.execute_many(f"DELETE FROM signs_{space.id} WHERE rowid = ?", gone)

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

    def likely(self, space: Space, vector: Vector, limit: int, *, rough: bool) -> list[int]:
        """Passages among which the nearest `limit` should be, whatever the filters."""
        if not space.centre or not (rough or space.size > EXACT_UP_TO):
            sql = f"SELECT passage FROM vectors v WHERE space = ? ORDER BY {_COSINE} DESC LIMIT ?"
            return self._db.column(sql, [space.id, pack(vector), limit * 2])
        return self._db.column(
            f"SELECT rowid FROM signs_{space.id} WHERE signs MATCH vec_bit(?) AND k = ?",
            [_query_signs(vector, space.centre), min(limit * 3, 4_096)],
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
        likely = likely or self.likely(space, vector, limit, rough=False)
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
