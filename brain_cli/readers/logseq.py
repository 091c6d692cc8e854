"""What a Logseq graph adds to Markdown: names in file names, block references and daily pages."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import PurePath
from urllib.parse import unquote

from brain_cli.errors import InputError
from brain_cli.readers import outlines
from brain_cli.readers.encoding import decode
from brain_cli.readers.source import Place, Source, folder_of, start_of

_FOLDERS = ("pages", "journals")
_BOOKKEEPING = re.compile(
    r"^[ \t]+(?:id:: [0-9a-f-]{36}|collapsed:: \w+|:LOGBOOK:(?:\n\s*CLOCK.*)*\n\s*:END:)[ \t]*\n?",
    re.MULTILINE,
)
_BLOCK_WITH_ID = re.compile(r"- (.+)(?:\n[ \t]+(?!- |id::).*){0,50}\n[ \t]+id:: ([0-9a-f-]{36})")
_SECONDS_KEPT = 60


def page_name(stem: str) -> str:
    """`garden___beds` and `garden%2Fbeds` are both garden/beds."""
    is_escaped = re.search(r"%(?:2F|3[ACEF]|7C|2[2A])|[^_]___[^_]", stem, re.IGNORECASE)
    return unquote(stem.replace("___", "/")) if is_escaped else stem


def day_names(source: Source, day: datetime | None) -> list[str]:
    """As a link names a daily page."""
    if not day or PurePath(source.name).parent.name != "journals":
        return []
    ending = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day.day, "th")
    return [f"{day:%b} {day.day}{ending}, {day.year}"]


def as_shown(text: str, source: Source) -> str:
    if PurePath(source.name).parent.name not in _FOLDERS:
        return text
    if "((" in text and source.place:
        name, period = PurePath(source.name).parent.parent, int(time.monotonic() // _SECONDS_KEPT)
        blocks = _blocks(_Graph(name, period, folder_of(folder_of(source.place))))
        text = outlines.written_out(text, blocks, page_name(source.stem or ""))
    return _BOOKKEEPING.sub("", text)


@dataclass(frozen=True)
class _Graph:
    """A key to its blocks, which a server must not keep for ever."""

    name: PurePath
    period: int
    root: Place = field(compare=False)


@lru_cache(maxsize=1)
def _blocks(graph: _Graph) -> outlines.Blocks:
    """Read once for all of an import's pages."""
    found: dict[str, tuple[str, str]] = {}
    for folder in filter(lambda one: one.is_dir(), (graph.root / name for name in _FOLDERS)):
        for page in (page for page in folder.iterdir() if page.name.endswith(".md")):
            with suppress(InputError):
                blocks = _BLOCK_WITH_ID.findall(decode(start_of(page)))
                found |= {id_: (words, page_name(page.name[:-3])) for words, id_ in blocks}
    return found
