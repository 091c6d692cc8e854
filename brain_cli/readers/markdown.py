"""Markdown as Obsidian, Foam and Logseq write it."""

import re
from collections.abc import Generator, Iterable, Iterator
from datetime import datetime

from brain_cli.errors import InputError
from brain_cli.model import Item, LeftOut, Notice, Record
from brain_cli.readers import logseq
from brain_cli.readers.front_matter import Property, split_front_matter, split_page_properties
from brain_cli.readers.markup import find_tags
from brain_cli.readers.source import Source
from brain_cli.readers.strings import distinct
from brain_cli.readers.text import date_in_name, whole_text
from brain_cli.readers.times import stated_time

_TAG_NAMES = ("tags", "tag")
_ALIAS_NAMES = ("aliases", "alias")
_DATE_NAMES = ("date", "created", "createdat", "datecreated", "creationdate")
_LEADING_HEADING = re.compile(r"\s*+(?:#[ \t](.*)|(.+)\n=++[ \t]*+(?:\n|$))")
_LISTED = re.compile(r"\[\[([^\[\]]+)\]\]|([^,\[\]]+)")
_OUR_ID = re.compile(r"[0-9a-z]{16}")
_TEMPLATE_SLOT = re.compile(r"\{\{|<%")


def read_markdown(source: Source) -> Iterator[Item]:
    name = source.stem and logseq.page_name(source.stem)
    text = yield from whole_text(source, name)
    yield from from_markdown(logseq.as_shown(text, source), source, name)


def from_markdown(text: str, source: Source, name: str | None) -> Iterator[Item]:
    try:
        front, body = split_front_matter(text)
    except InputError as error:
        yield Notice(source.name, f"the front matter is kept as text because of a fault: {error}")
        front, body = [], text
    page, prose = split_page_properties(body)
    properties = [*front, *page]

    titles = [entry for entry in _named(properties, "title") if isinstance(entry.value, str)][:1]
    tags, aliases = _named(properties, *_TAG_NAMES), _named(properties, *_ALIAS_NAMES)
    at, dates = yield from _date(properties, source.name)
    used = [*titles, *tags, *aliases, *dates]
    # What brain's own export says about a note is not the note, and may quote what it replaced.
    is_ours = _named(front, "kind") and any(
        _OUR_ID.fullmatch(str(e.value)) for e in _named(front, "id")
    )
    if is_ours and any(entry.value == "insight" for entry in _named(front, "kind")):
        yield LeftOut("insights, which sleep makes again")
        return
    words = _with_other_properties(body, front, front if is_ours else used)
    yield Record(
        text=words if words.strip() else text,
        title=str(titles[0].value) if titles else _leading_heading(prose) or name,
        tags=distinct([*_tags(tags, page), *find_tags(body)]),
        aliases=distinct([*_listed(aliases), *logseq.day_names(source, date_in_name(source))]),
        at=at or date_in_name(source),
        is_archived=bool(is_ours and _named(front, "status")),
    )


def _named(properties: list[Property], *names: str) -> list[Property]:
    """The properties with a plain value under any of the names, in the order of the names."""
    return [entry for name in names for entry in properties if entry.name == name and entry.value]


def _with_other_properties(body: str, front: list[Property], used: list[Property]) -> str:
    taken = set(used)
    kept = "\n".join(entry.written for entry in front if not (entry.is_empty or entry in taken))
    return f"{kept}\n\n{body}" if kept and body.strip() else kept or body


def _date(
    properties: list[Property], where: str
) -> Generator[Notice, None, tuple[datetime | None, list[Property]]]:
    """The first date that can be read, and the property that gave it."""
    for entry in _named(properties, *_DATE_NAMES):
        if isinstance(entry.value, str) and not _TEMPLATE_SLOT.search(entry.value):
            try:
                return stated_time(entry.value.strip("[]")), [entry]
            except InputError as error:
                yield Notice(where, f"the date is left unset: {error}")
    return None, []


def _listed(properties: Iterable[Property]) -> Iterator[str]:
    """The items of YAML lists, and of text like `one, [[two, too]]`."""
    for entry in properties:
        if isinstance(entry.value, str):
            yield from (linked or plain for linked, plain in _LISTED.findall(entry.value))
        else:
            yield from (item.removeprefix("[[").removesuffix("]]") for item in entry.value or ())


def _tags(properties: list[Property], page: list[Property]) -> Iterator[str]:
    for entry in properties:
        # `tags: one two` is two tags in front matter, but one in Logseq.
        spaced = isinstance(entry.value, str) and not re.search(r"[,\[]", entry.value)
        if spaced and (entry not in page or "#" in entry.written):
            yield from (tag.lstrip("#") for tag in str(entry.value).split())
        else:
            yield from (tag.strip().lstrip("#") for tag in _listed([entry]))


def _leading_heading(prose: str) -> str | None:
    match = _LEADING_HEADING.match(prose)
    if match is None:
        return None
    heading = (match[1] or match[2] or "").strip()
    without_closing_hashes = heading.rstrip("#")
    return without_closing_hashes.strip() if without_closing_hashes.endswith(" ") else heading
