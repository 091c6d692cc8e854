"""An index of the to-dos and the coming days that notes mention. It holds places, not words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from brain_cli.language import deadlines, intentions, terms
from brain_cli.model import ADDABLE_KINDS, Filters, Memory, Range, digest
from brain_cli.store.connection import EACH, Connection, each
from brain_cli.store.filters import Reach

_CHARS_READ = 200_000
_CHARS_READ_FOR_DAYS = 20_000
# In a longer note "need to" is as likely to be advice, so it waits for the reader.
_QUICK_NOTE_CHARS = 400
_FROM = "FROM agenda a CROSS JOIN nodes n ON n.id = a.node"


class Task(NamedTuple):
    note: str
    place: Range
    key: str
    """The same for the same words."""


def is_own_note(memory: Memory) -> bool:
    """What was said in a conversation may be anyone's plan, and anyone's news."""
    is_spoken = memory.thread or memory.speaker
    return memory.kind in ADDABLE_KINDS and memory.origin in ("user", "agent") and not is_spoken


class Agenda:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def index(self, note: Memory, intended: Sequence[Range] | None = None) -> None:
        """`intended` is what the reader took for to-dos, in place of those only announced."""
        self.drop(note.id)
        if not is_own_note(note):
            return
        text, written = note.text[:_CHARS_READ], note.at.date()
        is_trusted = intended is None and len(text) <= _QUICK_NOTE_CHARS
        tasks = [t for t in intentions.tasks(text) if t.form != "announced" or is_trusted]
        tasks += (
            intentions.Task(place, "open")
            for place in intended or ()
            if not any(place.overlaps(task.place) for task in tasks)
        )
        rows: list[tuple[str, int, int, str | None, str]] = [
            (
                "checked" if form == "checked" else "todo",
                *place,
                str(due) if due else None,
                _key(words),
            )
            for place, form in tasks
            for words in [place.of(text)]
            for due in [deadlines.due(words, written)]
        ]
        if deadlines.may_name_a_day(text := text[:_CHARS_READ_FOR_DAYS]):
            rows += (
                ("day", *place, f"{day:--%m-%d}" if is_yearly else str(day), "")
                for place, (day, is_yearly) in deadlines.in_note(text, written)
            )
        self._db.execute_many(
            "REPLACE INTO agenda VALUES (?, ?, ?, ?, ?, ?)", [(note.id, *row) for row in rows]
        )

    def drop(self, note: str) -> None:
        self._db.execute("DELETE FROM agenda WHERE node = ?", [note])

    def tasks(
        self,
        filters: Filters,
        *,
        of: Iterable[str] | None = None,
        due: tuple[date, date] | None = None,
    ) -> list[Task]:
        """Oldest first, less those whose box is checked in a note that is no older."""
        sql, parameters = Reach(filters).condition()
        if of is not None:
            sql, parameters = f"{sql} AND a.node IN {EACH}", [*parameters, each(of)]
        if due:
            sql, parameters = f"{sql} AND a.day BETWEEN ? AND ?", [*parameters, *map(str, due)]
        rows = self._db.rows(
            f"SELECT a.node, a.start, a.stop, a.key {_FROM} WHERE a.kind = 'todo' AND {sql} "
            "AND NOT EXISTS (SELECT 1 FROM agenda c CROSS JOIN nodes m ON m.id = c.node "
            "WHERE c.kind = 'checked' AND c.key = a.key AND m.at >= n.at AND m.scope = n.scope "
            "AND m.id != n.id) ORDER BY n.at, n.rowid, a.start",
            parameters,
        )
        return [Task(note, Range(start, stop), key) for note, start, stop, key in rows]

    def places(self, note: str) -> list[Range]:
        """Of its to-dos, done or not."""
        sql = "SELECT start, stop FROM agenda WHERE node = ? AND kind != 'day'"
        return [Range(*row) for row in self._db.rows(sql, [note])]

    def notes_with_task(self, keys: Iterable[str]) -> list[str]:
        sql = f"SELECT DISTINCT node FROM agenda WHERE kind = 'todo' AND key IN {EACH}"
        return self._db.column(sql, [each(keys)])

    def notes_naming(self, first: date, last: date, filters: Filters) -> list[str]:
        """Those that name one of the days, and those whose day may have been revised to one."""
        days = [first + timedelta(n) for n in range((last - first).days + 1)]
        named = [*map(str, days), *(f"{day:--%m-%d}" for day in days)]
        named += ["--02-29"] * ("--02-28" in named)
        sql, parameters = Reach(filters).condition()
        return self._db.column(
            f"SELECT id FROM nodes n WHERE id IN (SELECT node FROM agenda WHERE kind = 'day' "
            f"AND day IN {EACH} UNION SELECT target FROM revisions "
            f"WHERE EXISTS (SELECT 1 FROM agenda WHERE node = target AND day NOT NULL)) AND {sql}",
            [each(named), *parameters],
        )


def _key(task: str) -> str:
    return digest(" ".join(terms.key_terms(task)) or task)
