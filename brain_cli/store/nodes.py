"""Memories and their earlier versions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import (
    SAID_KINDS,
    SHORTEST_PREFIX,
    Filters,
    Memory,
    Version,
    digest,
    local_time,
)
from brain_cli.store.connection import EACH, Connection, Row, each
from brain_cli.store.filters import Condition, Reach, any_case, condition
from brain_cli.store.journal import Journal

_FIELDS = (
    "id", "kind", "text", "at", "first_at", "title", "tags", "ref", "source", "scope", "origin",
    "status", "thread", "speaker", "aliases", "question", "strength", "owner",
)  # fmt: skip
_AT, _FIRST_AT, _TAGS, _ALIASES, _STATUS = map(
    _FIELDS.index, ("at", "first_at", "tags", "aliases", "status")
)
_SELECT = f"SELECT {', '.join(f'n.{name}' for name in _FIELDS)} FROM nodes n"
_SHORTEST_ID = 6


def _memory(row: Row) -> Memory:
    values: list[Any] = list(row)
    at = values[_AT] = local_time(row[_AT])
    values[_FIRST_AT] = at if row[_AT] == row[_FIRST_AT] else local_time(row[_FIRST_AT])
    for listed in (_TAGS, _ALIASES):
        values[listed] = () if row[listed] == "[]" else tuple(json.loads(row[listed]))
    values.insert(_STATUS + 1, None)  # superseded_by, which is the resolver's to say
    return Memory(*values)


def _stored(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.timestamp()
    return json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else value


def id_prefix(typed: str, of: str = "memory") -> str:
    if len(typed := typed.strip().lower()) < SHORTEST_PREFIX:
        raise NotFoundError(
            f"No {of} has the id {typed!r}: give {SHORTEST_PREFIX} letters or more."
        )
    return typed


def _containing(text: str) -> tuple[str, str]:
    """An operator and its pattern. LIKE is the quicker, but knows only ASCII's cases."""
    if text.isascii():
        return r"LIKE ? ESCAPE '\'", "%" + re.sub(r"([%_\\])", r"\\\1", text) + "%"
    return "GLOB ?", f"*{any_case(text)}*"


def text_digest(text: str) -> str:
    return digest(text.strip())


def node_row(memory: Memory) -> dict[str, Any]:
    row = {name: _stored(getattr(memory, name)) for name in _FIELDS}
    return row | {"digest": text_digest(memory.text)}


