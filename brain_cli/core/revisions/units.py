"""Widens a figure to the words that say what it counts: "2 years" replaces all of "6 months"."""

from __future__ import annotations

import re
from typing import NamedTuple

from brain_cli.language import terms, values
from brain_cli.model import Range

_UNITS = (
    r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|night|week|month|year|yr|morning|afternoon|evening"
    r"|thousand|million|billion|[mk]?g|gram|kilo|lb|oz|m?l|litre|liter|[mck]?m|mile|f(?:ee)?t"
    r"|inch(?:es)?|[kmgt]b|psi)s?"
)
_UNIT = re.compile(rf" {_UNITS}(?![\w'’])", re.IGNORECASE)
_RATE = re.compile(
    r"(?: (?!(?:and|at|by|for|from|in|of|on|plus|to|with) )[a-z]+){0,2}?"
    r" (?:(?:an?|per|each|every) [a-z]+|pcm|(?:hour|dai|week|month|year)ly)\b",
    re.IGNORECASE,
)
_SIGNED = re.compile(rf"[$£€¥]?(\d[\d.,]*)(%|k|{_UNITS})?", re.IGNORECASE)
# An adverb tells how sure the user is, and not what is counted.
_ONE_WORD = re.compile(r" ?(?!maybe|perhaps|\w+ly\b)[^\W\d]+ ?", re.IGNORECASE)


class Figure(NamedTuple):
    text: str
    place: Range
    within: Range
    """Its statement, or what the correction asserts."""
    mark: Range | None
    """What the reader took for the value."""

    @property
    def marked(self) -> Range:
        """A mark that has a second figure of the same shape is two values, and no guide."""
        mark, own = self.mark, values.find(self.place.of(self.text))
        if not mark or not mark.covers(self.place):
            return self.place
        alike = [v for v in values.find(mark.of(self.text)) if v.shape in {o.shape for o in own}]
        return mark if len(alike) == len(own) else self.place

    @property
    def last_word(self) -> re.Match[str] | None:
        stop = len(self.text[: self.within.stop].rstrip(".!"))
        return _ONE_WORD.fullmatch(self.text, self.place.stop, stop)


def widened(old: Figure, new: Figure, asked: set[str]) -> tuple[Range, Range]:
    """Both grow on a side where the correction has a word that the statement lacks."""
    starts, stops = _starts(old, new), _stops(old, new, asked)
    return Range(starts[0], stops[0]), Range(starts[1], stops[1])


def end(text: str, figure: Range) -> int:
    """Of the figure, with its unit if it has one."""
    return unit.end() if (unit := _UNIT.match(text, figure.stop)) else figure.stop


def less_its_sign(text: str, old: Range, new: str) -> Range:
    """A bare number takes the place of the digits of "50mg" or "£12", but "55000" of all "50k"."""
    signed = _SIGNED.fullmatch(text, *old)
    if not signed or not re.fullmatch(r"\d[\d.,]*", new):
        return old
    is_in_full = signed[2] in ("k", "K", "m", "M") and len(new.partition(".")[0]) > 3
    return old if is_in_full else Range(*signed.span(1))


def _starts(old: Figure, new: Figure) -> tuple[int, int]:
    start = new.marked.start
    is_named = old.marked.start < old.place.start
    if is_named and _ONE_WORD.fullmatch(new.text, new.within.start, new.place.start):
        start = new.within.start
    if _adds_to(old, new.text[start : new.place.start]):
        return old.marked.start, start
    return old.place.start, new.place.start


def _stops(old: Figure, new: Figure, asked: set[str]) -> tuple[int, int]:
    own = _UNIT.match(old.text, old.place.stop, old.within.stop)
    if rate := _RATE.fullmatch(new.text, new.place.stop, new.within.stop):
        own = _RATE.match(old.text, old.place.stop, old.within.stop) or own
        return own.end() if own else old.place.stop, rate.end()
    given = _UNIT.match(new.text, new.place.stop)
    stop = max(new.marked.stop, given.end() if given else 0)
    if _adds_to(old, new.text[new.place.stop : stop]) or given:
        return own.end() if own else old.marked.stop, stop
    # In "size 9 uk" the last word is a unit. In "30 rear", asked for the rear, it is a label.
    own, given = old.last_word, new.last_word
    is_a_count = old.place.of(old.text).isdigit()
    if own and given and is_a_count and asked.isdisjoint(terms.key_terms(own[0])):
        return own.end(), given.end()
    return old.place.stop, new.place.stop


def _adds_to(old: Figure, words: str) -> bool:
    return not set(terms.key_terms(old.within.of(old.text))).issuperset(terms.key_terms(words))
