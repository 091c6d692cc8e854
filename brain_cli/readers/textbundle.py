"""The text of a TextBundle, with what Bear says of it in the info.json beside it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from brain_cli.model import Item, Record, digest
from brain_cli.readers import exported
from brain_cli.readers.markdown import from_markdown
from brain_cli.readers.source import Source
from brain_cli.readers.strings import distinct
from brain_cli.readers.text import whole_text

_TAG_OF_WORDS = re.compile(r"(?<!\S)#(\w[^#\n]{0,60} [^#\n]{0,60}[^#\s])#(?!\w)")


def read_textbundle(source: Source) -> Iterator[Item]:
    bear: exported.Json = {}
    with suppress(ValueError, RecursionError):
        bear = exported.object_at(json.loads(source.beside("info.json")), "net.shinyfrog.bear")
    if bear.get("trashed") or bear.get("encrypted"):
        yield exported.IN_THE_BIN if bear.get("trashed") else exported.ENCRYPTED
        return
    name, id_ = PurePath(source.name).parent.stem, exported.label_at(bear, "uniqueIdentifier")
    text = yield from whole_text(source, name)
    for item in from_markdown(text.removeprefix("# \n"), source, name):
        if isinstance(item, Record):
            phrases = _TAG_OF_WORDS.findall(text) if bear else []
            halves = {phrase.split()[0] for phrase in phrases}
            item = replace(
                item,
                tags=distinct([*(tag for tag in item.tags if tag not in halves), *phrases]),
                at=exported.time_at(bear, "creationDate") or item.at,
                key=digest("bear", id_) if id_ else None,
                is_archived=bool(bear.get("archived")),
            )
        yield item
