"""Work that is still to be done for a memory, and why it could not be done yet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.journal import Journal

Task = Literal["index", "cluster", "understand", "read"]
"""Embed and link it; place it in a community; show it to the language model; and to the reader."""


class Pending:
    def __init__(self, db: Connection, journal: Journal) -> None:
        self._db = db
        self._journal = journal

    def add(self, node: str, tasks: Iterable[Task]) -> None:
        self._db.execute_many(
            "REPLACE INTO pending VALUES (?, ?, 0, NULL)", [(task, node) for task in tasks]
        )

    def finish(self, task: Task, nodes: Iterable[str]) -> None:
        """Journalled, so that work which is undone is to be done again."""
        self._journal.delete_where("pending", f"task = ? AND node IN {EACH}", [task, each(nodes)])

    def drop(self, node: str) -> None:
        sql = f"DELETE FROM pending WHERE task IN {EACH} AND node = ?"
        self._db.execute(sql, [each(get_args(Task)), node])

    def put_off(self, task: Task, nodes: Iterable[str], reason: str, *, blame: bool) -> None:
        """It goes to the back of the queue, and only a memory that is to blame loses a try."""
        self._db.execute(
            "REPLACE INTO pending SELECT task, node, attempts + ?, ? FROM pending "
            f"WHERE task = ? AND node IN {EACH}",
            [blame, reason, task, each(nodes)],
        )

    def has(self, task: Task, node: str) -> bool:
        sql = "SELECT 1 FROM pending WHERE task = ? AND node = ?"
        return bool(self._db.value(sql, [task, node]))

    def among(self, task: Task, nodes: Iterable[str]) -> list[str]:
        return self._db.column(
            "SELECT value FROM json_each(?) "
            "WHERE EXISTS (SELECT 1 FROM pending WHERE task = ? AND node = value)",
            [each(nodes), task],
        )

    def queue(self, task: Task, scopes: Sequence[str] = (), most_attempts: int = 99) -> list[str]:
        within = f"AND (SELECT scope FROM nodes WHERE id = node) IN {EACH}" if scopes else ""
        return self._db.column(
            f"SELECT node FROM pending WHERE task = ? AND attempts < ? {within} "
            "ORDER BY attempts, rowid",
            [task, most_attempts, *([each(scopes)] if scopes else [])],
        )

    def put_off_earlier(self, task: Task, limit: int = -1) -> list[str]:
        sql = "SELECT node FROM pending WHERE task = ? AND reason IS NOT NULL LIMIT ?"
        return self._db.column(sql, [task, limit])

    def newest(self, task: Task, scopes: Sequence[str], limit: int) -> list[str]:
        return self._db.column(
            "SELECT node FROM pending CROSS JOIN nodes n ON n.id = node WHERE task = ?1 "
            "AND (?2 = '[]' OR scope IN (SELECT value FROM json_each(?2))) "
            "ORDER BY at DESC, n.rowid DESC LIMIT ?3",
            [task, each(scopes), limit],
        )

    def count(self, tasks: Sequence[Task]) -> int:
        sql = f"SELECT count(DISTINCT node) FROM pending WHERE task IN {EACH}"
        return int(self._db.value(sql, [each(tasks)]))

    def reasons(self, tasks: Sequence[Task]) -> dict[str, int]:
        return dict(
            self._db.rows(
                f"SELECT reason, count(*) FROM pending WHERE task IN {EACH} "
                "AND reason IS NOT NULL GROUP BY reason ORDER BY 2 DESC LIMIT 5",
                [each(tasks)],
            )
        )
