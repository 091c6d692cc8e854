"""Passages and their keyword index.

The index holds terms from `language.terms`, so FTS5 sees no punctuation and no user's query
reaches its syntax.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from brain_cli.language import names, pieces, terms
from brain_cli.model import Memory, Passage
from brain_cli.store.connection import EACH, Connection, Row, each
from brain_cli.store.filters import Reach
from brain_cli.store.vectors import Vectors

_SELECT = "SELECT id, node, owner, heading, text FROM passages"
_LABEL_WEIGHT = 1.5
_UNFILTERED_FIRST = 3
_COUNTED_UP_TO = 200_000


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


def _sections(memory: Memory) -> list[pieces.Section]:
    """Each passage, headed by whatever it needs to make sense alone."""
    found = []
    for heading, text in pieces.passages(memory.text):
        opens_with_title = text.lstrip("# ").startswith(f"{memory.title}\n")
        title = None if opens_with_title else memory.title
        parts = dict.fromkeys(filter(None, (memory.question, title, heading, memory.speaker)))
        found.append(pieces.Section(" › ".join(parts)[:400], text))
    return found


class Keywords:
    def __init__(self, db: Connection, vectors: Vectors) -> None:
        self._db = db
        self._vectors = vectors

    def index(self, memory: Memory) -> None:
        """Passages that an edit left alone keep their ids, and so their vectors."""
        old = {(p.heading, p.text): p.id for p in self.passages_of([memory.id])}
        sections = list(dict.fromkeys(_sections(memory)))
        self._drop([id_ for section, id_ in old.items() if section not in sections])
        for section in sections:
            id_ = old.get(section) or self._db.value(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                [memory.id, memory.owner or memory.id, *section],
            )
            self._put_terms(id_, memory, section, is_new=section not in old)

    def index_terms_again(self, memory: Memory) -> None:
        for p in self.passages_of([memory.id]):
            self._put_terms(p.id, memory, pieces.Section(p.heading, p.text), is_new=False)

    def _put_terms(
        self, id_: int, memory: Memory, section: pieces.Section, *, is_new: bool
    ) -> None:
        called = [section.heading, *memory.tags, *memory.aliases, names.file_name(memory.ref)]
        labels, body = (" ".join(terms.index_terms(t)) for t in (" ".join(called), section.text))
        self._db.execute(
            f"{'INSERT' if is_new else 'REPLACE'} INTO keywords (rowid, labels, body) "
            "VALUES (?, ?, ?)",
            [id_, labels, body],
        )

    def unindex(self, node: str) -> None:
        self._drop(self._db.column("SELECT id FROM passages WHERE node = ?", [node]))

    def _drop(self, passages: Sequence[int]) -> None:
        if passages:
            self._vectors.drop(passages)
            self._db.execute_many("DELETE FROM keywords WHERE rowid = ?", zip(passages))
            self._db.execute(f"DELETE FROM passages WHERE id IN {EACH}", [each(passages)])

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        rows = self._db.rows(f"{_SELECT} WHERE id IN {EACH} ORDER BY id", [each(ids)])
        return [Passage(*row) for row in rows]

    def passages_of(self, nodes: Iterable[str]) -> list[Passage]:
        rows = self._db.rows(f"{_SELECT} WHERE node IN {EACH} ORDER BY id", [each(nodes)])
        return [Passage(*row) for row in rows]

    def passage_ids(self, nodes: Iterable[str]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        sql = f"SELECT node, id FROM passages WHERE node IN {EACH}"
        for node, id_ in self._db.rows(sql, [each(nodes)]):
            found.setdefault(node, []).append(id_)
        return found

    def all_passage_ids(self, nodes: Iterable[str]) -> list[int]:
        return [id_ for own in self.passage_ids(nodes).values() for id_ in own]

    def threads(self, passages: Iterable[int]) -> dict[int, tuple[str | None, str | None]]:
        """The source and the thread that each passage is in."""
        sql = (
            "SELECT p.id, source, thread FROM passages p CROSS JOIN nodes n ON n.id = p.node "
            f"WHERE p.id IN {EACH}"
        )
        return {
            id_: (source, thread) for id_, source, thread in self._db.rows(sql, [each(passages)])
        }

    def owners(self, passages: Iterable[int], within: Reach) -> dict[int, str]:
        """The memory that each passage counts for, if the filters allow it."""
        sql, parameters = within.condition()
        return dict(
            self._db.rows(
                f"SELECT p.id, n.id FROM passages p {within.join()} WHERE p.id IN {EACH} AND {sql}",
                [each(passages), *parameters],
            )
        )

    def size(self) -> int:
        """How many passages there are; in a large store, how many there have been."""
        if (last := self._db.value("SELECT max(id) FROM passages") or 0) > _COUNTED_UP_TO:
            return int(last)
        return int(self._db.value("SELECT count(*) FROM passages INDEXED BY passages_by_node"))

    def frequency(self, term: str) -> int:
        """How many passages have the term."""
        return self._db.value("SELECT doc FROM vocabulary WHERE term = ?", [term]) or 0

    def holders(self, term: str, among: Iterable[int]) -> list[int]:
        """Those of these passages that have the term. The `+` makes it one scan, not many."""
        sql = f"SELECT rowid FROM keywords WHERE keywords MATCH ? AND +rowid IN {EACH}"
        return self._db.column(sql, [_quoted(term), each(among)])

    def terms_starting(self, prefix: str) -> list[tuple[str, int]]:
        sql = "SELECT term, doc FROM vocabulary WHERE term >= ?1 AND term < ?1 || char(1114111)"
        return [(term, count) for term, count in self._db.rows(sql, [prefix])]

    def search(
        self, any_of: Sequence[str], within: Reach, limit: int, scored: int = 0
    ) -> dict[int, float]:
        """BM25 by passage, best first. Filters apply before the limit.

        Up to `scored` are returned in all, but those past the limit may not pass the filters.
        """
        if not any_of:
            return {}
        query, scored = " OR ".join(map(_quoted, any_of)), max(limit, scored)
        sql, parameters = within.condition()
        matches = (
            f"SELECT rowid AS id, -bm25(keywords, {_LABEL_WEIGHT}, 1) AS score "
            "FROM keywords WHERE keywords MATCH ?"
        )
        # Filtering every match is slow, and seldom needed: the best few mostly pass.
        best = self._db.rows(
            f"{matches} ORDER BY score DESC LIMIT ?", [query, scored * _UNFILTERED_FIRST]
        )
        passed: list[Row] = []
        for start in range(0, len(best), limit):
            allowed = self.owners((id_ for id_, _ in best[start : start + limit]), within)
            passed += (row for row in best[start : start + limit] if row[0] in allowed)
            if len(passed) >= limit:
                return dict([*passed, *best[start + limit :]][:scored])
        if len(best) < scored * _UNFILTERED_FIRST:
            return dict(passed)
        return dict(
            self._db.rows(
                f"SELECT m.id, m.score FROM ({matches}) m CROSS JOIN passages p ON p.id = m.id "
                f"{within.join()} WHERE {sql} ORDER BY m.score DESC LIMIT ?",
                [query, *parameters, scored],
            )
        )

    def owners_with_phrase(self, phrase: str) -> list[str]:
        """The memories that have these terms side by side, in their text or their labels."""
        return self._db.column(
            "SELECT DISTINCT owner FROM keywords k CROSS JOIN passages p ON p.id = k.rowid "
            "WHERE keywords MATCH ?",
            [_quoted(phrase)],
        )

    def count_with_phrase(self, scope: str, phrase: str, most: int) -> int:
        return len(self.notes_with_phrase(phrase, scope, most))

    def notes_with_phrase(self, phrase: str, scope: str | None, limit: int) -> list[str]:
        """What the user said that has these terms side by side in its text."""
        return self._db.column(
            "SELECT DISTINCT n.id FROM keywords k CROSS JOIN passages p ON p.id = k.rowid "
            "CROSS JOIN nodes n ON n.id = p.node WHERE keywords MATCH ? "
            "AND n.scope = coalesce(?, n.scope) AND n.origin != 'derived' "
            "AND n.kind != 'episode' LIMIT ?",
            [f"body : {_quoted(phrase)}", scope, limit],
        )
