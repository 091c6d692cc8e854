"""A journal from jrnl: its own text file, or its JSON export."""

import re
from collections.abc import Iterator

from brain_cli.model import Item
from brain_cli.readers import exported
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.exported import label_at, objects_at, string_at
from brain_cli.readers.source import Source
from brain_cli.readers.times import time_or_none

_STAMP = re.compile(r"^\[(\d{4}-\d\d-\d\d \d\d?:\d\d(?::\d\d)?(?: [AP]M)?)\] ", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)[@#](?!\d+\b)(\w+(?:[-/]\w+)*)")


def read_text(source: Source) -> Iterator[Item]:
    before, *parts = _STAMP.split((yield from decode_noting(source.whole(), source.name)))
    notes = exported.Notes("jrnl", source)
    if before.strip():
        yield _entry(notes, "", before)
    for stamp, text in zip(parts[::2], parts[1::2], strict=True):
        first, _, rest = text.partition("\n")
        yield _entry(notes, stamp, f"{first.rstrip().removesuffix(' *')}\n{rest}")


def read_json(source: Source) -> Iterator[Item]:
    notes = exported.Notes("jrnl", source)
    for entry in objects_at((yield from exported.whole_json(source)), "entries"):
        stamp = f"{label_at(entry, 'date')} {label_at(entry, 'time')}"
        text = f"{string_at(entry, 'title')}\n{string_at(entry, 'body')}"
        yield _entry(notes, stamp, text, *exported.strings_at(entry, "tags"))


def _entry(notes: exported.Notes, stamp: str, text: str, *tags: str) -> Item:
    """The JSON has no seconds, so an entry is known by its minute and its first words."""
    at = time_or_none(stamp)
    identity = at and f"{at:%Y-%m-%d %H:%M}", text.split()[:2]
    named = (tag.lstrip("@#").lower() for tag in (*tags, *_TAG.findall(text)))
    return notes.record(identity, text.strip(), "", named, at=at)
