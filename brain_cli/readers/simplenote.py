"""Simplenote's notes.json. A note's first line is its title."""

from collections.abc import Iterator

from brain_cli.model import Item
from brain_cli.readers import exported
from brain_cli.readers.exported import objects_at, string_at, strings_at, time_at
from brain_cli.readers.source import Source

_LONGEST_TITLE = 100


def read_simplenote(source: Source) -> Iterator[Item]:
    export = yield from exported.whole_json(source)
    notes = exported.Notes("simplenote", source)
    for note in objects_at(export, "activeNotes"):
        text, at = string_at(note, "content"), time_at(note, "creationDate")
        first = text.strip().partition("\n")[0].lstrip("# ")
        title = first if len(first) <= _LONGEST_TITLE else ""
        yield notes.record(note.get("id") or at, text, title, strings_at(note, "tags"), at=at)
    yield from [exported.IN_THE_BIN] * len(objects_at(export, "trashedNotes"))
