"""Adjusts the fitted chances where the question's words, or the user's verdicts, leave no doubt."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.core.answer import quoting
from brain_cli.core.answer.confidence import TRUSTED_LESSON
from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, names, statements, swaps, terms, values
from brain_cli.model import Range

_PLAUSIBLE, _VOUCHED_FOR = 0.1, 0.95
_LESSON_ODDS = 10
# Enough to be shown (compose.WORTH_SHOWING), and too little to join a list.
_ONLY_A_DOUBT = 0.14
_ONLY_A_SOURCE = 0.04
_FAR_BEHIND = 6.0
_WORDS_OF_A_SIBLING = 2
_OUTSIDE_THE_PERIOD = _ANOTHER_NAME = 0.2


def by_period(query: Query, found: Sequence[Evidence], chances: Sequence[float]) -> list[float]:
    """Notes of the period that was asked about come first, and then those that held during it."""
    within = [bool(e.hit.candidate.signal("date")) for e in found]
    by_then = [
        fits or not query.is_before(e.hit.memory.at) for e, fits in zip(found, within, strict=True)
    ]
    for fitting in (within, by_then):
        pairs = list(zip(fitting, chances, strict=True))
        if any(fits and p > 0.5 for fits, p in pairs):
            return [p if fits else p * _OUTSIDE_THE_PERIOD for fits, p in pairs]
    return list(chances)


def by_plain_words(
    query: Query, found: Sequence[Evidence], chances: Sequence[float]
) -> list[float]:
    """Where the words leave no doubt they count, since a reader this small misses such things."""
    pairs = list(zip(found, chances, strict=True))
    promising = (e for e, p in pairs if p > _PLAUSIBLE or (e.alone and e.alone.leads_on > 0))
    if all(query.names & evidence.missing(query) for evidence in promising):
        return [p * _ANOTHER_NAME for p in chances]
    # The members of a list are no rivals.
    likely = [e for e, p in pairs if p > 0.5 and e.mark.wants_list <= 0]
    has_match = any(p > _PLAUSIBLE and not evidence.missing(query) for evidence, p in pairs)
    restated = {e.hit.outdated_by: p for e, p in reversed(pairs) if p > 0.5}
    exact = {e.hit.id: own[0].of(e.note) for e in found if (own := quoting.labelled(query, e))}
    adjusted = []
    for evidence, p in pairs:
        # A correction must not answer for the fact beside the one that it corrected.
        is_beside = exact.get(evidence.hit.resolved.read_in or "", "") not in evidence.note
        if (
            is_beside
            or cues.is_about_a_relative(evidence.sentence, query.text)
            or _is_for_another_question(query, evidence)
            or any(_is_for_another_part(query, evidence, e) for e, p in pairs if p > _PLAUSIBLE)
            or any(_is_anothers(query, evidence, other) for other in likely)
            or (has_match and _is_sibling(query, evidence))
        ):
            adjusted.append(0.0)
        elif any(_is_only_later(query, evidence, other) for other in likely):
            adjusted.append(min(p, _ONLY_A_SOURCE))
        elif any(_is_unconnected(query, evidence, other) for other in likely):
            adjusted.append(min(p, _ONLY_A_DOUBT))
        elif cues.is_passing(evidence.sentence):
            adjusted.append(p)
        else:
            adjusted.append(max(p, restated.get(evidence.hit.id, 0.0)))
    return adjusted


def _is_for_another_question(query: Query, evidence: Evidence) -> bool:
    """A correction that is only a value takes its subject from the question it was given for."""
    hit, taught = evidence.hit, evidence.hit.candidate.taught
    if hit.memory.kind != "correction" or not hit.memory.question:
        return False
    if query.names and query.names <= evidence.missing(query):
        return True
    is_bare = evidence.value_words >= set(terms.words(evidence.note))
    return is_bare and not hit.resolved.effects and not (taught and taught.is_reworded)


def _is_for_another_part(query: Query, correction: Evidence, note: Evidence) -> bool:
    """The note that it corrects has a word of the question, and the value, in another statement."""
    if correction.hit.resolved.read_in != note.hit.id:
        return False
    first = Range(note.value.start, note.value.start + 1)
    statement = statements.around(note.note, first).of(note.note)
    return bool(query.found_in(statement) & correction.missing(query))


def _is_only_later(query: Query, corrected: Evidence, other: Evidence) -> bool:
    """A correction changes its own note, and no other that has more of the question."""
    own, taught = corrected.hit.resolved, corrected.hit.candidate.taught
    if taught and taught.is_reworded:
        return False
    is_corrected = own.read_in or corrected.at > own.memory.at.timestamp()
    are_apart = (own.read_in or own.memory.id) not in (other.hit.id, other.hit.resolved.read_in)
    return bool(is_corrected) and are_apart and other.missing(query) < corrected.missing(query)


def _is_anothers(query: Query, evidence: Evidence, other: Evidence) -> bool:
    """Whose it is tells the two apart: "Tom's password" and "the password"."""
    asked = cues.owners(query.text)
    if evidence.hit.memory.kind == "correction":
        return bool(asked & evidence.missing(query) - other.missing(query))
    opening = " ".join(evidence.sentence.split()[:2])
    owner = cues.owners(opening) - query.rarity.keys() - set(terms.index_terms(other.text))
    is_apart = owner and not asked and query.found_in(opening)
    return bool(is_apart) and evidence.follows(other) and not cues.announces_change(evidence.text)


def _is_unconnected(query: Query, later: Evidence, earlier: Evidence) -> bool:
    """It shares no word with an earlier answer, so nothing says that it changes that one."""
    matched = query.rarity.keys() - earlier.missing(query)
    if not (matched and later.follows(earlier)) or later.hit.memory.kind == "correction":
        return False
    lacking = terms.share(matched, later.missing(query))
    if earlier.stands_beside(later):
        return lacking > 0.5
    is_tied = set(terms.key_terms(earlier.sentence)) & set(terms.key_terms(later.text))
    return lacking == 1 and not is_tied


def _is_sibling(query: Query, evidence: Evidence) -> bool:
    """It has the question's words but for one, and another thing's name in that one's place."""
    if len(missing := evidence.missing(query)) != 1:
        return False
    if missing == cues.closing_verb(query.text) - query.names:
        return False
    other_name = query.names & missing and names.name_terms(evidence.text) - evidence.value_words
    sides = set(swaps.swapped(query.text, missing, evidence.text))
    rest = evidence.sentence.replace(evidence.words, " ").strip(" .") or evidence.sentence
    # In a longer sentence, any word may follow the question's by chance.
    is_short = len(set(terms.key_terms(rest)) - query.rarity.keys()) <= _WORDS_OF_A_SIBLING
    asked, said = (text.replace(" the ", " ") for text in (query.text, evidence.text))
    said = said.replace(evidence.words, " . ") if values.find(evidence.words) else said
    swapped = "before" in sides or (is_short and "after" in swaps.swapped(asked, missing, said))
    return swapped or bool(other_name and not cues.announces_change(evidence.text))


