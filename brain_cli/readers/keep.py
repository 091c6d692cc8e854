"""A note from Google Keep's Takeout. The web page beside it says the same, and is not read."""

from collections.abc import Iterator

from brain_cli.model import Item
from brain_cli.readers import exported
from brain_cli.readers.exported import label_at, objects_at, string_at
from brain_cli.readers.source import Source
from brain_cli.readers.times import time_or_none


def read_keep(source: Source) -> Iterator[Item]:
    found = yield from exported.whole_json(source)
    note = found if isinstance(found, dict) else {}
    if note.get("isTrashed"):
        yield exported.IN_THE_BIN
        return
    text = string_at(note, "textContent")
    items = (
        exported.box(label_at(item, "text"), is_checked=item.get("isChecked"))
        for item in objects_at(note, "listContent")
        if label_at(item, "text")
    )
    addresses = (label_at(link, "url") for link in objects_at(note, "annotations"))
    created = note.get("createdTimestampUsec")
    microseconds = created or note.get("userEditedTimestampUsec")
    yield exported.Notes("keep", source).record(
        (created, label_at(note, "title")) if created else source.stem,
        "\n".join(filter(None, [text, *items, *(url for url in addresses if url not in text)])),
        label_at(note, "title"),
        (label_at(label, "name") for label in objects_at(note, "labels")),
        at=time_or_none(str(microseconds).partition(".")[0][:-3]),
        is_archived=bool(note.get("isArchived")),
    )
    yield from [exported.ATTACHMENT] * len(objects_at(note, "attachments"))
