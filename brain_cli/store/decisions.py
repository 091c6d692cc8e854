"""When each changeable thing was last decided, so that the later decision wins a merge.

These rows are outside the journal, because an undo is itself a later decision.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from brain_cli.model import Operation
from brain_cli.store.connection import EACH, Connection, each

EXISTENCE = {"nodes": "status", "revisions": "state"}
"""For each table, the field whose time also says when a row was undone or put back."""
_FIELDS = {
    "nodes": ("text", "title", "status", "at"),
    "revisions": ("state",),
    "episodes": ("verdict",),
}


def tag_field(tag: str) -> str:
    return f"#{tag}"


class Decisions:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def of(self, subject: str) -> dict[str, float]:
        sql = "SELECT field, at FROM decisions WHERE subject = ? ORDER BY field"
        return dict(self._db.rows(sql, [subject]))

    def put(self, subject: str, times: Mapping[str, float]) -> None:
        rows = [(subject, field, at) for field, at in times.items()]
        self._db.execute_many("REPLACE INTO decisions VALUES (?, ?, ?)", rows)

    def drop(self, subjects: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM decisions WHERE subject IN {EACH}", [each(subjects)])

    def undone(self) -> list[tuple[str, str, float]]:
        """The subject, field and time of each memory or revision that was taken back."""
        return self._db.rows(
            "SELECT subject, field, at FROM decisions WHERE field IN ('status', 'state') "
            "AND subject NOT IN (SELECT id FROM nodes UNION ALL SELECT id FROM revisions)"
        )

    def note_change(
        self,
        operation: Operation,
        table: str,
        subject: str,
        action: str,
        before: Mapping[str, Any] | None,
        after: Mapping[str, Any] | None,
    ) -> None:
        fields = []
        if action == "update" and before and after:
            fields = [field for field in _FIELDS.get(table, ()) if field in after]
            if table == "nodes" and "tags" in after:
                old, new = (set(json.loads(row["tags"])) for row in (before, after))
                fields += map(tag_field, old ^ new)
        elif table in EXISTENCE and (operation.kind == "undo" or table == "revisions"):
            fields = [EXISTENCE[table]]
        if fields:
            self.put(subject, dict.fromkeys(fields, operation.at))
