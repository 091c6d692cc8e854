"""A Kindle's My Clippings.txt: a note for each highlight, in any of the device's languages."""

import re
from collections.abc import Iterator
from datetime import datetime

from dateparser import DateDataParser

from brain_cli.model import Item, LeftOut, Notice, Skipped
from brain_cli.readers import exported
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.source import Source

_CLIPPING = re.compile(r"(?P<book>.+)\n[-–]\s(?P<place>.*)\|(?P<added>.*)(?P<text>(?s:.*))")
_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "ru", "ja", "zh"]
# What comes before the date: "Added on Monday, ", or "Ajouté le lundi ".
_BEFORE_THE_DATE = re.compile(r"^(?:[^\d,]*, |\D*)|星期.|.曜日")


def read_clippings(source: Source) -> Iterator[Item]:
    text = yield from decode_noting(source.whole(), source.name)
    notes, undated = exported.Notes("kindle", source), 0
    parser = DateDataParser(_LANGUAGES, settings={"STRICT_PARSING": True})
    for block in filter(str.strip, re.split(r"(?m)^={10}\s*$", text.replace("\ufeff", ""))):
        if not (found := _CLIPPING.match(block.strip())):
            yield Skipped(source.name, f"not a clipping: {block.strip()[:60]}")
        elif not found["text"].strip():
            yield LeftOut("Kindle bookmarks")
        else:
            book, place = found["book"].strip(), found["place"].strip().removeprefix("Your ")
            undated += not (at := _added(parser, found["added"]))
            words = f"{found['text'].strip()}\n\n({place.replace(' | ', ', ')})"
            yield notes.record((book, place, found["added"]), words, book, at=at)
    if undated:
        yield Notice(source.name, f"clippings whose date cannot be read: {undated}")


def _added(parser: DateDataParser, words: str) -> datetime | None:
    moment: datetime | None = parser.get_date_data(_BEFORE_THE_DATE.sub(" ", words[:100])).date_obj
    return moment.astimezone() if moment and 1970 < moment.year < 3000 else None
