"""Applies the changes that the reader is sure of, and proposes the likeliest of the rest."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from brain_cli.core.revisions import change, review
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep.compare import Comparison, features, may_be_a_series
from brain_cli.encoders.manifest import READER_FOLDER
from brain_cli.encoders.protocols import sigmoid
from brain_cli.language import cues, deadlines, spans, terms
from brain_cli.store.store import Store

WEIGHTS_FILE = READER_FOLDER / "changes.json"
# `python -m training.fit_sleep` reports what each threshold gets right and wrong.
SURE = 0.8
WORTH_ASKING = 0.2
_NOTES_FOR_A_PROPOSAL, _FEWEST_PROPOSALS, _MOST_PROPOSALS = 15, 3, 10
_SURE_OF_THE_WORDS = 0.5
_IF_ANNOUNCED = 3.0


class Rated(NamedTuple):
    chance: float
    comparison: Comparison


def feature_rows(compared: Sequence[Comparison]) -> list[dict[str, float]]:
    by_new = defaultdict(list)
    for one in compared:
        by_new[one.pair.new.key].append(one)
    return [features(one, by_new[one.pair.new.key]) for one in compared]


def rate(compared: Sequence[Comparison], weights: Mapping[str, float], shift: float) -> list[Rated]:
    """The likeliest first."""
    logits = (
        weights["bias"] + shift + sum(weights[name] * value for name, value in row.items())
        for row in feature_rows(compared)
    )
    rated = (
        Rated(sigmoid(_IF_ANNOUNCED + shift if one.is_announced else logit), one)
        for logit, one in zip(logits, compared, strict=True)
    )
    return sorted(rated, key=lambda one: -one.chance)


def choose(rated: Sequence[Rated], notes_read: int) -> Iterator[tuple[Rated, bool]]:
    """Each with whether it is sure. A value is changed once: by the first note that surely does."""
    sure = sorted(filter(_is_sure, rated), key=lambda one: one.comparison.pair.new.note.at)
    likely = [one for one in rated if _is_worth_asking(one) and not _is_sure(one)]
    room = min(max(notes_read // _NOTES_FOR_A_PROPOSAL, _FEWEST_PROPOSALS), _MOST_PROPOSALS)
    taken: list[Comparison] = []
    for one in (*sure, *likely):
        own = one.comparison
        if not any(
            c.pair.old.note.id == own.pair.old.note.id and c.was.overlaps(own.was) for c in taken
        ):
            if not _is_sure(one) and (room := room - 1) < 0:
                return
            taken.append(own)
            yield one, _is_sure(one)


def _is_worth_asking(rated: Rated) -> bool:
    """A page on one subject seldom changes a page on another without saying so."""
    old, new = rated.comparison.pair.old, rated.comparison.pair.new
    titles = [terms.phrase(part.note.title or "") for part in (old, new)]
    # A title with a figure in it is a day's or a meeting's, and names no subject.
    are_subjects = all(title and not any(map(str.isdigit, title)) for title in titles)
    are_apart = are_subjects and titles[0] != titles[1]
    says_so = cues.announces_change(new.place.of(new.note.text))
    return rated.chance >= WORTH_ASKING and (says_so or not are_apart)


def _is_sure(rated: Rated) -> bool:
    own = rated.comparison
    is_entitled = own.pair.new.note.may_overrule(own.pair.old.note)
    sureness = min(own.backward.sureness, own.forward.sureness)
    is_clear = sureness >= _SURE_OF_THE_WORDS and not may_be_a_series(own)
    return rated.chance >= SURE and is_clear and is_entitled


def apply(store: Store, compared: Sequence[Comparison], notes_read: int, today: date) -> None:
    """Called inside a write."""
    resolver = Resolver(store)
    undecided = [one for one in compared if _is_undecided(store, resolver, one)]
    rated = rate(undecided, json.loads(WEIGHTS_FILE.read_bytes()), review.shift(store))
    for (chance, one), is_sure in choose(rated, notes_read):
        old, new = one.pair.old.note, one.pair.new.note
        # Until its day, the old value is still true.
        starts = deadlines.starts(one.pair.new.place.of(new.text), new.at.date())
        is_due = not starts or starts <= today
        change.revise(
            store, old.id, new.id, new.at.timestamp(), spans.select(old.text, one.was),
            replacement=spans.select(new.text, one.became), decided_by="local model",
            state="applied" if is_sure and is_due else "proposed", confidence=round(chance, 3),
        )  # fmt: skip


def _is_undecided(store: Store, resolver: Resolver, one: Comparison) -> bool:
    """Both values stand, and neither the user nor a model has had a word on these two notes."""
    old, new = resolver.of(one.pair.old.note), resolver.of(one.pair.new.note)
    revised = store.revisions.of([old.memory.id, new.memory.id])
    return (
        old.memory.status == new.memory.status == "current"
        and not any(change.place.overlaps(one.was) for change in old.changes)
        and not any(change.place.overlaps(one.became) for change in new.changes)
        and not any(
            {r.target, r.by} == {old.memory.id, new.memory.id}
            and (r.state != "applied" or not r.span or r.target == new.memory.id)
            for r in revised
        )
    )
