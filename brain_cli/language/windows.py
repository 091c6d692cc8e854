"""Packs a text's statements into windows that are short enough for the reader."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from brain_cli.language import pieces, statements
from brain_cli.model import Range

WINDOW_TOKENS = 72
_LEAD_CHARS = 70
_CONTEXT_CHARS = 170
# In "from X to Y" the value is Y, whichever the reader marked.
_TO = re.compile(r" to ((?:(?![,;.!]\s|[.!]$)[^\n]){1,40})(?![^,;.!\n])")
_REST_OF_A_NAME = re.compile(r"(?: & [A-Z]\w*| (?!\w+day\b)[A-Z][a-z]+\b(?! \d))+")


class Window(NamedTuple):
    lead: str
    """What stands above it: the title, the heading, a lead-in, the column names."""
    place: Range

    def prefix(self, labels: str) -> str:
        above = " / ".join(filter(None, (labels[:_LEAD_CHARS], self.lead)))
        return f"{above}: " if above else ""


@lru_cache(maxsize=256)
def split(text: str) -> tuple[Window, ...]:
    """A window holds whole sentences, and does not run on under another heading."""
    if pieces.count_tokens(text[: WINDOW_TOKENS * 20]) <= WINDOW_TOKENS:
        return (Window("", Range(0, len(text))),)
    found: list[Window] = []
    size, heading = 0, None
    for statement in statements.split(text):
        sentence = statement.sentence
        if found and found[-1].place.stop >= sentence.stop:
            continue
        tokens = pieces.count_tokens(sentence.of(text))
        own = next((p for p in statement.lead if text.startswith("#", p.start)), None)
        if found and size + tokens <= WINDOW_TOKENS and (own == heading or size < 24):
            found[-1] = found[-1]._replace(place=Range(found[-1].place.start, sentence.stop))
            size += tokens
        else:
            found.append(Window(_lead(text, statement), sentence))
            size = tokens
        heading = own
    return tuple(found)


def _lead(text: str, statement: statements.Statement) -> str:
    """The first line says what a note is about, whether or not it is marked as a heading."""
    first = Range(0, len(text.partition("\n")[0].partition(". ")[0]))
    places = [first] * (first.stop <= statement.sentence.start) + list(statement.lead[-2:])
    lines = (place.of(text).strip("#*: \n")[:_LEAD_CHARS] for place in places)
    return " / ".join(dict.fromkeys(filter(None, lines)))


def marked(text: str, window: Range, shown: str, value: Range) -> Range:
    """Where a value that was marked in `shown` is in the text, as whole words.

    It is empty if the reader marked the lead instead of the window.
    """
    start, stop = (end + window.stop - len(shown) for end in value)
    if stop <= window.start:
        return Range(window.start, window.start)
    start = max(start, window.start)
    while start > window.start and _joined(text, start):
        start -= 1
    while stop < window.stop and _joined(text, stop):
        stop += 1
    if text[start : start + 1].isupper() and (
        rest := _REST_OF_A_NAME.match(text, stop, window.stop)
    ):
        stop = rest.end()
    moved = text.endswith("from ", 0, start) and _TO.match(text, stop, window.stop)
    return Range(*moved.span(1)) if moved else Range(start, stop)


def _joined(text: str, index: int) -> bool:
    return text[index - 1 : index + 1].isascii() and text[index - 1 : index + 1].isalnum()


def context(text: str, value: Range) -> str:
    """The sentence around a value, with its lead: what a later note would have to change."""
    if len(text) <= _CONTEXT_CHARS or not (inside := statements.overlapping(text, value)):
        return text[:_CONTEXT_CHARS]
    sentence = statements.extent([statement.sentence for statement in inside])
    start = max(sentence.start, value.start - _CONTEXT_CHARS // 2)
    words = text[start : min(sentence.stop, start + _CONTEXT_CHARS)]
    lead = _lead(text, inside[0])[:_LEAD_CHARS]
    return f"{lead}: {words}" if lead else words
