"""Finds the figure of a statement that a correction's figure replaces, by its shape and label."""

from __future__ import annotations

from collections import Counter
from difflib import SequenceMatcher

from brain_cli.core.revisions import units
from brain_cli.core.revisions.splice import Swap
from brain_cli.language import corrections, cues, statements, terms, values
from brain_cli.model import Range

_A_SLIP = 0.7


def is_no_amount(question: str, value: str) -> bool:
    """The question asks how much, and the value is a day or a code. "2-3" and "27:40" may do."""
    shapes = values.shapes(value) if any(map(str.isalpha, value)) else set()
    return cues.kind_asked(question) == "amount" and bool(shapes) and not shapes & {"number", "sum"}


def slip(correction: str, text: str) -> Range | None:
    """The one value of the text that differs from the correction's by a character or two."""
    given = [value.text for value in values.find(correction) if len(value.text) > 3]
    alike = [
        place
        for _, place in values.places(text, Range(0, len(text)))
        if any(_A_SLIP <= SequenceMatcher(None, new, place.of(text)).ratio() < 1 for new in given)
    ]
    return alike[0] if len(alike) == 1 else None


def choose(
    correction: str, text: str, place: Range, asked: set[str], marked: Swap | None
) -> Swap | None:
    """A day for a day, a sum for a sum. "14 January" is two values side by side."""
    given, held = (
        values.places(correction, corrections.assertion(correction)),
        values.places(text, place),
    )
    both = {where.of(correction) for _, where in given} & {where.of(text) for _, where in held}
    new = [(shape, where) for shape, where in given if where.of(correction) not in both]
    has_each = not Counter(shape for shape, _ in new) - Counter(shape for shape, _ in held)
    if marked and marked.new and not has_each:
        new = [(shape, where) for shape, where in new if where.overlaps(marked.new)] or new
    if not new:
        return None
    denied = corrections.denied(correction)
    old = [
        (shape, where)
        for shape, where in held
        if where.of(text) not in both and not asked.issuperset(terms.key_terms(where.of(text)))
    ]
    options = values.runs_like(new, old)
    value = statements.extent([where for _, where in new])

    subject = corrections.substance(correction) - set(terms.key_terms(value.of(correction)))
    surely, perhaps = _labelled(text, place, options, asked | subject, subject)
    if marked and values.places(text, marked.old) and not any(map(marked.old.overlaps, options)):
        perhaps = []

    def fit(option: Range) -> tuple[bool, bool, bool, float, bool]:
        alike = SequenceMatcher(None, option.of(text), value.of(correction)).ratio()
        return (
            bool(denied.intersection(terms.key_terms(option.of(text)))),
            option in surely,
            bool(marked and marked.old.overlaps(option)),
            alike if alike >= _A_SLIP and asked else 0.0,
            option in perhaps,
        )

    fits = [fit(option) for option in options]
    if not fits or fits.count(max(fits)) > 1 or (marked and not any(max(fits))):
        return None
    marks = marked or (None, None)
    was = units.Figure(text, options[fits.index(max(fits))], place, marks[0])
    becomes = units.Figure(correction, value, corrections.bare_value(correction), marks[1])
    return Swap(*units.widened(was, becomes, asked))


def _labelled(
    text: str, place: Range, options: list[Range], asked: set[str], subject: set[str]
) -> tuple[list[Range], list[Range]]:
    """The values whose label was surely asked for, and those whose label may have been.

    Labels come first, as in "front 33 rear 30", or last, as in "33 front 30 rear".
    """
    last = {o: terms.content_words(text[: o.start][-40:])[-1:] for o in options}
    before = [option for option in options if asked.intersection(map(terms.stem, last[option]))]
    labels = {o: terms.key_terms(text[units.end(text, o) : place.stop])[:1] for o in options}
    after = [option for option in options if asked.intersection(labels[option])]
    if len(options) < 2 or not (after and all(labels.values())):
        return [], before
    lead = terms.key_terms(text[place.start : options[0].start])
    if lead and before and options[0] not in before:
        return [], before
    is_named = any(subject.intersection(labels[option]) for option in after)
    is_sure = len(lead) != 1 or is_named or options[-1] in after
    return (after, []) if is_sure else ([], [*before, *after])
