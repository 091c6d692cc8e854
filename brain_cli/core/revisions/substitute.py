"""Finds the words of a statement that a correction replaces, and the words that replace them."""

from __future__ import annotations

import re
from collections.abc import Callable

from brain_cli.core.revisions import figures, splice, units
from brain_cli.core.revisions.splice import Swap
from brain_cli.language import corrections, cues, names, terms, values
from brain_cli.model import Range

_WORD = re.compile(r"[^\s(\"“]*[\w%+#](?=[^\w\s]*(?:\s|$))")
_BEFORE_A_VALUE = re.compile(
    r"(?:\b(?:is|are|was|were)|[:=]|\s[-–—])\s+(?:(?:an?|the|on|at|in)\s+)?$"
)
_LONGEST_VALUE_TERMS = 6
_LONGEST_BARE_VALUE = 4


def choose(
    correction: str, question: str, text: str, place: Range, marked: Swap | None
) -> Swap | None:
    """`marked` has the values that the reader saw. None if it could mean several facts."""
    asked, held = set(terms.key_terms(question)), set(terms.key_terms(place.of(text)))
    said, given = corrections.substance(correction), values.find(correction)
    in_figures = {term for value in given for term in terms.key_terms(value.text)}
    restated = said & (held | asked) - in_figures
    is_sentence = len(said) > 1 and bool(restated & held) and len(restated) >= len(held & asked) / 2
    swap = figures.choose(correction, text, place, asked, marked)
    names_none = in_figures and not (asked or restated)
    if not (swap or names_none) and len(said - restated) <= _LONGEST_BARE_VALUE:
        swap = _by_words(correction, text, place, asked, marked and marked.old)
    if not (swap or is_sentence) and cues.asks_yes_or_no(question):
        # "She eats fish now" is no value to put in the place of "vegetarian".
        return Swap(place, None) if len(held - asked) < 2 else None
    swap = swap or marked
    if swap and (
        figures.is_no_amount(question, swap.old.of(text))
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
    held, asserted = len(values.places(text, place)), corrections.assertion(correction)
    if held > max(len(values.find(correction)), 1):
        return None
    if is_sentence and place.of(text).strip() == text.strip():
        return Swap(place, asserted)
    if is_sentence:
        return Swap(_without_full_stop(text, place), _without_full_stop(correction, asserted))
    return Swap(place, None) if held < 2 and len(unasked) <= _LONGEST_VALUE_TERMS else None


def _whole_name(correction: str, value: Range, asked: set[str]) -> Range:
    """A correction that is only a name means all of it, whichever part was marked."""
    bare = corrections.bare_value(correction)
    words = [word for word in bare.of(correction).split() if word not in ("of", "the", "and")]
    is_a_name = all(word[0].isupper() for word in words) and not values.find(bare.of(correction))
    names_the_subject = set(terms.key_terms(words[0] if words else "")) & asked
    return bare if is_a_name and bare.covers(value) and not names_the_subject else value


def _without_full_stop(text: str, place: Range) -> Range:
    """Among other statements, the note's own punctuation stays."""
    return Range(place.start, place.start + len(place.of(text).rstrip(".!")))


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
    inside = values.places(correction, new)
    if inside and len(correction[new.start : inside[0][1].start].split()) > 1:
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
