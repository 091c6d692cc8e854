"""Has the reader say whether the later of two notes changes a value in the earlier.

It is asked from both ends: what the later one changed, and then what that value became.
`python -m training.fit_sleep` fits the weights, on people whom the reader was not trained on.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_cli.core.sleep import announced
from brain_cli.core.sleep.neighbours import Pair
from brain_cli.encoders.protocols import Mark, Reader, what_it_became, what_it_changed
from brain_cli.language import cues, names, statements, terms, values, windows
from brain_cli.model import Range

_HOPELESS = -3.0
_SAME_FORM = 0.4
_ESSAY_CHARS = 800
_UNREAD = Mark(0.0, 0.0, 0.0, 0.0, Range(0, 0), 1.0)


class Comparison(NamedTuple):
    pair: Pair
    was: Range
    became: Range
    backward: Mark
    forward: Mark
    is_announced: bool = False
    """The words leave no doubt, and the reader was not asked."""

    @property
    def old_words(self) -> str:
        return self.was.of(self.pair.old.note.text)

    @property
    def new_words(self) -> str:
        return self.became.of(self.pair.new.note.text)


def compare(reader: Reader, pairs: Sequence[Pair]) -> list[Comparison]:
    """Those that may be a change."""
    plain = [
        Comparison(pair, was, became, _UNREAD, _UNREAD, is_announced=True)
        for pair in pairs
        for was, became in announced.changes(pair)
    ]
    marks = reader.read([(what_it_changed(new.shown), old.shown) for old, new, _ in pairs])
    likely = [
        (pair, mark, was)
        for pair, mark in zip(pairs, marks, strict=True)
        if mark.answers > _HOPELESS and (was := pair.old.value(mark)).of(pair.old.note.text).strip()
    ]
    asked = [
        (what_it_became(was.of(old.note.text), windows.context(old.note.text, was)), new.shown)
        for (old, new, _), _, was in likely
    ]
    found = (
        Comparison(pair, was, pair.new.value(forward), backward, forward)
        for (pair, backward, was), forward in zip(likely, reader.read(asked), strict=True)
    )
    return [
        one
        for one in (*plain, *found)
        if _differ(one.old_words, one.new_words) and not _is_between_essays(one)
    ]


def _is_between_essays(one: Comparison) -> bool:
    """Two long texts on a subject say many things differently, and only a figure is a change."""
    shorter = min(len(one.pair.old.note.text), len(one.pair.new.note.text))
    has_figures = values.shapes(one.old_words) & values.shapes(one.new_words)
    return shorter > _ESSAY_CHARS and not has_figures


def _differ(old: str, new: str) -> bool:
    ours, theirs = set(terms.words(old)), set(terms.words(new))
    return not (ours <= theirs or theirs <= ours)


def features(one: Comparison, others: Sequence[Comparison]) -> dict[str, float]:
    """`others` are the comparisons that share a note with this one."""
    old, new = one.pair.old.note.text, one.pair.new.note.text
    before, after = _sentence(old, one.was), _sentence(new, one.became)
    subject = set(terms.key_terms(statements.around(old, one.was).of(old)))
    subject -= set(terms.key_terms(one.old_words))
    has = set(terms.key_terms(one.pair.new.shown))
    named = names.name_terms(before) & subject
    strangers = names.name_terms(after) - set(terms.key_terms(f"{one.new_words} {old[:2_000]}"))
    shapes = values.shapes(one.old_words), values.shapes(one.new_words)
    rivals = [
        _evidence(other)
        for other in others
        if other.pair.new.key == one.pair.new.key and other.became.overlaps(one.became)
        if other.pair.old.key != one.pair.old.key
    ]
    return {
        "backward": one.backward.answers / 4,
        "forward": one.forward.answers / 4,
        "weaker": min(one.backward.answers, one.forward.answers) / 4,
        "behind a rival": max(min(_evidence(one) - max(rivals, default=-8.0), 0.0), -8.0) / 4,
        "sure of both values": min(one.backward.sureness, one.forward.sureness),
        "closeness": one.pair.closeness,
        "same subject": terms.share(subject, has),
        "names the old value": terms.share(set(terms.key_terms(one.old_words)), has),
        "lacks a name": float(bool(named - has)),
        "has another name": float(bool(strangers)),
        "same shape": float(bool(shapes[0] & shapes[1])),
        "other shape": float(shapes[0] != shapes[1]),
        "announces a change": float(cues.announces_change(after)),
        "passing": float(cues.is_passing(after)),
        "many valued": float(cues.is_many_valued(after) and cues.is_many_valued(before)),
    }


def may_be_a_series(one: Comparison) -> bool:
    """Each entry of a log has a new figure, and none of them replaces another."""
    before = _sentence(one.pair.old.note.text, one.was)
    after = _sentence(one.pair.new.note.text, one.became)
    known = set(terms.words(before))
    added = " ".join(word for word in terms.words(after) if word not in known)
    has_figures = all(re.search(r"\d", words) for words in (one.old_words, one.new_words))
    return (
        has_figures
        and terms.share(set(terms.key_terms(before)), set(terms.key_terms(after))) >= _SAME_FORM
        and not cues.tells_a_state(before)
        and (cues.is_a_repeat(added) or not cues.announces_change(added))
    )


def _evidence(one: Comparison) -> float:
    return one.backward.answers + one.forward.answers


def _sentence(text: str, value: Range) -> str:
    return statements.sentences_around(text, value).of(text)
