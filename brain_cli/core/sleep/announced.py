"""Finds a change that a later note announces in the earlier one's own words.

The reader misses many of these, because in its training a note with the same words and another
figure is more often about something else.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from brain_cli.core.sleep.neighbours import Pair, Part
from brain_cli.language import cues, statements, terms, values
from brain_cli.model import Range


def changes(pair: Pair) -> Iterator[tuple[Range, Range]]:
    """The old value and the new, as of "standup is at 9:30" and "standup moved to 10:00"."""
    old, new = pair.old.note.text, pair.new.note.text
    for place in _statements(pair.new):
        said = place.of(new)
        if not cues.announces_change(said) or cues.is_passing(said) or "?" in said:
            continue
        # "Oil changed, 84,900" is an event, and gives nothing a new value.
        if not re.search(r"\b(?:to|now)\b", said, re.IGNORECASE):
            continue
        # In "from 9:30 to 10:00", the first is the old value.
        start = place.start + said.rfind(" to ") + 1
        if not (figures := values.places(new, Range(start, place.stop))):
            continue
        subject = _terms(cues.without_change(said)) - _terms(_words(new, values.places(new, place)))
        about = [one for one in _statements(pair.old) if subject and subject <= _terms(one.of(old))]
        was = values.runs_like(figures, values.places(old, about[0])) if len(about) == 1 else []
        if len(was) == 1:
            # "Rent is now 900" says nothing of "garage rent is 60".
            label = _terms(cues.without_change(old[about[0].start : was[0].start]))
            if terms.share(label, subject) > 0.5:
                yield was[0], statements.extent([place for _, place in figures])


def _statements(part: Part) -> list[Range]:
    return [one.place for one in statements.overlapping(part.note.text, part.place)]


def _terms(text: str) -> set[str]:
    return set(terms.key_terms(text))


def _words(text: str, figures: values.Figures) -> str:
    return " ".join(place.of(text) for _, place in figures)
