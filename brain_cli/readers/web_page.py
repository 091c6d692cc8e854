"""HTML: a page is one note."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from bs4 import BeautifulSoup

from brain_cli.model import Item, Record
from brain_cli.readers import html_text
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.limits import MAX_HTML_BYTES
from brain_cli.readers.source import Source
from brain_cli.readers.strings import note_text, one_line
from brain_cli.readers.text import date_in_name
from brain_cli.readers.times import time_or_none

_DATE_NAMES = ("article:published_time", "date", "created", "dc.date", "dcterms.created")


def read_html(source: Source) -> Iterator[Item]:
    page = html_text.parse((yield from decode_noting(source.whole(MAX_HTML_BYTES), source.name)))
    title, at = _title(page) or source.stem, _published(page) or date_in_name(source)
    yield Record(note_text(html_text.to_markdown(page, html_text.label_only)), title, at=at)


def _title(page: BeautifulSoup) -> str | None:
    for name in ("title", "h1"):
        tag = page.find(name)
        if tag and not tag.find_parent("svg") and (title := one_line(tag.get_text())):
            return title
    return None


def _published(page: BeautifulSoup) -> datetime | None:
    times = (
        time_or_none(meta.get("content"))
        for meta in page.find_all("meta")
        if str(meta.get("property") or meta.get("name")).lower() in _DATE_NAMES
    )
    return next(filter(None, times), None)
