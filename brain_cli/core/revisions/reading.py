"""A text as it reads now, put together from the stored words of one or more memories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_cli.language import statements
from brain_cli.model import Memory, Range, Revision


class Origin(NamedTuple):
    """A place in a memory's stored text."""

    memory: str
    place: Range


class Segment(NamedTuple):
    words: str
    memory: str
    start: int
    instead_of: tuple[Origin, ...] = ()
    """The places in which it is read, from the first note's to the last correction's."""

    @property
    def origins(self) -> tuple[Origin, ...]:
        own = Range(self.start, self.start + len(self.words))
        return (*self.instead_of, Origin(self.memory, own))


class Reading(NamedTuple):
    segments: tuple[Segment, ...] = ()

    @property
    def text(self) -> str:
        return "".join(segment.words for segment in self.segments)

    @property
    def memories(self) -> list[str]:
        return list(dict.fromkeys(segment.memory for segment in self.segments))

    def placed(self) -> Iterator[tuple[Range, Segment]]:
        start = 0
        for segment in self.segments:
            yield Range(start, start := start + len(segment.words)), segment

    def part(self, place: Range) -> Reading:
        kept = []
        for own, segment in self.placed():
            if own.overlaps(place):
                skipped = max(place.start - own.start, 0)
                words = segment.words[skipped : place.stop - own.start]
                kept.append(segment._replace(words=words, start=segment.start + skipped))
        return Reading(tuple(kept))

    def place_of(self, memory: str) -> Range | None:
        """Where a memory's words, or those that replaced them, are read."""
        found = [
            place
            for place, segment in self.placed()
            if any(origin.memory == memory for origin in segment.origins)
        ]
        return statements.extent(found) if found else None

    def origin(self) -> Origin:
        """The latest stored words that all of this reading stands for."""
        levels = zip(*(segment.origins for segment in self.segments), strict=False)
        level = next(levels)
        for deeper in levels:
            if len(set(level)) == 1:
                level = deeper
        return Origin(level[0].memory, statements.extent([origin.place for origin in level]))


class Change(NamedTuple):
    """A revision that is in force, placed in its target's text."""

    revision: Revision
    place: Range
    words: Reading
    """Empty if the place is left out, and nothing is read there."""
    at: float
    """When it, or the words that it brings, last changed."""


def read(memory: Memory, changes: Sequence[Change], within: Range) -> Reading:
    """Part of a memory with its changes, which must be in order and must not overlap."""
    segments: list[Segment] = []
    start = within.start
    for change, cut in _cuts(memory.text, changes):
        if cut.overlaps(within):
            segments.append(Segment(memory.text[start : cut.start], memory.id, start))
            here = Origin(memory.id, change.place)
            segments += (
                s._replace(instead_of=(here, *s.instead_of)) for s in change.words.segments
            )
            start = max(start, cut.stop)
    segments.append(Segment(memory.text[start : within.stop], memory.id, start))
    return Reading(tuple(segment for segment in segments if segment.words))


def _cuts(text: str, changes: Sequence[Change]) -> list[tuple[Change, Range]]:
    """What is left out takes its comma or its line with it, and neighbours go as one."""
    joined: list[Change] = []
    for change in changes:
        last = joined[-1] if joined else None
        between = text[last.place.stop : change.place.start] if last else ""
        both_dropped = last and not last.words.segments and not change.words.segments
        if last and both_dropped and not any(map(str.isalnum, between)):
            joined[-1] = last._replace(place=Range(last.place.start, change.place.stop))
        else:
            joined.append(change)
    return [
        (c, c.place if c.words.segments else statements.with_separator(text, c.place))
        for c in joined
    ]
