"""Questions that were asked, their verdicts, and which memories were judged for each."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from brain_cli.model import Caller, Episode, Quote, Span
from brain_cli.store import vectors
from brain_cli.store.connection import EACH, Connection, Row, each
from brain_cli.store.journal import Journal

if TYPE_CHECKING:
    from brain_cli.store.vectors import Vector

_FROM = "FROM episodes e CROSS JOIN nodes n ON n.id = e.id"
_SELECT = (
    "SELECT e.id, question, text, at, scope, channel, terminal, confidence, model, tools, "
    f"quotes_note, quotes, sources, walked, verdict, judged_at, nudge {_FROM}"
)
_IN_SCOPES = f"(? = '[]' OR scope IN {EACH})"
_SIGNAL = "coalesce(judged_at, '') || ' ' || nudge"


def _quote(stored: Sequence[Any]) -> Quote:
    memory, statement, value = stored
    return Quote(memory, Span(*statement), value and Span(*value))


def _episode(row: Row) -> Episode:
    id_, question, text, at, scope, channel, terminal, confidence, model, tools = row[:10]
    quotes_note, quotes, sources, walked, verdict, judged_at, nudge = row[10:]
    return Episode(
        id_, question, text or None, at, scope, Caller(channel, terminal), confidence, model,
        tuple(json.loads(tools)), bool(quotes_note), tuple(map(_quote, json.loads(quotes))),
        tuple(json.loads(sources)), tuple(map(tuple, json.loads(walked))),
        verdict, judged_at, nudge,
    )  # fmt: skip


class Episodes:
    def __init__(self, db: Connection, journal: Journal) -> None:
        self._db = db
        self._journal = journal

    def _select(self, clause: str, parameters: Sequence[Any] = ()) -> list[Episode]:
        return [_episode(row) for row in self._db.rows(f"{_SELECT} {clause}", parameters)]

    def insert(self, episode: Episode) -> None:
        """Its node holds the question, the answer, the time and the scope."""
        plain = ("id", "confidence", "model", "quotes_note", "verdict", "judged_at", "nudge")
        row = {name: getattr(episode, name) for name in plain}
        for name in ("tools", "sources", "walked", "quotes"):
            row[name] = json.dumps(getattr(episode, name), ensure_ascii=False)
        row |= {"channel": episode.caller.channel, "terminal": episode.caller.terminal}
        self._journal.insert("episodes", row)

    def update(self, id_: str, **values: Any) -> None:
        self._journal.update("episodes", [id_], values)

    def get(self, id_: str) -> Episode | None:
        return next(iter(self._select("WHERE e.id = ?", [id_])), None)

    def newest(self, limit: int, scopes: Sequence[str] = ()) -> list[Episode]:
        clause = f"WHERE {_IN_SCOPES} ORDER BY e.rowid DESC LIMIT ?"
        return self._select(clause, [each(scopes), each(scopes), limit])

    def last_by_user(self, terminal: str | None, scopes: Sequence[str] = ()) -> Episode | None:
        """This terminal's last one, or else the user's last anywhere."""
        for place in [terminal, None] if terminal else [None]:
            found = self._select(
                f"WHERE channel = 'user' AND (? IS NULL OR terminal = ?) AND {_IN_SCOPES} "
                "ORDER BY e.rowid DESC LIMIT 1",
                [place, place, each(scopes), each(scopes)],
            )
            if found:
                return found[0]
        return None

    def judged(self, limit: int, scopes: Sequence[str] = ()) -> list[Episode]:
        """The latest verdict first."""
        return self._select(
            f"WHERE verdict IS NOT NULL AND {_IN_SCOPES} "
            "ORDER BY judged_at DESC, e.rowid DESC LIMIT ?",
            [each(scopes), each(scopes), limit],
        )

    def citing(self, nodes: Iterable[str]) -> list[str]:
        """By their sources, since no edge crosses a scope."""
        sql = f"SELECT DISTINCT e.id FROM episodes e, json_each(sources) s WHERE s.value IN {EACH}"
        return self._db.column(sql, [each(nodes)])

    def unjudged_before(self, moment: float, scopes: Sequence[str]) -> list[str]:
        """An episode from a source was put there by the user, and stays."""
        return self._db.column(
            f"SELECT e.id {_FROM} WHERE verdict IS NULL AND at < ? AND ref IS NULL "
            f"AND {_IN_SCOPES}",
            [moment, each(scopes), each(scopes)],
        )

    def unlearned(self, scopes: Sequence[str]) -> list[tuple[Episode, list[list[Any]]]]:
        """Episodes whose signal has changed, each with the steps already taken for it."""
        rows = self._db.rows(
            f"{_SELECT.replace(' FROM', ', reinforced FROM')} "
            f"WHERE (verdict IS NOT NULL OR nudge != 0 OR reinforced IS NOT NULL) AND {_IN_SCOPES} "
            f"AND reinforced ->> 'signal' IS NOT {_SIGNAL} ORDER BY e.rowid",
            [each(scopes), each(scopes)],
        )
        return [(_episode(r[:-1]), json.loads(r[-1])["steps"] if r[-1] else []) for r in rows]

    def mark_learned(self, id_: str, steps: Sequence[Sequence[Any]]) -> None:
        signal = self._db.value(f"SELECT {_SIGNAL} FROM episodes WHERE id = ?", [id_])
        self.update(id_, reinforced=json.dumps({"signal": signal, "steps": steps}))

    def judge(self, episode: str, values: Mapping[str, int]) -> None:
        """Replaces the episode's judgements: 1 for a useful memory, -1 for a misleading one."""
        stale = f"episode = ? AND node NOT IN {EACH}"
        self._journal.delete_where("judgements", stale, [episode, each(values)])
        for node, value in values.items():
            self._journal.put("judgements", {"episode": episode, "node": node, "value": value})

    def judgements(self, episodes: Iterable[str]) -> dict[str, dict[str, int]]:
        found: dict[str, dict[str, int]] = {}
        sql = f"SELECT episode, node, value FROM judgements WHERE episode IN {EACH} ORDER BY rowid"
        for episode, node, value in self._db.rows(sql, [each(episodes)]):
            found.setdefault(episode, {})[node] = value
        return found

    def put_vector(self, episode: str, space: int, vector: Vector) -> None:
        self._db.execute(
            "REPLACE INTO question_vectors SELECT id, ?, ? FROM episodes WHERE id = ?",
            [space, vectors.pack(vector), episode],
        )

    def lacking_vectors(self, space: int) -> list[Episode]:
        """Only a judged question is ever looked up by its vector."""
        return self._select(
            "WHERE verdict IS NOT NULL AND NOT EXISTS "
            "(SELECT 1 FROM question_vectors WHERE episode = e.id AND space = ?)",
            [space],
        )

    def question_vectors(self, space: int, episodes: Iterable[str]) -> dict[str, Vector]:
        rows = self._db.rows(
            f"SELECT episode, vector FROM question_vectors WHERE space = ? AND episode IN {EACH}",
            [space, each(episodes)],
        )
        return {episode: vectors.unpack([blob])[0] for episode, blob in rows}

    def judged_near(
        self, space: int | None, vector: Vector | None, scopes: Sequence[str], limit: int
    ) -> list[Episode]:
        """The judged questions most like this one. Those with no vector yet come first."""
        if vector is None:
            return self.judged(limit, scopes)
        distance = (
            "(SELECT vec_distance_cosine(vec_int8(vector), vec_int8(?)) FROM question_vectors "
            "WHERE episode = e.id AND space = ?)"
        )
        return self._select(
            f"WHERE verdict IS NOT NULL AND {_IN_SCOPES} ORDER BY {distance} LIMIT ?",
            [each(scopes), each(scopes), vectors.pack(vector), space, limit],
        )
