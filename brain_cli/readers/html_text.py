"""HTML as Markdown: the words that a reader sees, with headings, lists, tables and code."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable

from bs4 import BeautifulSoup, ParserRejectedMarkup
from bs4.element import PageElement, Tag
from markdownify import MarkdownConverter

from brain_cli.errors import InputError
from brain_cli.readers.limits import MAX_HTML_BYTES, MEGABYTE

_UNSEEN = {"title", "script", "style", "noscript", "template", "svg", "nav", "iframe", "select"}
_HIDDEN = re.compile(r"display\s*:\s*none")
_BLOCKS = {"header", "footer", "main", "aside", "figure", "details", "summary", "address", "form"}
_ONLY_A_LOOK = ["b", "strong", "i", "em", "img", "video"]
Link = Callable[[str, str], str]
"""Writes a link, given its label and its address."""


def parse(markup: str) -> BeautifulSoup:
    if len(markup) > MAX_HTML_BYTES:
        raise InputError(f"its text is over the limit of {MAX_HTML_BYTES // MEGABYTE} MB; split it")
    markup = re.sub(r"<\?xml[^<>]*>", "", markup, count=1)
    with warnings.catch_warnings(action="ignore"):
        try:
            return BeautifulSoup(markup, "lxml")
        except (ParserRejectedMarkup, ValueError) as error:
            raise InputError("the HTML is too damaged to read; try --format text") from error


def with_end_tags(xhtml: str) -> str:
    """Read as HTML, an empty tag such as <title/> would hold all that follows it."""
    return re.sub(r"<(?!br\b)([\w-]++)([^<>]*)/>", r"<\1\2></\1>", xhtml)


def label_only(label: str, _: str) -> str:
    return label


def web_link(label: str, address: str) -> str:
    is_told = address.startswith(("http:", "https:")) and address.rstrip("/") not in label
    return f"[{label}]({address})" if is_told else label


def wikilink(title: str) -> str:
    return title if re.search(r"[\[\]|#\n]", title) else f"[[{title}]]"


class _Converter(MarkdownConverter):
    link: Link

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        label = text.strip()
        link = label_only if "pre" in parent_tags else self.link
        return text.replace(label, link(label, str(el.get("href", ""))), 1) if label else text

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return text.replace("|", "\\|") if parent_tags & {"td", "th"} else text

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        box = "[x] " if el.has_attr("checked") else "[ ] "
        return "- " * ("li" not in parent_tags) + box if el.get("type") == "checkbox" else ""

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Editors make a div of each line."""
        return (
            f" {text.strip()} "
            if "_inline" in parent_tags
            else f"\n{text.strip()}\n" + "\n" * (not text.strip())
        )

    def convert_code_line(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text.removesuffix("\n") + "\n"

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n"

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Ten squared must not read as 102."""
        return f"^{text}" if text[:1].isdigit() else text


def to_markdown(page: Tag, link: Link = web_link) -> str:
    for tag in page.find_all(_is_unseen):
        tag.extract()
    for tag in page.find_all(True):
        _simplify(tag)
    converter = _Converter(
        strip=_ONLY_A_LOOK, heading_style="atx", bullets="-", table_infer_header=True,
        wrap=True, wrap_width=None,
    )  # fmt: skip
    converter.link = link
    try:
        text = converter.convert_soup(page)
    except RecursionError:
        text = page.get_text("\n")
    text = re.sub(
        r"(?m)^( *(?:-|\d+\.) \[[ x]\])\s+", r"\1 ", text.translate({0xA0: " ", 0xAD: None})
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def _is_unseen(tag: Tag) -> bool:
    is_styled_away = _HIDDEN.search(str(tag.get("style", "")))
    return tag.name in _UNSEEN or tag.has_attr("hidden") or bool(is_styled_away)


def _simplify(tag: Tag) -> None:
    if tag.name == "pre":
        for line in tag.find_all(("div", "p")):
            line.name = "code-line"
    elif tag.name in _BLOCKS:
        tag.name = "div"
    elif nested := _misplaced_list(tag):
        # Editors put a nested list beside its item, not inside it.
        if item := tag.find_previous_sibling("li"):
            tag.extract()
            item.append(nested)
    elif tag.name == "table" and (tag.find(("table", "pre", "h1", "h2")) or _has_one_column(tag)):
        # It is there for the layout, so its cells are blocks of text.
        for part in [tag, *tag.find_all(("tr", "td", "th"))]:
            if part is tag or part.find_parent("table") is None:
                part.name = "div"


def _misplaced_list(tag: Tag) -> Tag | None:
    if tag.name == "li" and not "".join(map(_own_text, tag.children)).strip():
        return tag.find(("ul", "ol"))
    is_in_a_list = tag.parent and tag.parent.name in ("ul", "ol")
    return tag if tag.name in ("ul", "ol") and is_in_a_list else None


def _own_text(part: PageElement) -> str:
    return "" if isinstance(part, Tag) and part.name in ("ul", "ol") else part.get_text()


def _has_one_column(table: Tag) -> bool:
    return len(table.find_all(("td", "th"))) <= len(table.find_all("tr"))
