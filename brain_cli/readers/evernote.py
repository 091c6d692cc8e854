"""Evernote's .enex, as a stream. Its DTD is never fetched, and attachments are never held."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.parsers import expat

from brain_cli.errors import InputError
from brain_cli.model import Item, Skipped
from brain_cli.readers import html_text
from brain_cli.readers.exported import ATTACHMENT, ENCRYPTED, Notes, box
from brain_cli.readers.limits import MAX_HTML_BYTES, MAX_STREAMED_BYTES
from brain_cli.readers.lines import as_utf8
from brain_cli.readers.source import Source
from brain_cli.readers.times import time_or_none

_KEPT = {
    "note/title", "note/content", "note/created", "note/updated", "note/tag",
    "note-attributes/source-url", "task/title", "task/taskStatus",
}  # fmt: skip
# Evernote writes these as they were pasted, though XML forbids them.
_CONTROLS = bytes(set(range(32)) - {9, 10, 13})
_Fields = dict[str, list[str]]


class _Collector:
    def __init__(self) -> None:
        self.finished: list[_Fields] = []
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._text, self._refuse
        parser.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))
        self._path: list[str] = []
        self._fields: _Fields = defaultdict(list)
        self._pieces: list[str] = []
        self._size = 0

    def _start(self, name: str, _: object) -> None:
        if not self._path and name != "en-export":
            raise InputError("not an Evernote export")
        self._path.append(name)
        self._pieces, self._size = [], 0

    def _text(self, text: str) -> None:
        if "/".join(self._path[-2:]) in _KEPT and self._size <= MAX_HTML_BYTES:
            self._pieces.append(text)
            self._size += len(text)

    def _end(self, name: str) -> None:
        self._fields["/".join(self._path[-2:])].append("".join(self._pieces).strip())
        self._path.pop()
        self._pieces = []
        if name == "note":
            self.finished.append(self._fields)
            self._fields = defaultdict(list)

    def _refuse(self, *_: object) -> None:
        raise InputError("it declares XML entities, which Evernote never does")


def read_enex(source: Source) -> Iterator[Item]:
    source.check_size(MAX_STREAMED_BYTES)
    notes = Notes("evernote", source)
    for fields in _stream(source):
        try:
            yield from _note(notes, fields)
        except InputError as error:
            yield Skipped(source.name, f"{''.join(fields['note/title'])}: {error}")


def _stream(source: Source) -> Iterator[_Fields]:
    collector = _Collector()
    try:
        for chunk in as_utf8(source.chunks()):
            data = chunk if collector.parser.CurrentByteIndex > 0 else chunk.lstrip()
            collector.parser.Parse(data.translate(None, _CONTROLS))
            yield from collector.finished
            collector.finished.clear()
        collector.parser.Parse(b"", True)
    except expat.ExpatError as error:
        yield from collector.finished
        raise InputError(f"damaged or cut off ({error}); nothing after that was read") from error
    yield from collector.finished


def _note(notes: Notes, fields: _Fields) -> Iterator[Item]:
    title, content, address = (
        "".join(fields[name])
        for name in ("note/title", "note/content", "note-attributes/source-url")
    )
    page = html_text.parse(html_text.with_end_tags(content))
    for secret in page.find_all("en-crypt"):
        secret.extract()
        yield ENCRYPTED
    for todo in page.find_all("en-todo"):
        todo.name = "input"
        todo["type"] = "checkbox"
        if todo.get("checked") != "true":
            del todo["checked"]
    for tag in page.find_all(style=True):
        style = str(tag["style"]).replace(" ", "")
        if "-en-codeblock:true" in style:
            tag.name = "pre"
        elif "--en-checked:" in style:
            tag.insert(0, "[x] " if "--en-checked:true" in style else "[ ] ")
        elif "--en-task-group:true" in style:
            tag.extract()
    tasks = zip(fields["task/title"], fields["task/taskStatus"], strict=False)
    lines = [box(task, is_checked=status == "completed") for task, status in tasks]
    text = "\n\n".join(
        filter(None, [html_text.to_markdown(page, _link), "\n".join(lines), address])
    )
    created = "".join(fields["note/created"] or fields["note/updated"])
    yield notes.record((created, title), text, title, fields["note/tag"], at=time_or_none(created))
    yield from [ATTACHMENT] * len(fields["note/resource"])


def _link(label: str, address: str) -> str:
    """An export has no ids, but a link to a note is labelled with its title."""
    to_a_note = re.match(
        r"evernote:|https://(?:\w+\.)?evernote\.com/(?:shard/\w+/nl|note)/", address
    )
    return html_text.wikilink(label) if to_a_note else html_text.web_link(label, address)
