"""The revisions table. What they add up to is for the resolver to say."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from brain_cli.model import Revision, RevisionState, Span
from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.journal import Journal

_PLAIN = ("id", "target", "at", "effect", "decided_by", "state", "reason", "confidence")
_SPANS = ("span", "replacement")


def revision_row(revision: Revision) -> dict[str, Any]:
    row = {name: getattr(revision, name) for name in _PLAIN} | {"by_id": revision.by}
    for name in _SPANS:
        span = getattr(revision, name)
        row[name] = span and json.dumps(span, ensure_ascii=False)
    return row


def _revision(row: Mapping[str, Any]) -> Revision:
    spans: dict[str, Any] = {name: row[name] and Span(*json.loads(row[name])) for name in _SPANS}
    return Revision(by=row["by_id"], **{name: row[name] for name in _PLAIN}, **spans)


class Revisions:
    def __init__(self, db: Connection, journal: Journal) -> None:
        self._db = db
        self._journal = journal

    def _select(self, condition: str, parameters: Sequence[Any] = ()) -> list[Revision]:
        sql = f"SELECT * FROM revisions WHERE {condition} ORDER BY at, id"
        return [_revision(row) for row in self._db.records(sql, parameters)]

    def get(self, id_: str) -> Revision | None:
        return next(iter(self._select("id = ?", [id_])), None)

    def all(self) -> list[Revision]:
        return self._select("1")

    def in_state(self, state: RevisionState) -> list[Revision]:
        return self._select("state = ?", [state])

    def rated(self) -> list[Revision]:
        """Those to which the reader gave a chance."""
        return self._select("confidence NOT NULL")

    def of(self, targets: Iterable[str]) -> list[Revision]:
        return self._select(f"target IN {EACH}", [each(targets)])

    def touching(self, ids: Iterable[str]) -> list[Revision]:
        return self._select(f"target IN {EACH} OR by_id IN {EACH}", [each(ids)] * 2)

    def put(self, revision: Revision) -> bool:
        """Returns whether anything changed."""
        return self._journal.put("revisions", revision_row(revision))
