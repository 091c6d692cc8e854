"""Where notes came from, the files last read there, and what must not come back from them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict

from brain_cli.model import Source
from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.journal import Journal


class Sources:
    def __init__(self, db: Connection, journal: Journal) -> None:
        self._db = db
        self._journal = journal

    def all(self) -> list[Source]:
        rows = self._db.records("SELECT * FROM sources ORDER BY name")
        return [Source(tags=tuple(json.loads(row.pop("tags"))), **row) for row in rows]

    def put(self, source: Source) -> None:
        row = asdict(source) | {"tags": json.dumps(source.tags)}
        del row["synced_at"]
        self._journal.put("sources", row)

    def mark_synced(self, name: str, at: float) -> None:
        self._db.execute("UPDATE sources SET synced_at = ? WHERE name = ?", [at, name])

    def remove(self, name: str) -> None:
        self._journal.delete_where("files", "source = ?", [name])
        self._journal.delete("sources", [name])

    def note_counts(self) -> dict[str, int]:
        return dict(
            self._db.rows(
                "SELECT source, count(*) FROM nodes WHERE source IS NOT NULL "
                "AND status != 'archived' GROUP BY source"
            )
        )

    def has_file(self, source: str, ref: str | None) -> bool:
        return bool(self._journal.row("files", [source, ref]))

    def files(self, source: str) -> dict[str, str]:
        """The digest of each file's bytes when it was last read whole."""
        return dict(self._db.rows("SELECT ref, digest FROM files WHERE source = ?", [source]))

    def put_file(self, source: str, ref: str, digest: str) -> None:
        self._journal.put("files", {"source": source, "ref": ref, "digest": digest})

    def remove_file(self, source: str, ref: str) -> None:
        self._journal.delete("files", [source, ref])

    def notes_of_file(self, source: str, ref: str) -> list[str]:
        """A document's one note, or the records that a file of them gave."""
        return self._db.column(
            "SELECT id FROM nodes WHERE source = ?1 AND ref >= ?2 AND ref < ?2 || '$' "
            "AND (ref = ?2 OR ref >= ?2 || '#')",
            [source, ref],
        )

    def has_forgotten(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM forgotten LIMIT 1"))

    def is_forgotten(self, marks: Iterable[str]) -> bool:
        return bool(self._db.value(f"SELECT 1 FROM forgotten WHERE mark IN {EACH}", [each(marks)]))

    def mark_forgotten(self, marks: Iterable[str]) -> None:
        self._db.execute_many("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(marks))

    def unmark_forgotten(self, marks: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM forgotten WHERE mark IN {EACH}", [each(marks)])