class Nodes:
    def __init__(self, db: Connection, journal: Journal) -> None:
        self._db = db
        self._journal = journal

    def _select(self, clause: str, parameters: Sequence[Any] = ()) -> list[Memory]:
        return [_memory(row) for row in self._db.rows(f"{_SELECT} {clause}", parameters)]

    def get(self, id_: str) -> Memory | None:
        return next(iter(self._select("WHERE id = ?", [id_])), None)

    def many(self, ids: Iterable[str], within: Reach | None = None) -> dict[str, Memory]:
        sql, parameters = within.condition() if within else ("1", [])
        found = self._db.rows(
            f"{_SELECT.replace('FROM', 'FROM json_each(?) j CROSS JOIN')} "
            f"ON n.id = j.value WHERE {sql}",
            [each(ids), *parameters],
        )
        return {row[0]: _memory(row) for row in found}

    def existing(self, ids: Iterable[str]) -> list[str]:
        return self._db.column(f"SELECT id FROM nodes WHERE id IN {EACH}", [each(ids)])

    def matching(self, prefix: str, limit: int = 5) -> list[Memory]:
        return self._select("WHERE id >= ?1 AND id < ?1 || '~' LIMIT ?2", [prefix, limit])

    def find(self, prefix: str, scopes: Sequence[str] = ()) -> Memory:
        """The one memory whose id starts this way, in any scope unless some are given."""
        matches = [m for m in self.matching(id_prefix(prefix)) if m.scope in scopes or not scopes]
        if not matches:
            raise NotFoundError(f"No memory has the id {prefix}. `brain search` shows ids.")
        if len(matches) > 1:
            choices = ", ".join(memory.id for memory in matches)
            raise UsageError(f"The id {prefix} could be any of {choices}. Give more of it.")
        return matches[0]

    def short_id(self, id_: str) -> str:
        """The shortest prefix, of six letters or more, that no other memory has."""
        rivals = self._db.column(
            "SELECT id FROM nodes WHERE id >= ?1 AND id < ?1 || '~' AND id != ?2",
            [id_[:_SHORTEST_ID], id_],
        )
        sizes = range(_SHORTEST_ID, len(id_))
        return next((id_[:n] for n in sizes if all(r[:n] != id_[:n] for r in rivals)), id_)

    def by_ref(self, source: str, ref: str, scope: str) -> Memory | None:
        clause = "WHERE source = ? AND ref = ? AND scope = ?"
        return next(iter(self._select(clause, [source, ref, scope])), None)

    def by_any_id(self, ids: Sequence[str]) -> Memory | None:
        """A note that two stores each had is known by both of its ids."""
        others = f"SELECT node FROM other_ids WHERE id IN {EACH}"
        found = self._select(f"WHERE id IN {EACH} OR id IN ({others})", [each(ids)] * 2)
        return next(iter(found), None)

    def other_ids(self, ids: Iterable[str]) -> list[str]:
        sql = f"SELECT id FROM other_ids WHERE node IN {EACH} ORDER BY id"
        return self._db.column(sql, [each(ids)])

    def add_other_ids(self, node: str, ids: Iterable[str]) -> None:
        for id_ in set(ids) - {node}:
            self._journal.put("other_ids", {"id": id_, "node": node})

    def with_text(self, text: str, scope: str, most: int = -1) -> list[Memory]:
        clause = "INDEXED BY nodes_by_digest WHERE digest = ? AND scope = ? ORDER BY rowid LIMIT ?"
        return self._select(clause, [text_digest(text), scope, most])

    def by_earlier_text(self) -> dict[str, str]:
        """An id for the digest of each text that was edited away."""
        return {
            text_digest(t): id_ for id_, t in self._db.stream("SELECT node, text FROM versions")
        }

    def refs_in(self, thread: str, scope: str) -> list[tuple[str, str]]:
        """The ref and the id of each of its turns that has a ref."""
        sql = "SELECT ref, id FROM nodes WHERE thread = ? AND +scope = ? AND ref IS NOT NULL"
        return self._db.rows(sql, [thread, scope])

    def facts_of(self, id_: str) -> list[Memory]:
        return self._select("WHERE owner = ? ORDER BY rowid", [id_])

    def newest(self, filters: Filters, limit: int = -1) -> list[Memory]:
        sql, parameters = condition(filters)
        clause = f"WHERE {sql} ORDER BY at DESC, rowid DESC LIMIT ?"
        return self._select(clause, [*parameters, limit])

    def stream(self, filters: Filters) -> Iterator[Memory]:
        sql, parameters = condition(filters)
        return map(_memory, self._db.stream(f"{_SELECT} WHERE {sql} ORDER BY rowid", parameters))

    def ids(self, filters: Filters, *, archived: bool = True) -> list[str]:
        more = [] if archived else [Condition("n.status != 'archived'", [])]
        sql, parameters = condition(filters, *more)
        return self._db.column(f"SELECT id FROM nodes n WHERE {sql} ORDER BY rowid", parameters)

    def containing(self, words: Sequence[str], within: Reach, limit: int) -> list[Memory]:
        """A plain scan, for the kinds that have no passages."""
        sql, parameters = within.condition()
        hits = (
            "(SELECT count(*) FROM json_each(?) w "
            "WHERE instr(lower(coalesce(n.question, '') || ' ' || n.text), w.value))"
        )
        clause = f"WHERE {sql} AND {hits} ORDER BY {hits} DESC, at DESC LIMIT ?"
        return self._select(clause, [*parameters, each(words), each(words), limit])

    def with_characters(self, spellings: Sequence[str], within: Reach) -> list[Memory]:
        """Those whose text or title has one of these, in any case. It scans them all."""
        tests = [(column, *_containing(text)) for text in spellings for column in ("text", "title")]
        has = " OR ".join(f"{column} {test}" for column, test, _ in tests)
        sql, parameters = within.condition()
        patterns = (pattern for _, _, pattern in tests)
        return self._select(f"NOT INDEXED WHERE ({has}) AND {sql}", [*patterns, *parameters])

    def named(self, name: str, filters: Filters) -> list[Memory]:
        """By title, alias or file name, with or without its folders and its ending."""
        sql, parameters = condition(replace(filters, kinds=filters.kinds or SAID_KINDS))
        clause = (
            "WHERE (title GLOB ?1 OR ('/' || ref GLOB '*/' || ?1 AND instr(ref, '.')) "
            "OR ('/' || ref GLOB '*/' || ?1 || '.[A-Za-z]*' AND NOT instr(ref, '#')) "
            "OR (aliases != '[]' AND EXISTS (SELECT 1 FROM json_each(aliases) WHERE value GLOB ?1))"
            f") AND thread IS NULL AND {sql} ORDER BY at DESC"
        )
        return self._select(clause, [any_case(name), *parameters])

    def titles(self, start: str, limit: int) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT title FROM nodes "
            "WHERE title GLOB ? AND kind = 'note' AND thread IS NULL LIMIT ?",
            [f"{any_case(start)}*", limit],
        )

    def thread_neighbours(self, turn: Memory) -> tuple[str | None, str | None]:
        """The turns just before and after this one, by time and then by arrival."""
        before, after = (
            self._db.value(
                "SELECT id FROM nodes INDEXED BY nodes_by_thread "
                "WHERE thread = ? AND source IS ? AND scope = ? AND owner IS NULL "
                f"AND (first_at, rowid) {sign} (SELECT first_at, rowid FROM nodes WHERE id = ?) "
                f"ORDER BY first_at {order}, rowid {order} LIMIT 1",
                [turn.thread, turn.source, turn.scope, turn.id],
            )
            for sign, order in (("<", "DESC"), (">", "ASC"))
        )
        return before, after

    def any_in(self, scopes: Sequence[str], *, said: bool = False) -> bool:
        sql, parameters = condition(Filters(kinds=SAID_KINDS if said else (), scopes=tuple(scopes)))
        return bool(self._db.value(f"SELECT 1 FROM nodes n WHERE {sql} LIMIT 1", parameters))

    def count_by_kind(self, filters: Filters) -> dict[str, int]:
        sql, parameters = condition(filters)
        query = f"SELECT kind, count(*) FROM nodes n WHERE {sql} GROUP BY kind ORDER BY 2 DESC"
        return dict(self._db.rows(query, parameters))

    def scopes(self) -> list[str]:
        return self._db.column("SELECT DISTINCT scope FROM nodes ORDER BY scope")

    def tags(self, filters: Filters) -> dict[str, int]:
        """How many notes have each, the commonest first."""
        sql, parameters = Reach(replace(filters, kinds=filters.kinds or SAID_KINDS)).condition()
        return dict(
            self._db.rows(
                "SELECT t.value, count(*) FROM nodes n INDEXED BY nodes_by_tags, "
                f"json_each(n.tags) t WHERE n.tags != '[]' AND {sql} "
                "GROUP BY 1 ORDER BY 2 DESC, 1",
                parameters,
            )
        )

    def unused_since(self, moment: float, scopes: Sequence[str]) -> list[str]:
        """Current notes from before then that no remembered answer has cited."""
        sql, parameters = condition(Filters(kinds=("note",), scopes=tuple(scopes)))
        return self._db.column(
            f"SELECT id FROM nodes n WHERE {sql} AND status = 'current' AND at < ? "
            "AND NOT EXISTS (SELECT 1 FROM edges WHERE dst = n.id AND type = 'cites')",
            [*parameters, moment],
        )

    def insert(self, memory: Memory) -> None:
        self._journal.insert("nodes", node_row(memory))

    def as_read(self, memory: Memory) -> dict[str, Any]:
        """What its source last gave for the fields that the user has since set by hand."""
        kept = self._db.value("SELECT as_read FROM nodes WHERE id = ?", [memory.id])
        return dict(json.loads(kept or "{}"))

    def set_as_read(self, memory: Memory, values: Mapping[str, Any]) -> None:
        kept = json.dumps(values, ensure_ascii=False) if values else None
        self._journal.update("nodes", [memory.id], {"as_read": kept})

    def update(self, memory: Memory, **values: Any) -> Memory:
        """Only the named fields are written, so a stale copy cannot undo another's change."""
        row = {name: _stored(value) for name, value in values.items()}
        if "text" in values:
            row["digest"] = text_digest(values["text"])
        self._journal.update("nodes", [memory.id], row)
        return replace(memory, **values)

    def keep_version(self, memory: Memory, until: datetime) -> None:
        moment = until.timestamp()
        while self._journal.row("versions", [memory.id, moment]):
            moment += 1e-3
        row = {"node": memory.id, "until": moment, "at": memory.at.timestamp()}
        self._journal.insert("versions", row | {"title": memory.title, "text": memory.text})

    def versions(self, ids: Iterable[str]) -> list[Version]:
        rows = self._db.rows(
            f"SELECT node, text, title, at, until FROM versions WHERE node IN {EACH} "
            "ORDER BY until",
            [each(ids)],
        )
        return [
            Version(n, text, t, local_time(at), local_time(end)) for n, text, t, at, end in rows
        ]
