"""Splits a text into statements: the list items, rows, sentences and clauses that say one thing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from brain_cli.language import pieces, terms, values
from brain_cli.language.pieces import ITEM, Piece, Shape
from brain_cli.model import Range

_MARKER = re.compile(r"[ \t]*(?:(?:[-*+>•]|\d+[.)])[ \t]+)*(?:\[[ xX]\][ \t]+)?")
_TABLE_RULE = re.compile(r"[ |:-]+")
_BREAK = re.compile(r"[,;，；]\s+(?:(?:and|but)\s+)?|\s+(?:and|but|[/|+·–—-]|&(?! [A-Z]))\s+")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|`[^`]*`|\"[^\"]*\"|“[^“”]*”")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have)\b|\w[:=] ")
# A clause that opens with one of these goes on from the clause before it.
_CONTINUES_TEXT = """about above across after against although around as at because before behind
below beside between by down except for from he her him his if in inside instead into it its just
like near next no not of off on only opposite or outside over per plus same she since so than that
then their them they though till to too under unless until up via when where which while who whose
with w without"""
_CONTINUES = frozenset(_CONTINUES_TEXT.split())
_LONGEST_CLAUSE_CHARS = 90
_LONGEST_TITLE_CHARS = 120


class Statement(NamedTuple):
    place: Range
    sentence: Range
    """The sentence or line that it is part of, with any bullet."""
    shape: Shape
    lead: tuple[Range, ...]
    """What it needs above it to be read alone: its heading, lead-in and column names."""


@lru_cache(maxsize=256)
def split(text: str) -> tuple[Statement, ...]:
    """In order. Headings are not statements, unless there is nothing else."""
    parts = pieces.pieces(text)
    found = [
        Statement(clause, part.place, part.shape, lead)
        for part, lead in _with_leads(text, parts)
        for clause in (_clauses(text, part.place) if part.shape == "prose" else [part.place])
    ]
    return tuple(found or (Statement(part.place, part.place, part.shape, ()) for part in parts))


def overlapping(text: str, place: Range) -> list[Statement]:
    return [statement for statement in split(text) if statement.place.overlaps(place)]


def around(text: str, place: Range) -> Range:
    """The place, widened to whole statements."""
    return extent([place, *(statement.place for statement in overlapping(text, place))])


def extent(places: Sequence[Range]) -> Range:
    return Range(min(place.start for place in places), max(place.stop for place in places))


def with_separator(text: str, place: Range) -> Range:
    """What to cut so that the rest reads well: a clause with its comma, a line with its bullet."""
    inside = overlapping(text, place)
    if not inside:
        return place
    first, last = inside[0].sentence, inside[-1].sentence
    kept = [s.place for s in split(text) if s.sentence in (first, last) and s not in inside]
    if after := [other for other in kept if other.start >= place.stop]:
        return Range(place.start, after[0].start)
    if kept:
        return Range(kept[-1].stop, place.stop)
    rest = text[last.stop :]
    gap = len(rest) - len(rest.lstrip(" \t\r"))
    own_line = not text[: first.start].rpartition("\n")[2].strip()
    return Range(first.start, last.stop + gap + (own_line and rest[gap : gap + 1] == "\n"))


def _with_leads(text: str, parts: Sequence[Piece]) -> Iterator[tuple[Piece, tuple[Range, ...]]]:
    heading: Range | None = None
    lead_in: Range | None = None
    columns: Range | None = None
    parents: list[tuple[int, Range]] = []
    for number, part in enumerate(parts):
        words = part.place.of(text)
        if part.shape == "heading":
            heading, lead_in, columns, parents = part.place, None, None, []
            continue
        if _TABLE_RULE.fullmatch(words):
            continue
        if not text[max(part.start - 1, 0) : part.start].strip("\n"):
            depth = len(words) - len(words.lstrip())
            parents = [parent for parent in parents if parent[0] < depth and ITEM.match(words)]
            columns = columns if words.lstrip().startswith("|") else None
            above = [place for _, place in parents]
            parents += [(depth, part.place)] * bool(ITEM.match(words))
        else:
            above = [place for _, place in parents[:-1]]
        yield part, tuple(place for place in (heading, lead_in, columns, *above) if place)
        following = parts[number + 1] if number + 1 < len(parts) else None
        if words.lstrip().startswith("|"):
            columns = columns or part.place
        elif following and not parents and _introduces(text, part, following, first=number == 0):
            lead_in = part.place


def _introduces(text: str, part: Piece, following: Piece, *, first: bool) -> bool:
    if part.shape != "prose" or "\n" not in text[part.stop : following.start]:
        return False
    words = part.place.of(text)
    is_title = first and len(words) <= _LONGEST_TITLE_CHARS and words[-1] not in ".!?"
    opens_list = bool(ITEM.match(text, following.start)) or following.shape == "code"
    return is_title or opens_list or words.endswith(":")


def _clauses(text: str, sentence: Range) -> list[Range]:
    """A sentence divides where the words on both sides have a subject of their own."""
    marker = _MARKER.match(text, *sentence)
    start = marker.end() if marker and marker.end() < sentence.stop else sentence.start
    words = text[start : sentence.stop]
    if words.startswith("|"):
        return [Range(start, sentence.stop)]
    plain = _BRACKETED.sub(lambda match: "x" * len(match.group()), words)
    breaks = list(_BREAK.finditer(plain))
    ends = [*(match.start() for match in breaks[1:]), len(plain)]
    found, begin = [], 0
    for match, end in zip(breaks, ends, strict=False):
        before, after = plain[begin : match.start()], plain[match.end() : end]
        punctuated = match.group()[0] in ",;，；"
        stand_alone = all(_stands_alone(side, punctuated=punctuated) for side in (before, after))
        if stand_alone and not _lists_days(before, after):
            found.append(Range(start + begin, start + match.start()))
            begin = match.end()
    return [*found, Range(start + begin, sentence.stop)]


def _lists_days(before: str, after: str) -> bool:
    """As the halves of "gym is tues and thurs 7am" do, but not "bins monday, tuesday is glass"."""
    are_days = all("weekday" in values.shapes(w) for w in (before.split()[-1], after.split()[0]))
    return are_days and not _VERB.search(after)


def _stands_alone(clause: str, *, punctuated: bool) -> bool:
    words = clause.split()
    if len(words) < 2 or len(clause) > _LONGEST_CLAUSE_CHARS:
        return False
    if terms.fold(words[0]).strip("/,") in _CONTINUES or not words[0][0].isalpha():
        return False
    labelled_number = any(character.isdigit() for character in "".join(words[1:]))
    has_verb = bool(_VERB.search(clause)) and len(terms.content_words(clause)) >= 2
    return labelled_number or has_verb or (punctuated and len(terms.content_words(clause)) >= 3)


def sentences_around(text: str, place: Range) -> Range:
    return extent([place, *(part.sentence for part in overlapping(text, place))])
