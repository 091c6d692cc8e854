"""Roam's JSON export: a note for each page, with its block references written out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from brain_cli.model import Item, LeftOut
from brain_cli.readers import exported, outlines
from brain_cli.readers.exported import Json, label_at, objects_at, string_at, time_at
from brain_cli.readers.markup import find_tags
from brain_cli.readers.source import Source
from brain_cli.readers.times import time_or_none

_DAILY = re.compile(r"[A-Z][a-z]+ \d\d?(?:st|nd|rd|th), \d{4}")
_STATE = re.compile(r"\{\{(?:\[\[)?(TODO|DONE)(?:\]\])?\}\} ?")
_WIDGET = re.compile(r"\{\{(?:\[\[)?(?:video|youtube|pdf|audio|iframe)(?:\]\])?: *([^{}]+)\}\}")


def read_roam(source: Source) -> Iterator[Item]:
    pages = objects_at({"pages": (yield from exported.whole_json(source))}, "pages")
    blocks = {
        label_at(block, "uid"): (string_at(block, "string"), label_at(page, "title"))
        for page in pages
        for _, block in _blocks(page)
    }
    notes = exported.Notes("roam", source)
    for page in pages:
        title = label_at(page, "title")
        text = "\n".join(
            _bullet(depth, words, block.get("heading"))
            for depth, block in _blocks(page)
            if (words := outlines.written_out(string_at(block, "string"), blocks, title).strip())
        )
        if not text and _DAILY.fullmatch(title):
            yield LeftOut("empty daily pages")
            continue
        day = time_or_none(title) if _DAILY.fullmatch(title) else None
        yield notes.record(
            (page.get("uid") or title, page.get("create-time")), text, title, find_tags(text),
            at=day or time_at(page, "create-time") or time_at(page, "edit-time"),
        )  # fmt: skip


def _blocks(page: Json) -> Iterator[tuple[int, Json]]:
    pending = [(0, block) for block in reversed(objects_at(page, "children"))]
    while pending:
        yield (found := pending.pop())
        pending += ((found[0] + 1, child) for child in reversed(objects_at(found[1], "children")))


def _bullet(depth: int, words: str, heading: object) -> str:
    words = _STATE.sub(lambda state: "[ ] " if state[1] == "TODO" else "[x] ", words)
    words = re.sub(r"\^\^(.+?)\^\^", r"\1", _WIDGET.sub(r"\1", words))
    words = re.sub(r"(?s)\A(```.*\n.*[^\n])```\Z", r"\1\n```", words)
    marks = "#" * heading + " " if isinstance(heading, int) and 0 < heading < 4 else ""
    indent = "  " * depth
    return f"{indent}- {marks}" + words.replace("\n", f"\n{indent}  ")
