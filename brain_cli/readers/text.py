"""Plain text: the whole file is one note."""

import re
from collections.abc import Generator, Iterator
from datetime import datetime

from brain_cli.errors import InputError
from brain_cli.model import Item, Notice, Record
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.limits import MAX_NOTE_BYTES
from brain_cli.readers.source import Source
from brain_cli.readers.strings import note_text, without_colours
from brain_cli.readers.times import stated_time

_DATED_NAME = re.compile(r"(?:\d{4}([-_.])\d\d\1\d\d|(?:19|20)\d{6}(?:\d{4}|\d{6})?)(?!\d)")


def read_text(source: Source) -> Iterator[Item]:
    text = yield from whole_text(source)
    yield Record(note_text(without_colours(text)), title=source.stem, at=date_in_name(source))


def whole_text(source: Source, name: str | None = None) -> Generator[Notice, None, str]:
    text = yield from decode_noting(source.whole(MAX_NOTE_BYTES), source.name)
    # A page that is only a name is still there to be linked to.
    return note_text(text if text.strip() else name or source.stem or "")


def date_in_name(source: Source) -> datetime | None:
    """The day of a daily note, whose name starts like 2024-03-10 or 202403101530."""
    match = _DATED_NAME.match(source.stem or "")
    try:
        return stated_time(match[0].replace(match[1] or "-", "-")) if match else None
    except InputError:
        return None
