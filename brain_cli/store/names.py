"""The names by which notes find one another, whichever arrives first."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from brain_cli.store.connection import EACH, Connection, each

Role = Literal["title", "entity", "file", "wanted", "speaker"]
"""`file` is what a link may call a note, and `wanted` is the target of one of its own links."""


class Names:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, node: str, scope: str, role: Role, names: Iterable[str]) -> None:
        self._db.execute_many(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)",
            [(name, scope, role, node) for name in names],
        )

    def drop(self, node: str) -> None:
        self._db.execute("DELETE FROM names WHERE node = ?", [node])

    def known(self, names: Iterable[str], scope: str) -> list[str]:
        return self._db.column(
            "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM names "
            "WHERE name = value AND scope = ? AND role IN ('title', 'entity'))",
            [each(names), scope],
        )

    def speakers(self, names: Iterable[str]) -> set[str]:
        return set(
            self._db.column(
                "SELECT value FROM json_each(?) WHERE EXISTS "
                "(SELECT 1 FROM names WHERE name = value AND role = 'speaker')",
                [each(names)],
            )
        )

    def bearers(self, name: str, scope: str, role: Role, limit: int = -1) -> list[str]:
        return self._db.column(
            "SELECT node FROM names WHERE name = ? AND scope = ? AND role = ? LIMIT ?",
            [name, scope, role, limit],
        )

    def wanting(self, names: Iterable[str], scope: str) -> list[str]:
        return self._db.column(
            f"SELECT DISTINCT node FROM names WHERE name IN {EACH} AND scope = ? "
            "AND role = 'wanted'",
            [each(names), scope],
        )

    def wanted_by(self, node: str) -> list[str]:
        return self._db.column("SELECT name FROM names WHERE node = ? AND role = 'wanted'", [node])
