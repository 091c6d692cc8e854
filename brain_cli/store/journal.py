"""Operations, and the row changes that belong to each, so that they can be taken back."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from brain_cli.model import Caller, Operation
from brain_cli.store.connection import EACH, Connection, Row, each
from brain_cli.store.decisions import Decisions

KEYS = {
    "nodes": ("id",),
    "edges": ("src", "type", "dst"),
    "revisions": ("id",),
    "other_ids": ("id",),
    "versions": ("node", "until"),
    "episodes": ("id",),
    "judgements": ("episode", "node"),
    "sources": ("name",),
    "files": ("source", "ref"),
    "state": ("key",),
    "pending": ("task", "node"),
}
_OPERATION = "SELECT id, kind, at, channel, terminal, undone_by, report FROM operations"


class Change(NamedTuple):
    action: str
    table: str
    key: list[Any]
    before: dict[str, Any]
    after: dict[str, Any]


def _operation(row: Row) -> Operation:
    id_, kind, at, channel, terminal, undone_by, report = row
    return Operation(
        id_, kind, at, Caller(channel, terminal), undone_by, json.loads(report or "{}")
    )


def _where(table: str) -> str:
    return " AND ".join(f"{column} = ?" for column in KEYS[table])


class Journal:
    """Writes rows of the tables in KEYS. Table and column names never come from outside."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.decisions = Decisions(db)
        self.current: Operation | None = None

    def open(self, operation: Operation) -> None:
        caller = operation.caller
        self._db.execute(
            "INSERT OR IGNORE INTO operations VALUES (?, ?, ?, ?, ?, NULL, NULL)",
            [operation.id, operation.kind, operation.at, caller.channel, caller.terminal],
        )

    def row(self, table: str, key: Sequence[Any]) -> dict[str, Any] | None:
        found = self._db.records(f"SELECT * FROM {table} WHERE {_where(table)}", key)
        return found[0] if found else None

    def insert(self, table: str, row: Mapping[str, Any]) -> None:
        marks = ", ".join("?" * len(row))
        self._db.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values())
        )
        # The digest lets undo notice a later edit without a second copy of the text.
        after = {"digest": row["digest"]} if table == "nodes" else None
        self._record("insert", table, [row[column] for column in KEYS[table]], None, after)

    def update(self, table: str, key: Sequence[Any], values: Mapping[str, Any]) -> bool:
        """Returns whether anything differed."""
        row = self.row(table, key)
        after = {name: value for name, value in values.items() if row and row[name] != value}
        if not row or not after:
            return False
        assignments = ", ".join(f"{column} = ?" for column in after)
        self._db.execute(
            f"UPDATE {table} SET {assignments} WHERE {_where(table)}", [*after.values(), *key]
        )
        self._record("update", table, key, {name: row[name] for name in after}, after)
        return True

    def put(self, table: str, row: Mapping[str, Any]) -> bool:
        key = [row[column] for column in KEYS[table]]
        if self._db.value(f"SELECT 1 FROM {table} WHERE {_where(table)}", key):
            return self.update(table, key, row)
        self.insert(table, row)
        return True

    def delete(self, table: str, key: Sequence[Any]) -> None:
        self.delete_where(table, _where(table), key)

    def delete_where(self, table: str, condition: str, parameters: Sequence[Any]) -> None:
        for row in self._db.records(
            f"DELETE FROM {table} WHERE {condition} RETURNING *", parameters
        ):
            self._record("delete", table, [row[column] for column in KEYS[table]], row, None)

    def _record(
        self,
        action: str,
        table: str,
        key: Sequence[Any],
        before: Mapping[str, Any] | None,
        after: Mapping[str, Any] | None,
    ) -> None:
        if self.current:
            self.decisions.note_change(self.current, table, key[0], action, before, after)
            old, new = (v and json.dumps(v, ensure_ascii=False) for v in (before, after))
            self._db.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                [self.current.id, action, table, json.dumps(list(key)), key[0], old, new],
            )

    def changes(self, operation: str) -> list[Change]:
        rows = self._db.rows(
            "SELECT action, entity, key, before, after FROM changes WHERE operation = ? "
            "ORDER BY id",
            [operation],
        )
        return [
            Change(action, table, json.loads(key), json.loads(old or "{}"), json.loads(new or "{}"))
            for action, table, key, old, new in rows
        ]

    def inserted(self, operations: Sequence[str], table: str) -> list[str]:
        return self._db.column(
            f"SELECT subject FROM changes WHERE operation IN {EACH} AND entity = ? "
            "AND action = 'insert' ORDER BY id",
            [each(operations), table],
        )

    def subjects(self, operation: str) -> tuple[int, str | None]:
        """How many memories an operation touched, and the first of them."""
        count, first, _ = self._db.rows(
            "SELECT count(DISTINCT subject), subject, min(id) FROM changes "
            "WHERE operation = ? AND entity IN ('nodes', 'episodes')",
            [operation],
        )[0]
        if count:
            return count, first
        revised = self._db.column(
            "SELECT DISTINCT coalesce(target, after ->> 'target', before ->> 'target') AS revised "
            "FROM changes c LEFT JOIN revisions r ON r.id = c.subject "
            "WHERE operation = ? AND entity = 'revisions' AND revised IS NOT NULL",
            [operation],
        )
        return len(revised), next(iter(revised), None)

    def matching(self, prefix: str) -> list[Operation]:
        rows = self._db.rows(f"{_OPERATION} WHERE id >= ?1 AND id < ?1 || '~' LIMIT 5", [prefix])
        return [_operation(row) for row in rows]

    def recent(self, limit: int, kinds: Sequence[str]) -> list[Operation]:
        sql = f"{_OPERATION} WHERE kind IN {EACH} ORDER BY rowid DESC LIMIT ?"
        return [_operation(row) for row in self._db.rows(sql, [each(kinds), limit])]

    def last_by_user(self, kinds: Sequence[str], terminal: str | None) -> Operation | None:
        """This terminal's last one, or else the user's last anywhere."""
        rows = self._db.rows(
            f"{_OPERATION} WHERE channel = 'user' AND undone_by IS NULL AND kind IN {EACH} "
            "ORDER BY coalesce(terminal = ?, 0) DESC, rowid DESC LIMIT 1",
            [each(kinds), terminal],
        )
        return _operation(rows[0]) if rows else None

    def mark_undone(self, operation: str, by: str) -> None:
        """Undoing an undo puts back what it had undone."""
        self._db.execute("UPDATE operations SET undone_by = NULL WHERE undone_by = ?", [operation])
        self._db.execute("UPDATE operations SET undone_by = ? WHERE id = ?", [by, operation])

    def attach_report(self, operation: str, report: Mapping[str, Any]) -> None:
        self._db.execute(
            "UPDATE operations SET report = ? WHERE id = ?", [json.dumps(report), operation]
        )

    def has_changes(self, operation: str) -> bool:
        return bool(
            self._db.value("SELECT 1 FROM changes WHERE operation = ? LIMIT 1", [operation])
        )

    def reaches_before(self, moment: float) -> bool:
        sql = (
            "SELECT 1 FROM operations o WHERE at < ? "
            "AND (report IS NULL OR EXISTS (SELECT 1 FROM changes WHERE operation = o.id)) LIMIT 1"
        )
        return bool(self._db.value(sql, [moment]))

    def drop_before(self, moment: float) -> None:
        """Sleep's reports stay, for the trend of its check."""
        self._db.execute(
            "DELETE FROM changes WHERE operation IN (SELECT id FROM operations WHERE at < ?)",
            [moment],
        )
        self._db.execute("DELETE FROM operations WHERE at < ? AND report IS NULL", [moment])
