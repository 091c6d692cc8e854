"""The bookmarks file that every browser exports. Its tags are never closed, so it is streamed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser

from brain_cli.model import Item, LeftOut
from brain_cli.readers import exported
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.source import Source
from brain_cli.readers.strings import one_line
from brain_cli.readers.times import time_or_none

_BROWSERS_OWN = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}


@dataclass
class _Entry:
    attributes: dict[str, str | None]
    folders: list[str]
    name: str = ""
    description: str = ""


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[_Entry] = []
        self._last = _Entry({}, [])
        self._folders: list[str] = []
        self._inside = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._inside = tag
        if tag in ("a", "h3"):
            self._last = _Entry(dict(attrs), list(filter(None, self._folders)))
            self.links += [self._last] * (tag == "a")
        elif tag == "dl":
            is_named = _BROWSERS_OWN.isdisjoint(self._last.attributes)
            self._folders.append(one_line(self._last.name) * is_named)

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""
        self._folders = self._folders[:-1] if tag == "dl" else self._folders

    def handle_data(self, data: str) -> None:
        self._last.name += data * (self._inside in ("a", "h3"))
        self._last.description += data * (self._inside == "dd")


def read_bookmarks(source: Source) -> Iterator[Item]:
    parser, notes = _Parser(), exported.Notes("bookmarks", source)
    text = yield from decode_noting(source.whole(), source.name)
    # Browsers leave the & of an address bare, and &region is not the entity &reg.
    parser.feed(re.sub(r"&(?!#?\w+;)", "&amp;", text).replace("<![", "&lt;!["))
    parser.close()
    for link in parser.links:
        address, name = link.attributes.get("href") or "", one_line(link.name)
        if address.startswith(("javascript:", "place:", "data:")):
            yield LeftOut("bookmarks that are scripts or queries")
            continue
        yield notes.record(
            (address, link.attributes.get("add_date")),
            "\n".join(filter(None, [name * (name != address), link.description.strip(), address])),
            name,
            [*link.folders, *(link.attributes.get("tags") or "").split(",")],
            # Some browsers count in milliseconds or microseconds.
            at=time_or_none((link.attributes.get("add_date") or "")[:10]),
        )
