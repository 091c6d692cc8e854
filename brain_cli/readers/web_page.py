"""HTML: the words that a reader of the page sees, with its headings, lists and code."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from datetime import datetime

from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString, PageElement, Tag

from brain_cli.errors import InputError
from brain_cli.model import Item, Notice, Record
from brain_cli.readers.encoding import decode_with_doubt
from brain_cli.readers.html_tree import parse_html
from brain_cli.readers.limits import MAX_HTML_BYTES
from brain_cli.readers.source import Source
from brain_cli.readers.strings import clean, note_text, one_line
from brain_cli.readers.text import date_in_name
from brain_cli.readers.times import stated_time

_UNSEEN = {"title", "script", "style", "noscript", "template", "svg", "nav", "iframe", "select"}
_PARAGRAPHS = {
    "p", "blockquote", "ul", "ol", "dl", "table", "section", "article", "main", "header",
    "footer", "aside", "figure", "hr", "details", "form", "address",
}  # fmt: skip
_LINES = {"div", "br", "li", "tr", "dt", "dd", "caption", "figcaption", "summary"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_DATE_NAMES = ("article:published_time", "date", "created", "dc.date", "dcterms.created")
_SPACE = re.compile(r"\s+")


def read_html(source: Source) -> Iterator[Item]:
    markup = yield from _decode(source)
    page = parse_html(markup)
    yield Record(
        text=note_text(_visible_text(page)),
        title=_title(page) or source.stem,
        at=_published(page) or date_in_name(source),
    )


def _decode(source: Source) -> Generator[Notice, None, str]:
    data = source.whole(MAX_HTML_BYTES)
    text, doubt = decode_with_doubt(data)
    if doubt is None:
        return text
    if declared := EncodingDetector.find_declared_encoding(data[:4096], is_html=True):
        # Browsers take Latin-1 to mean Windows' wider version of it, and pages rely on that.
        with suppress(LookupError, ValueError):
            return clean(data.decode("cp1252" if declared == "iso-8859-1" else declared))
    yield Notice(source.name, doubt)
    return text


def _title(page: BeautifulSoup) -> str | None:
    for name in ("title", "h1"):
        tag = page.find(name)
        if tag and not tag.find_parent("svg") and (title := one_line(tag.get_text())):
            return title
    return None


def _published(page: BeautifulSoup) -> datetime | None:
    for meta in page.find_all("meta"):
        if str(meta.get("property") or meta.get("name")).lower() in _DATE_NAMES:
            with suppress(InputError):
                return stated_time(str(meta.get("content")))
    return None


def _visible_text(page: BeautifulSoup) -> str:
    writer = _Writer()
    # A number on the stack is the line breaks that are owed at the end of a tag.
    pending: list[PageElement | int] = [page]
    while pending:
        node = pending.pop()
        if isinstance(node, int):
            writer.end_block(node)
        elif isinstance(node, Tag):
            pending.extend(reversed(_open(node, writer)))
        elif type(node) is NavigableString:  # Its subclasses are comments and the like.
            writer.write(_SPACE.sub(" ", node))
    return writer.text()


def _open(tag: Tag, writer: _Writer) -> list[PageElement | int]:
    """Starts a tag, and returns what is left to do for it."""
    name = tag.name
    if name in _UNSEEN or tag.has_attr("hidden"):
        return []
    if name == "pre":
        code = tag.get_text().strip("\n")
        writer.start_block(2)
        writer.write(f"```\n{code}\n```" if code.strip() else "")
        return [2]
    if name in ("td", "th"):
        writer.separate(" | ")
    breaks = 2 if name in _PARAGRAPHS or name in _HEADINGS else int(name in _LINES)
    writer.start_block(breaks, "- " if name == "li" else _HEADINGS.get(name, ""))
    return [*tag.contents, breaks]


class _Writer:
    """Holds back breaks, bullets and spaces until there are words to follow them."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._breaks = 2
        self._marker = ""
        self._gap = ""

    def start_block(self, breaks: int, marker: str = "") -> None:
        self._breaks = max(self._breaks, breaks)
        self._marker = marker or self._marker

    def end_block(self, breaks: int) -> None:
        if breaks:
            self._breaks = max(self._breaks, breaks)
            self._marker = ""

    def separate(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=len)

    def write(self, text: str) -> None:
        if text.startswith(" "):
            self.separate(" ")
        if words := text.strip(" "):
            self._pieces += ["\n" * self._breaks + self._marker or self._gap, words]
            self._breaks, self._marker, self._gap = 0, "", " " if text.endswith(" ") else ""

    def text(self) -> str:
        return "".join(self._pieces).strip()
