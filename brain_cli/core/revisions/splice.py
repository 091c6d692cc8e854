"""Checks that a new value reads well in an old one's place, and moves their ends until it does."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from brain_cli.language import corrections, terms, values
from brain_cli.model import Range

_PREPOSITIONS = (
    "above|at|behind|below|beneath|beside|by|in|inside|near|next to|on|opposite|outside|under|with"
)
_OPENING = re.compile(rf"(?:{_PREPOSITIONS}) ", re.IGNORECASE)
_ARTICLE = re.compile(r"(?:an?|the|my|our) ", re.IGNORECASE)
_LEAD = re.compile(rf"({_PREPOSITIONS}) (?:{_ARTICLE.pattern})?", re.IGNORECASE)
_BEFORE = re.compile(rf"\b{_LEAD.pattern}$", re.IGNORECASE)
_CLAUSE = re.compile(r"(?:(?![,;.!]\s|[.!]$| [-–—] | because | cos | since ).)*")
_ITEM = re.compile(r"(?!and )[^,\s][^,]*")
_MODIFIER = re.compile(rf"(?:{_OPENING.pattern})?+(?:{_ARTICLE.pattern})?+(\w+) \w", re.I)
_PASSWORD = re.compile(r"\b(?:pass(?:word|phrase|code)|pwd?)\b", re.IGNORECASE)
_ROLE = re.compile(r" (?:is|are) (?:the|our|my) \w+$")
_REST_OF_A_NAME = re.compile(r"(?:,? [A-Z][a-z]+)+(?=\.?$)")
_WORD = re.compile(r"[\w'’-]+")
_RESPELT = 0.8
_FEWEST_ITEMS, _LONGEST_PHRASE = 3, 4


class Swap(NamedTuple):
    old: Range
    new: Range | None
    """None if the statement is left out, and the correction is read by itself."""


def whole_phrase(correction: str, value: Range, statement: str) -> Range:
    """ "It's Thai green curry" means all three words, unless the statement has one already."""
    bare = corrections.bare_value(correction)
    words = terms.words(bare.of(correction))
    others = set(words) - set(terms.words(value.of(correction))) - {"of"}
    is_one_phrase = len(words) <= _LONGEST_PHRASE and re.fullmatch(
        r"[^\W\d]+(?: [^\W\d]+)*", bare.of(correction)
    )
    is_announced = re.search(r"\b(?:it['’]?s|it is) $", correction[: bare.start], re.IGNORECASE)
    lower_case = set(re.findall(r"\b[a-z]+", statement))
    is_new = others.isdisjoint(lower_case | terms.STOP_WORDS)
    return bare if is_announced and is_one_phrase and is_new and bare.covers(value) else value


def aligned(
    correction: str, text: str, place: Range, old: Range, new: Range
) -> tuple[Range, Range]:
    """Words that both values have are neither lost nor doubled, as in "oat milk milk"."""
    new = _widened(correction, corrections.bare_value(correction), new, old.of(text))
    said = new.of(correction)
    return _misspelt(text, old, said) or _widened(text, place, old, said), new


def _misspelt(text: str, old: Range, new: str) -> Range | None:
    """The one word of "Pat and Linda" that "Lynda" spells otherwise."""
    alike = [
        Range(*word.span())
        for word in _WORD.finditer(text, *old)
        if new.isalpha()
        and _RESPELT <= SequenceMatcher(None, word[0].lower(), new.lower()).ratio() < 1
    ]
    return alike[0] if len(alike) == 1 else None


def _widened(text: str, within: Range, part: Range, other: str) -> Range:
    """Over the words on each side of it that the other value has and it lacks."""
    wanted = set(map(terms.phrase, _WORD.findall(other)))
    wanted -= set(map(terms.phrase, _WORD.findall(part.of(text))))
    words = [word for word in _WORD.finditer(text, *within) if terms.phrase(word[0]) in wanted]
    start, stop = part
    for word in words:
        stop = word.end() if text[stop : word.start()] == " " else stop
    for word in reversed(words):
        start = word.start() if text[word.end() : start] == " " else start
    return Range(start, stop)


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
    if re.match(r" ones?\b", correction[new.stop :]) and (kind := _MODIFIER.match(text, *old)):
        # "The gray one" changes "green bin" to "gray bin".
        first = _MODIFIER.match(f"{correction[: new.stop]} one", new.start)
        return Range(*kind.span(1)), Range(*first.span(1)) if first else new
    are_names = text[old.start].isupper() and correction[new.start].isupper()
    if are_names and (rest := _REST_OF_A_NAME.match(text, old.stop, place.stop)):
        old = old if values.find(rest[0]) else Range(old.start, rest.end())
    if _PASSWORD.search(text, *place):
        marks = correction[new.stop :].partition(" ")[0]
        new = Range(new.start, new.stop + len(marks) - len(marks.lstrip("!?#*")))
    if terms.words(new.of(correction)) in (["yes"], ["no"]):
        return None
    article = re.search(r"(?i)\ban? $", correction[: new.start])
    if article and text[old.start].isdigit() and not values.find(new.of(correction)):
        new = Range(article.start(), new.stop)  # The "a" of "a year" is its number.
    was, becomes = _preposition(text, place.start, old), _preposition(correction, 0, new)
    if not was or (not becomes and was.start < old.start):
        return old, new
    if not becomes:
        # "Bottom drawer" can stand where "top drawer" does, after the note's own "in the".
        ends_alike = terms.words(old.of(text))[-1:] == terms.words(new.of(correction))[-1:]
        lead = (_OPENING if _ARTICLE.match(correction, *new) else _LEAD).match(text, *old)
        return (Range(lead.end(), old.stop), new) if lead and ends_alike else None
    if was.of(text).lower() == becomes.of(correction).lower():
        is_even = (was.start < old.start) == (becomes.start < new.start)
        return (
            (old, new) if is_even else (Range(was.start, old.stop), Range(becomes.start, new.stop))
        )
    # Under the pot by the door is one place, and all of it gives way to the new one.
    tail = Range(old.stop, _clause_end(text, old.stop, place.stop))
    goes_on = _OPENING.match(tail.of(text).lstrip()) and not values.find(
        text[old.start : tail.stop]
    )
    stop = _clause_end(correction, new.stop, corrections.bare_value(correction).stop)
    return Range(was.start, tail.stop if goes_on else old.stop), Range(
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
