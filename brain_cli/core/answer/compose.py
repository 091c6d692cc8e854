"""Puts an answer together from the statements that were weighed, in the notes' own words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from brain_cli.core.answer import draft, quoting, revised
from brain_cli.core.answer.draft import Draft, Part
from brain_cli.core.answer.read import Evidence
from brain_cli.core.answer.weigh import Weighed, would_change
from brain_cli.core.recall.pipeline import Recalled
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, statements, terms, values
from brain_cli.model import Range
from brain_cli.results import Earlier

# `python -m training.fit` reports what each threshold gets right and wrong.
ENOUGH = 0.5
WORTH_SHOWING = 0.12
_WORTH_CITING = 0.03
_MOST_DOUBTFUL = 3
_IN_A_LIST = 0.15
_WAS_THE_ANSWER = 0.5
_SURELY_WAS = 0.65
_LAST_OF_A_SERIES = 0.4
_MOST_LISTED = 8


def compose(recalled: Recalled, weighed: Sequence[Weighed]) -> Draft:
    query = recalled.query
    best = _last_time(query, weighed)
    likeliest = sorted(weighed, key=lambda one: -one.answers)
    listed = _listed(likeliest)
    chance = likeliest[0].answers if listed else best.stands
    # Of a series that surely happened, the likeliest last is given with its date.
    is_a_series = cues.asks_for_an_event(query.text) and chance >= _LAST_OF_A_SERIES
    # What surely was the answer is given, with the later note that puts it in doubt.
    if chance < ENOUGH and (likeliest[0] if is_a_series else best).answers < _SURELY_WAS:
        closest = (one.evidence for one in likeliest if one.answers >= WORTH_SHOWING)
        return Draft(chance=chance, closest=[_part(query, evidence) for evidence in closest])
    if listed:
        drafted = draft.of_parts(
            recalled, [_part(query, e, in_a_list=True) for e in listed], chance
        )
        # What may belong too follows as further sources, and is not stated.
        maybe = (_part(query, e).focused() for e, p, _ in likeliest if p >= _WORTH_CITING)
        sources = draft.distinct([*drafted.sources, *maybe])
        return replace(drafted, sources=sources[: len(drafted.sources) + _MOST_DOUBTFUL])
    return _single(recalled, best, likeliest)


def _last_time(query: Query, weighed: Sequence[Weighed]) -> Weighed:
    """The likeliest to stand. An event that recurs in the same words is another event each time."""
    best = weighed[0]
    if cues.asks_for_an_event(query.text):
        for one in (one for one in weighed if one.stands >= ENOUGH):
            if one.evidence.follows(best.evidence) and not values.find(one.evidence.words):
                best = one
    return best


def _single(recalled: Recalled, best: Weighed, likeliest: Sequence[Weighed]) -> Draft:
    """Its sources go on with a later note that may have changed it, then what led up to it."""
    query, answer = recalled.query, best.evidence
    shown = [one.evidence for one in likeliest if one.answers >= _WORTH_CITING]
    rivals = [one for one in likeliest if would_change(one.evidence, answer)]
    rivals = [one for one in rivals if not answer.stands_beside(one.evidence)]
    later = [one.evidence for one in rivals[:2] if one.answers >= _WORTH_CITING]
    is_in_doubt = later and rivals[0].answers >= WORTH_SHOWING and not answer.backwards
    is_in_doubt = is_in_doubt and _may_be_about(query, later[0], answer)
    before = [e for e, p, _ in likeliest if p >= _WAS_THE_ANSWER and would_change(answer, e)]
    before = [e for e in before if not (answer.backwards or e.stands_beside(answer))]
    leading = [e for e, _, _ in likeliest if e.alone and e.alone.leads_on > 0][:1]
    earlier = [Earlier(e.words, e.hit.id, e.hit.memory.at) for e in before if e.words]
    drafted = draft.of_parts(recalled, [_part(query, answer, earlier)], best.stands)
    if drafted.earlier and answer.hit.memory.kind != "correction":
        stale = [*earlier, *drafted.earlier]
        drafted = draft.of_parts(recalled, [_part(query, answer, stale)], best.stands)
    more = (
        replace(_part(query, e).focused(), outdated_by=answer.hit.id if e in before else None)
        for e in (*later, *leading, *before, *shown)
    )
    proposed = (
        [] if is_in_doubt or answer.backwards else revised.proposed(recalled.resolver, answer)
    )
    doubts = [*proposed, *(e.hit for e in later if is_in_doubt)]
    room = max(draft.MOST_SOURCES, len(drafted.sources))
    return replace(
        drafted,
        sources=draft.distinct([*drafted.sources, *proposed, *more])[:room],
        drawn_from=[*drafted.drawn_from, *(one.source for one in earlier)],
        earlier=sorted([*drafted.earlier, *earlier], key=lambda one: one.at, reverse=True),
        maybe_changed_by=doubts[0].id if doubts else None,
    )


def _may_be_about(query: Query, later: Evidence, answer: Evidence) -> bool:
    """With no word in common and no word of a change, fewer than one in ten is a change."""
    subject = {*query.rarity, *terms.key_terms(answer.sentence)}
    return cues.announces_change(later.text) or not subject.isdisjoint(terms.key_terms(later.text))


def _listed(likeliest: Sequence[Weighed]) -> list[Evidence]:
    """Every statement that answers, oldest first, if they do not replace one another."""
    likely = [one.evidence for one in likeliest if one.answers >= _IN_A_LIST][:_MOST_LISTED]
    if sum(evidence.mark.wants_list for evidence in likely) <= 0:
        likely = [one.evidence for one in likeliest if one.answers >= _WAS_THE_ANSWER]
        if len(likely) < 2 or not all(map(_is_one_of_many, likely)):
            return []
    kept: list[Evidence] = []
    for evidence in likely:
        if not any(evidence.has_value_of(other) for other in kept):
            kept.append(evidence)
    return sorted(kept, key=lambda evidence: (evidence.at, evidence.window))


def _is_one_of_many(evidence: Evidence) -> bool:
    said = statements.around(evidence.note, evidence.value).of(evidence.note)
    return cues.is_many_valued(said) and not cues.announces_change(said) and not values.find(said)


def _part(
    query: Query, evidence: Evidence, stale: Sequence[Earlier] = (), *, in_a_list: bool = False
) -> Part:
    """The widest place around the value that reads well and repeats no stale value."""
    if not (in_a_list or query.asks_when) and (plain := quoting.labelled(query, evidence)):
        return Part(evidence.hit, *plain)
    if not evidence.words:
        return Part(evidence.hit, quoting.trimmed(evidence.note, evidence.window))
    current = {*terms.key_terms(evidence.words), *query.rarity}
    old = [set(terms.key_terms(one.text)) - current for one in stale]

    def is_clean(place: Range) -> bool:
        has = set(terms.key_terms(place.of(evidence.note)))
        return all(terms.share(value, has) < 0.5 for value in old)

    clean = filter(is_clean, quoting.around_value(query, evidence, in_a_list=in_a_list))
    place = next(clean, evidence.value)
    return Part(evidence.hit, place, evidence.value if place.covers(evidence.value) else None)
