"""What the readers of other programs' exports share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from datetime import datetime
from typing import Any

from brain_cli.errors import InputError
from brain_cli.model import LeftOut, Notice, Record, Skipped, digest
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.source import Source
from brain_cli.readers.strings import distinct, note_text, one_line
from brain_cli.readers.times import time_or_none

Json = Mapping[str, Any]
ATTACHMENT, IN_THE_BIN = LeftOut("attachments"), LeftOut("notes in the bin")
ENCRYPTED, EMPTY = LeftOut("encrypted parts"), LeftOut("empty notes")


class Notes:
    """Makes the records of one file, each with a key that a later export gives it again."""

    def __init__(self, program: str, source: Source) -> None:
        self._program = program
        self._where = source.name
        self._seen: Counter[str] = Counter()

    def record(
        self, identity: object, text: str, title: str = "", tags: Iterable[str] = (), **fields: Any
    ) -> Record | Skipped | LeftOut:
        """A note that is only a title has that as its text."""
        title, key = one_line(title), digest(self._program, ascii(identity))
        if not (text := text.strip("\n").rstrip() or title):
            return EMPTY
        self._seen[key] += 1
        key = key if self._seen[key] == 1 else digest(key, str(self._seen[key]))
        try:
            return Record(note_text(text), title or None, distinct(tags), key=key, **fields)
        except InputError as error:
            return Skipped(self._where, f"{title or 'a note'}: {error}")


def whole_json(source: Source) -> Generator[Notice, None, Any]:
    from brain_cli.readers.json_values import DECODER, json_problem

    text = yield from decode_noting(source.whole(), source.name)
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(json_problem(error)) from error


# Exports change shape without notice, so a part of the wrong type counts as missing.


def _at(parent: object, key: str) -> object:
    return parent.get(key) if isinstance(parent, Mapping) else None


def object_at(parent: Json, key: str) -> Json:
    value = _at(parent, key)
    return value if isinstance(value, dict) else {}


def list_at(parent: Json, key: str) -> list[Any]:
    value = _at(parent, key)
    return value if isinstance(value, list) else []


def objects_at(parent: Json, key: str) -> list[Json]:
    return [value for value in list_at(parent, key) if isinstance(value, dict)]


def strings_at(parent: Json, key: str) -> list[str]:
    return [value for value in list_at(parent, key) if isinstance(value, str)]


def string_at(parent: Json, key: str) -> str:
    value = _at(parent, key)
    return value if isinstance(value, str) else ""


def label_at(parent: Json, key: str) -> str:
    return one_line(string_at(parent, key))


def time_at(parent: Json, key: str) -> datetime | None:
    return time_or_none(_at(parent, key))


def box(text: str, *, is_checked: object) -> str:
    return f"- [{'x' if is_checked else ' '}] {text}"