def by_lessons(query: Query, found: Sequence[Evidence], chances: Sequence[float]) -> list[float]:
    """The user's verdict holds for the same question, and for a rewording that it may answer."""
    best_read = max(e.alone.answers for e in found if e.alone)
    lessons = [
        0.0 if lesson and not _is_same(e) and (is_behind or _is_sibling(query, e)) else lesson
        for e in found
        for lesson in [e.hit.candidate.signal("lesson")]
        for is_behind in [e.alone and e.alone.answers < best_read - _FAR_BEHIND]
    ]
    vouched = [
        (taught.judged_at, p, number)
        for number, (e, p) in enumerate(zip(found, chances, strict=True))
        if (taught := e.hit.candidate.taught) and taught.is_reworded
        if lessons[number] >= TRUSTED_LESSON and (taught.is_same or p >= _PLAUSIBLE)
    ]
    if not vouched:
        factors = (1 + _LESSON_ODDS * max(lesson, 0) for lesson in lessons)
        return [p * f / (1 - p + p * f) for p, f in zip(chances, factors, strict=True)]
    judged_at, _, best = max(vouched)
    # The user judged it with every note until then in the store.
    is_one_of_many = found[best].mark.wants_list > 0 or cues.is_many_valued(found[best].sentence)
    doubted = [
        p / 10 if e.at <= judged_at and not is_one_of_many else p
        for e, p in zip(found, chances, strict=True)
    ]
    doubted[best] = max(chances[best], _VOUCHED_FOR)
    return doubted


def _is_same(evidence: Evidence) -> bool:
    taught = evidence.hit.candidate.taught
    return bool(taught and taught.is_same)
