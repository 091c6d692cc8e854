"""A note from Tomboy or Gnote."""

from collections.abc import Iterator

from bs4 import BeautifulSoup

from brain_cli.errors import InputError
from brain_cli.model import Item
from brain_cli.readers import exported, html_text, package
from brain_cli.readers.limits import MAX_NOTE_BYTES
from brain_cli.readers.source import Source
from brain_cli.readers.times import time_or_none


def read_tomboy(source: Source) -> Iterator[Item]:
    note = BeautifulSoup(source.whole(MAX_NOTE_BYTES), "xml")
    if not (content := note.find("note-content")):
        raise InputError("not a note from Tomboy or Gnote")
    for link in content.find_all("internal"):
        link.string = html_text.wikilink(link.get_text())
    for struck in content.find_all("strikethrough"):
        struck.string = f"~~{struck.get_text()}~~"
    for item in content.find_all("list-item"):
        if next(item.children, item) is not item.find("list"):
            item.insert(0, "  " * (len(item.find_parents("list")) - 1) + "- ")
    tags = [tag.get_text().removeprefix("system:notebook:") for tag in note.find_all("tag")]
    created = package.text_of(note, "create-date")
    yield exported.Notes("tomboy", source).record(
        created or source.name,
        content.get_text(),
        package.text_of(note, "title"),
        (tag for tag in tags if not tag.startswith("system:")),
        at=time_or_none(created),
    )
