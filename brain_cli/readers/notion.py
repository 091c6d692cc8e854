"""A page from Notion's export, as Markdown or HTML. Its file's name ends with its id."""

from __future__ import annotations

import re
from collections.abc import Iterator

from brain_cli.model import Item
from brain_cli.readers import exported, html_text
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.limits import MAX_HTML_BYTES
from brain_cli.readers.source import Source
from brain_cli.readers.times import time_or_none

_TO_A_PAGE = re.compile(
    r"(?:%20| |notion\.so/\S*)[0-9a-f]{32}(?:\.(?:md|html|csv)|\?\S*)?(?:#.*)?$"
)
_LINK = re.compile(r"(?<!!)\[([^\[\]\n]+)\]\(((?:[^()\s]|\([^()\s]*\))+)\)")
_PROPERTIES = re.compile(r"(?:[^\n:]{1,40}: .*(?:\n|\Z))+(?:\n|\Z)")
_TAG_NAMES = ("tags", "tag", "labels", "category", "categories")
_DATE_NAMES = ("created", "created time", "created at", "date created", "date")


def read_notion(source: Source) -> Iterator[Item]:
    text = yield from decode_noting(source.whole(MAX_HTML_BYTES), source.name)
    if source.name.lower().endswith(".html"):
        text = _from_html(text)
    else:
        text = _LINK.sub(lambda m: _link(m[1], m[2]) if _TO_A_PAGE.search(m[2]) else m[0], text)
    name, _, id_ = (source.stem or "").rpartition(" ")
    heading = re.match(r"\s*# (.+)\s*", text)
    listed = _PROPERTIES.match(text, heading.end() if heading else 0)
    lines = (line.partition(": ") for line in (listed[0] if listed else "").split("\n"))
    properties = {key.lower(): value for key, _, value in lines}
    times = (time_or_none(properties.get(key, "").lstrip("@")) for key in _DATE_NAMES)
    yield exported.Notes("notion", source).record(
        id_ or source.name,
        text,
        heading[1] if heading else name,
        (tag for key in _TAG_NAMES for tag in properties.get(key, "").split(",")),
        at=next(filter(None, times), None),
    )


def _link(label: str, address: str) -> str:
    is_a_page = _TO_A_PAGE.search(address) and "://" not in label
    return html_text.wikilink(label) if is_a_page else html_text.web_link(label, address)


def _from_html(markup: str) -> str:
    """As Notion's Markdown has it: the title, a line for each property, then the body."""
    page = html_text.parse(markup)
    for icon in page.select(".page-header-icon, .icon"):
        icon.extract()
    for formula in page.select(".katex"):
        written = formula.find("annotation")
        formula.string = f"${written.get_text()}$" if written else formula.get_text()
    for box in page.select(".checkbox"):
        box.replace_with("[x] " if "checkbox-on" in box["class"] else "[ ] ")
    for table in page.select("table.properties"):
        rows = [
            [c.get_text(", ", strip=True) for c in row.find_all(("th", "td"))]
            for row in table("tr")
        ]
        table.clear()
        table.name = "p"
        for cells in rows:
            table.extend([": ".join(cells), page.new_tag("br")])
    # Each item is written as a list of its own.
    for later in page.select("ul + ul, ol + ol"):
        earlier = later.find_previous_sibling()
        if earlier and earlier.get("class") == later.get("class"):
            earlier.extend(list(later.extract().children))
    return html_text.to_markdown(page, _link)
