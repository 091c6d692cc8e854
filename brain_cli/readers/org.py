"""An Org file, as Markdown. An org-roam id is an alias, so that links to it resolve."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

import orgparse
from orgparse.node import OrgNode

from brain_cli.errors import InputError
from brain_cli.model import Item, Record, digest
from brain_cli.readers import html_text
from brain_cli.readers.exported import box
from brain_cli.readers.source import Source
from brain_cli.readers.strings import distinct, note_text
from brain_cli.readers.text import date_in_name, whole_text
from brain_cli.readers.times import time_or_none

_KEYWORD = re.compile(r"^[ \t]*#\+(\w+):[ \t]*(.*)\n?", re.MULTILINE)
_DRAWER = re.compile(r"^[ \t]*:[A-Za-z]+:[ \t]*\n(?:.*\n){0,500}?[ \t]*:END:.*\n?", re.M | re.I)
_CODE = re.compile(r"^[ \t]*#\+(?:begin|end)_(?:src|example)\b *(\w*).*", re.M | re.I)
_OTHER_BLOCK = re.compile(r"^[ \t]*#\+(?:begin|end)_\w+.*\n?", re.M | re.I)
_LINK = re.compile(r"\[\[([^\[\]]+)\](?:\[([^\[\]]+)\])?\]")
_PROPERTY = re.compile(r"^[ \t]*:(id|roam_aliases|created):[ \t]+(.+)", re.M | re.I)
_BOOKKEEPING = re.compile(
    r"(?i)CLOCK:|- State |:(?:(?:custom_)?id|roam_aliases|created|last_\w+|style):"
)
_FILE_ID = re.compile(r"(?i)\s*:PROPERTIES:\s*\n(?::(?!END).*\n)*?:ID:\s+(\S+)")
_STAMP = re.compile(r"(\d{4}-\d\d-\d\d)(?: [^\W\d]+\.?)?( \d\d?:\d\d)?")
# Without a #+TODO line Org knows only TODO and DONE, but most people's setups have these.
_USUAL_STATES = "#+TODO: TODO NEXT WAITING STARTED | DONE CANCELLED CANCELED\n"


def read_org(source: Source) -> Iterator[Item]:
    text = yield from whole_text(source)
    keywords = {name.lower(): value.strip() for name, value in reversed(_KEYWORD.findall(text))}
    properties = [(name.lower(), value.strip()) for name, value in _PROPERTY.findall(text)]
    try:
        root = orgparse.loads(_USUAL_STATES + _DRAWER.sub(_of_drawer, text))
        nodes = [node for node in root[1:] if isinstance(node, OrgNode)]
        parts = [_body(root.get_body("raw")), *map(_section, nodes)]
    except (ValueError, IndexError, OverflowError) as error:
        raise InputError(f"the Org file has a fault ({error}); try --format text") from error
    title = keywords.get("title") or source.stem
    created = _STAMP.search(
        f"{keywords.get('date')} {dict(reversed(properties)).get('created')} {title}"
    )
    aliases = [f"id:{value}" for name, value in properties if name == "id"] + [
        alias.strip('"')
        for name, value in properties
        if name == "roam_aliases"
        for alias in re.findall(r'"[^"]+"|\S+', value)
    ]
    tags = re.split(r"[:\s]+", f"{keywords.get('filetags', '')} {keywords.get('roam_tags', '')}")
    yield Record(
        note_text("\n\n".join(filter(None, parts)) or title or ""),
        title,
        distinct([*tags, *(tag for node in nodes for tag in sorted(node.shallow_tags))]),
        aliases=distinct(aliases),
        key=digest("org", own_id[1]) if (own_id := _FILE_ID.match(text)) else None,
        at=time_or_none(created[1] + (created[2] or "")) if created else date_in_name(source),
    )


def _of_drawer(match: re.Match[str]) -> str:
    """What the user wrote in it, without Org's own bookkeeping."""
    lines = (line.strip() for line in match[0].strip().split("\n")[1:-1])
    own = (
        line.removeprefix(":").removesuffix(" \\\\")
        for line in lines
        if not _BOOKKEEPING.match(line)
    )
    return "".join(f"{line}\n" for line in own)


def _of_keyword(match: re.Match[str]) -> str:
    is_said = match[1].lower() in ("caption", "subtitle", "author", "description")
    return f"{match[2]}\n" * is_said


def _section(node: OrgNode) -> str:
    heading = _LINK.sub(_link, node.get_heading("raw"))
    dates = (("due", node.deadline), ("scheduled", node.scheduled))
    heading += "".join(f", {name} {when.start:%Y-%m-%d}" for name, when in dates if when)
    if node.todo:
        state = f" ({node.todo.lower()})" * (node.todo not in ("TODO", "DONE"))
        heading = box(heading + state, is_checked=node.todo in node.env.done_keys)
    else:
        heading = f"{'#' * min(node.level, 6)} {heading}"
    return f"{heading}\n{_body(node.get_body('raw'))}".strip()


def _body(text: str) -> str:
    text = _OTHER_BLOCK.sub(
        "", _CODE.sub(r"```\1", _KEYWORD.sub(_of_keyword, textwrap.dedent(text)))
    )
    return _LINK.sub(_link, text).strip("\n")


def _link(match: re.Match[str]) -> str:
    target, label = match.groups()
    if target.startswith(("http:", "https:")):
        return html_text.web_link(label or target, target)
    target = target.removeprefix("file:").partition("::")[0]
    return f"[[{target}|{label}]]" if label else f"[[{target}]]"
