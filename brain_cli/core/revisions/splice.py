"""Checks that a new value reads well in an old one's place, and moves their ends until it does."""

from __future__ import annotations

import re

from brain_cli.language import corrections, terms, values
from brain_cli.model import Range

_PREPOSITIONS = (
    "above|at|behind|below|beneath|beside|by|in|inside|near|next to|on|opposite|outside|under|with"
)
_OPENING = re.compile(rf"(?:{_PREPOSITIONS}) ", re.IGNORECASE)
_BEFORE = re.compile(rf"\b({_PREPOSITIONS}) (?:(?:an?|the|my|our) )?$", re.IGNORECASE)
_CLAUSE = re.compile(r"(?:(?![,;.!]\s|[.!]$| [-–—] | because | since ).)*")
_ITEM = re.compile(r"(?!and )[^,\s][^,]*")
_PASSWORD = re.compile(r"\b(?:pass(?:word|phrase|code)|pwd?)\b", re.IGNORECASE)
_ROLE = re.compile(r" (?:is|are) (?:the|our|my) \w+$")
_FEWEST_ITEMS = 3


def item(correction: str, text: str, old: Range, new: Range) -> Range | None:
    """The part of `old` that is meant. None if it is a list, and that could be any of its items."""
    items = [Range(*match.span()) for match in _ITEM.finditer(text, *old)]
    if len(items) < _FEWEST_ITEMS or "," in correction[new.start :] or values.find(old.of(text)):
        return old
    named = corrections.denied(correction) or corrections.substance(correction)
    meant = [one for one in items if named.intersection(terms.key_terms(one.of(text)))]
    return meant[0] if len(meant) == 1 else None


def fitted(
    correction: str, text: str, place: Range, old: Range, new: Range
) -> tuple[Range, Range] | None:
    """None if the two make no sentence, as "the key is" and the "Joan" of "Joan has it" don't."""
    if role := _ROLE.search(correction, *new):
        new = Range(new.start, role.start())
    if _PASSWORD.search(text, *place):
        marks = correction[new.stop :].partition(" ")[0]
        new = Range(new.start, new.stop + len(marks) - len(marks.lstrip("!?#*")))
    if terms.words(new.of(correction)) in (["yes"], ["no"]):
        return None
    was, becomes = _preposition(text, place.start, old), _preposition(correction, 0, new)
    if not was or (not becomes and was.start < old.start):
        return old, new
    if not becomes:
        return None
    if was.of(text).lower() == becomes.of(correction).lower():
        is_even = (was.start < old.start) == (becomes.start < new.start)
        return (
            (old, new) if is_even else (Range(was.start, old.stop), Range(becomes.start, new.stop))
        )
    # Under the pot by the door is one place, and all of it gives way to the new one.
    rest = Range(old.stop, _clause_end(text, old.stop, place.stop))
    goes_on = _OPENING.match(rest.of(text).lstrip()) and not values.find(
        text[old.start : rest.stop]
    )
    stop = _clause_end(correction, new.stop, corrections.bare_value(correction).stop)
    return Range(was.start, rest.stop if goes_on else old.stop), Range(
        becomes.start, max(stop, new.stop) if not values.find(new.of(correction)) else new.stop
    )


def _preposition(text: str, earliest: int, value: Range) -> Range | None:
    if match := _OPENING.match(text, *value):
        return Range(match.start(), match.end() - 1)
    match = _BEFORE.search(text[: value.start], max(earliest, value.start - 20))
    return Range(*match.span(1)) if match else None


def _clause_end(text: str, start: int, latest: int) -> int:
    match = _CLAUSE.match(text, start, max(latest, start))
    return match.end() if match else start
