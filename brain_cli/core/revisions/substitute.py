"""Finds the words of a statement that a correction replaces, and the words that replace them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

from brain_cli.core.revisions import splice, units
from brain_cli.language import corrections, cues, names, statements, terms, values
from brain_cli.model import Range

_WORD = re.compile(r"[^\s(\"“]*[\w%+#](?=[^\w\s]*(?:\s|$))")
_BEFORE_A_VALUE = re.compile(
    r"(?:\b(?:is|are|was|were)|[:=]|\s[-–—])\s+(?:(?:an?|the|on|at|in)\s+)?$"
)
_LONGEST_VALUE_TERMS = 6
_LONGEST_BARE_VALUE = 4
_A_SLIP = 0.7


class Swap(NamedTuple):
    old: Range
    new: Range | None
    """None if the statement is left out, and the correction is read by itself."""


def choose(
    correction: str, question: str, text: str, place: Range, marked: Swap | None
) -> Swap | None:
    """`marked` has the values that the reader saw. None if it could mean several facts."""
    asked, held = set(terms.key_terms(question)), set(terms.key_terms(place.of(text)))
    said, given = corrections.substance(correction), values.find(correction)
    figures = {term for value in given for term in terms.key_terms(value.text)}
    restated = said & (held | asked) - figures
    is_sentence = len(said) > 1 and bool(restated & held) and len(restated) >= len(held & asked) / 2
    swap = _by_shape(correction, text, place, asked, marked)
    names_none = figures and not (asked or restated)
    if not (swap or names_none) and len(said - restated) <= _LONGEST_BARE_VALUE:
        swap = _by_words(correction, text, place, asked, marked and marked.old)
    if not (swap or is_sentence) and cues.asks_yes_or_no(question):
        # "She eats fish now" is no value to put in the place of "vegetarian".
        return Swap(place, None) if len(held - asked) < 2 else None
    swap = swap or marked
    if swap and (
        is_no_amount(question, swap.old.of(text))
        or (swap is marked and len(values.places(text, swap.old)) > len(given) > 0)
    ):
        return None
    if swap and swap.new:
        value = _whole_name(correction, swap.new, asked)
        value = splice.whole_phrase(correction, value, place.of(text))
        subject = held - set(terms.key_terms(swap.old.of(text)))
        more = said - restated - set(terms.key_terms(value.of(correction)))
        # The user's own sentence is better, if it says no less than the note did.
        loses_nothing = subject <= said or (len(more) > 1 and len(subject - asked - said) < 2)
        if not (is_sentence and loses_nothing):
            if not (old := splice.item(correction, text, swap.old, value)):
                return None
            old, value = splice.aligned(correction, text, place, old, value)
            if ends := splice.fitted(correction, text, place, old, value):
                return Swap(units.less_its_sign(text, ends[0], ends[1].of(correction)), ends[1])
    return _whole_statement(correction, text, place, held - asked, is_sentence=is_sentence)


def _whole_statement(
    correction: str, text: str, place: Range, unasked: set[str], *, is_sentence: bool
) -> Swap | None:
    """None if that would lose a value that the correction does not give."""
    figures, asserted = len(values.places(text, place)), corrections.assertion(correction)
    if figures > max(len(values.find(correction)), 1):
        return None
    if is_sentence and place.of(text).strip() == text.strip():
        return Swap(place, asserted)
    if is_sentence:
        return Swap(_without_full_stop(text, place), _without_full_stop(correction, asserted))
    return Swap(place, None) if figures < 2 and len(unasked) <= _LONGEST_VALUE_TERMS else None


def is_no_amount(question: str, value: str) -> bool:
    """The question asks how much, and the value is a day, a time or a code."""
    shapes = values.shapes(value)
    return cues.kind_asked(question) == "amount" and bool(shapes) and not shapes & {"number", "sum"}


def _whole_name(correction: str, value: Range, asked: set[str]) -> Range:
    """A correction that is only a name means all of it, whichever part was marked."""
    bare = corrections.bare_value(correction)
    words = [word for word in bare.of(correction).split() if word not in ("of", "the", "and")]
    is_a_name = all(word[0].isupper() for word in words) and not values.find(bare.of(correction))
    names_the_subject = set(terms.key_terms(words[0] if words else "")) & asked
    return bare if is_a_name and bare.covers(value) and not names_the_subject else value


def slip(correction: str, text: str) -> Range | None:
    """The one value of the text that differs from the correction's by a character or two."""
    given = [value.text for value in values.find(correction) if len(value.text) > 3]
    alike = [
        place
        for _, place in values.places(text, Range(0, len(text)))
        if any(_A_SLIP <= SequenceMatcher(None, new, place.of(text)).ratio() < 1 for new in given)
    ]
    return alike[0] if len(alike) == 1 else None


def _without_full_stop(text: str, place: Range) -> Range:
    """Among other statements, the note's own punctuation stays."""
    return Range(place.start, place.start + len(place.of(text).rstrip(".!")))


def _by_shape(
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


def _by_words(
    correction: str, text: str, place: Range, asked: set[str], value: Range | None
) -> Swap | None:
    """The old value is among the statement's words that neither question nor correction has."""
    said, denied = corrections.substance(correction), corrections.denied(correction)
    given = corrections.new_words(correction, asked.union(terms.key_terms(place.of(text))))
    if len(given) != 1 or (value and not denied and given[0] != corrections.bare_value(correction)):
        return None
    (new,), runs = given, _runs(text, place, asked | said - denied)
    is_name = bool(names.name_terms(f"and {new.of(correction)}"))
    anchor = terms.words(correction[corrections.assertion(correction).start : new.start])[-1:]
    tests: list[Callable[[Range], object]] = [
        lambda run: denied.intersection(terms.key_terms(run.of(text))),
        lambda run: anchor and terms.words(text[place.start : run.start])[-1:] == anchor,
        lambda run: bool(values.find(run.of(text))) == bool(values.find(new.of(correction))),
        lambda run: is_name and run.start > place.start and names.name_terms(f"and {run.of(text)}"),
        lambda run: _BEFORE_A_VALUE.search(text, place.start, run.start),
    ]
    figures = values.places(correction, new)
    if figures and len(correction[new.start : figures[0][1].start].split()) > 1:
        return None  # "Paid him 20" is a story, and no value.
    if value and not denied:
        return Swap(value, new)
    for test in tests:
        runs = list(filter(test, runs)) or runs
    if len(runs) != 1 or len(terms.key_terms(runs[0].of(text))) > _LONGEST_VALUE_TERMS:
        return None
    return Swap(value if value and runs[0].covers(value) else runs[0], new)


def _runs(text: str, place: Range, known: set[str]) -> list[Range]:
    """Each run of words with terms beyond the known ones. "Bank of England" is one run."""
    runs: list[Range] = []
    for word in _WORD.finditer(text, *place):
        if set(terms.key_terms(word.group())) - known:
            last = runs[-1] if runs else None
            between = text[last.stop : word.start()] if last else ""
            in_a_name = last and last.of(text).istitle() and word.group().istitle()
            same_case = last and last.of(text)[0].isupper() == word.group()[0].isupper()
            joins = (between == " " and same_case) or (
                in_a_name and between in (" of ", " the ", ". ")
            )
            runs.append(Range(runs.pop().start if joins else word.start(), word.end()))
    return runs
