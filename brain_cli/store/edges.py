"""The graph's stored edges. Those that show revisions come from the resolver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from brain_cli.model import Edge, EdgeType
from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.journal import Journal

_COLUMNS = ("src", "type", "dst", "weight", "reason", "learned")
# An edge's `span` is not stored: only the views of revisions have one.
_READ = "src, type, dst, weight, reason, NULL, learned"
_SELECT = f"SELECT {_READ} FROM edges"


class Edges:
    def __init__(self, db: Connection, journal: Journal) -> None:
        self._db = db
        self._journal = journal

    def _select(self, clause: str, parameters: Sequence[object] = ()) -> list[Edge]:
        return [Edge(*row) for row in self._db.rows(f"{_SELECT} {clause}", parameters)]

    def put(self, edge: Edge) -> None:
        row = {name: getattr(edge, name) for name in _COLUMNS}
        self._journal.put("edges", row)

    def remove(self, edge: Edge) -> None:
        self._journal.delete("edges", [edge.src, edge.type, edge.dst])

    def derive(self, edges: Iterable[Edge]) -> None:
        """Write edges that can be rebuilt: they need no journal, and keep what they learned."""
        self._db.execute_many(
            "INSERT INTO edges VALUES (?, ?, ?, ?, ?, 0, NULL) "
            "ON CONFLICT DO UPDATE SET weight = excluded.weight, reason = excluded.reason",
            [(e.src, e.type, e.dst, e.weight, e.reason) for e in edges],
        )

    def underive(self, edges: Iterable[Edge]) -> None:
        self._db.execute_many(
            "DELETE FROM edges WHERE src = ? AND type = ? AND dst = ?",
            [(e.src, e.type, e.dst) for e in edges],
        )

    def get(self, src: str, type_: EdgeType, dst: str) -> Edge | None:
        found = self._select("WHERE src = ? AND type = ? AND dst = ?", [src, type_, dst])
        return found[0] if found else None

    def leaving(self, ids: Iterable[str], types: Sequence[EdgeType]) -> list[Edge]:
        return self._select(f"WHERE src IN {EACH} AND type IN {EACH}", [each(ids), each(types)])

    def entering(self, ids: Iterable[str], types: Sequence[EdgeType]) -> list[Edge]:
        return self._select(f"WHERE dst IN {EACH} AND type IN {EACH}", [each(ids), each(types)])

    def around(self, id_: str, types: Sequence[EdgeType], most: int = -1) -> list[Edge]:
        """At most `most` of each type in each direction, so a hub costs no more than a leaf."""
        return [
            edge
            for end in ("src", "dst")
            for type_ in types
            for edge in self._select(f"WHERE {end} = ? AND type = ? LIMIT ?", [id_, type_, most])
        ]

    def of_types(self, types: Sequence[EdgeType]) -> Iterator[Edge]:
        rows = self._db.stream(f"{_SELECT} WHERE type IN {EACH}", [each(types)])
        return (Edge(*row) for row in rows)

    def count_by_type(self, scopes: Sequence[str] = ()) -> dict[str, int]:
        within = f"WHERE src IN (SELECT id FROM nodes WHERE scope IN {EACH})" if scopes else ""
        sql = f"SELECT type, count(*) FROM edges {within} GROUP BY type ORDER BY 2 DESC"
        return dict(self._db.rows(sql, [each(scopes)] if scopes else []))

    def learned(self) -> list[tuple[Edge, float]]:
        """Each edge that feedback has moved, and when that was last brought up to date."""
        rows = self._db.rows(f"SELECT {_READ}, learned_at FROM edges WHERE learned != 0")
        return [(Edge(*row[:-1]), row[-1] or 0.0) for row in rows]

    def learn(self, edge: Edge, learned: float, at: float | None) -> None:
        values = {"learned": learned, "learned_at": at if learned else None}
        self._journal.update("edges", [edge.src, edge.type, edge.dst], values)

    def unmentioned_entities(self) -> list[str]:
        return self._db.column(
            "SELECT id FROM nodes n WHERE kind = 'entity' AND NOT EXISTS "
            "(SELECT 1 FROM edges WHERE dst = n.id AND type = 'mentions')"
        )
