"""Parses HTML, however badly it is closed, in time that grows only with its length."""

import warnings
from typing import Any

from bs4 import BeautifulSoup, ParserRejectedMarkup
from bs4.element import Tag

from brain_cli.errors import InputError
from brain_cli.readers.limits import MAX_NESTING

_CLOSED_BY_THE_NEXT = {"p", "li", "dt", "dd", "td", "th", "option"}


class _ShallowSoup(BeautifulSoup):
    """Closes tags as a browser does. Left open they nest, and each word costs the whole depth."""

    def handle_starttag(self, name: str, *args: Any, **options: Any) -> Tag | None:
        repeats = name in _CLOSED_BY_THE_NEXT and self.tagStack[-1].name == name
        if repeats or len(self.tagStack) > MAX_NESTING:
            self.handle_endtag(self.tagStack[-1].name)
        return super().handle_starttag(name, *args, **options)


def parse_html(markup: str) -> BeautifulSoup:
    # The parser scans to the end again for every tag or comment that never closes.
    markup = _defuse(_defuse(markup, "<!--", "-->"), "<", ">")
    with warnings.catch_warnings(action="ignore"):
        try:
            return _ShallowSoup(markup, "html.parser")
        except (ParserRejectedMarkup, ValueError) as error:
            raise InputError("the HTML is too damaged to read; try --format text") from error


def _defuse(markup: str, opening: str, closing: str) -> str:
    """Turns the openings that come after the last closing into text."""
    closed, last, rest = markup.rpartition(closing)
    return closed + last + rest.replace(opening, opening.replace("<", "&lt;"))
