"""Works out what a correction is about."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from brain_cli.core.revisions import figures, substitute
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.splice import Swap
from brain_cli.language import corrections, cues, names, statements, swaps, terms, values
from brain_cli.model import SAID_KINDS, Episode, Range
from brain_cli.results import CorrectionEffect

_SURE_ANSWER = 0.8
_SAME_SHAPE = 1.5
_TERSE_TERMS = 4
_CHARS_READ = 50_000
_HALF = re.compile(r"(?!and )\S(?:(?! and ).)*(?: and (?=\S)|$)")
_GOES_ON = re.compile(r"[.@]\w")
_ATTRIBUTES = frozenset(terms.key_terms("name number code price answer date time right one"))


class Quoted(NamedTuple):
    """Words that the answer took from a memory, in that memory's current reading."""

    source: Resolved
    place: Range
    value: Range | None = None
    history: str = ""
    """What led up to the source: the notes that it replaced, and their questions."""


class Meaning(NamedTuple):
    effect: CorrectionEffect
    source: Resolved | None = None
    place: Range | None = None
    """In the source's reading."""
    replacement: Range | None = None
    """In the correction."""
    is_aside: bool = False
    """It is about the fact beside the answer, so the answer was not wrong."""


def interpret(
    text: str,
    episode: Episode | None,
    quoted: Sequence[Quoted],
    value: Range | None,
    is_known: Callable[[str], bool],
) -> Meaning:
    """`value` is the reader's mark in the correction. `is_known` says if any note has a term."""
    question = episode.question if episode else ""
    if not quoted:
        return Meaning("rejects" if _names_another_note(text, question, is_known) else "answers")
    first = quoted[0]
    if corrections.adds(text):
        return Meaning("adds", first.source, first.place)
    if episode and first.value:
        rest = corrections.without_subjects(text, _beside(question, first, first.value))
        text = rest if values.find(rest) else text
        value = value if value and value.of(text).strip() else None
    if episode and _denies_the_subject(text, question, first):
        return Meaning("rejects", first.source)
    if episode and corrections.disowns(text) and not _gives_a_figure(text, first):
        return Meaning(_disowned(text, question, first), first.source)
    if episode and _has_another_subject(text, " ".join([question, *map(_about, quoted)]), is_known):
        return Meaning("unrelated")
    if episode and (beside := _neighbour(text, question, quoted)):
        subject = " ".join(corrections.subject(text))
        swap = substitute.choose(text, subject, beside.source.reading.text, beside.place, None)
        return Meaning("replaces", beside.source, *swap, True) if swap else Meaning("unrelated")
    if not (quoted := [q for q in quoted if not episode or _is_about(text, episode, q, first)]):
        return Meaning("answers", first.source)
    if first.source.memory.kind not in SAID_KINDS:
        return Meaning("replaces", first.source, Range(0, len(first.source.reading.text)))
    return _replacement(text, question, quoted, first.source, value)


def _replacement(
    text: str, question: str, quoted: Sequence[Quoted], answered: Resolved, value: Range | None
) -> Meaning:
    """Which words of which source give way, if that is clear."""
    chosen = _statement(text, question, quoted)
    if not chosen or corrections.gives_no_value(text) or _is_an_event(text, question, chosen):
        return Meaning("ambiguous", answered)
    if _only_repeats(text, chosen):
        return Meaning("ambiguous" if cues.kind_asked(question) else "rejects", answered)
    source, chosen = chosen.source, _narrowed(text, question, chosen)
    marked = Swap(chosen.value, value) if chosen.value and value else None
    swap = substitute.choose(text, question, source.reading.text, chosen.place, marked)
    return Meaning("replaces", source, *swap) if swap else Meaning("ambiguous", source)


def _beside(question: str, quoted: Quoted, value: Range) -> set[str]:
    """The terms that only the note's other statements have."""
    note = quoted.source.reading.text
    own = f"{question} . {statements.around(note, value).of(note)}"
    return set(terms.key_terms(note[:_CHARS_READ])) - set(terms.key_terms(own))


def _about(quoted: Quoted) -> str:
    memory = quoted.source.memory
    labels = (memory.title, memory.speaker, *memory.tags, memory.question, quoted.history)
    return " . ".join(filter(None, [*labels, quoted.source.reading.text[:_CHARS_READ]]))


def _denies_the_subject(text: str, question: str, quoted: Quoted) -> bool:
    """ "That's ledger, not billing" says that the answer was about something else, and no more."""
    has = set(terms.index_terms(_about(quoted)))
    answered = set(terms.index_terms(quoted.place.of(quoted.source.reading.text)))
    denied = corrections.denied(text) & set(terms.key_terms(question))
    return (
        bool(denied)
        and (
            corrections.substance(text) <= has
            or not denied & answered
            or corrections.denies_an_owner(text)
        )
        and not _gives_a_figure(text, quoted)
    )


def _disowned(text: str, question: str, quoted: Quoted) -> CorrectionEffect:
    """The source stands. "Not me, I'm allergic to nuts" goes on to give the answer."""
    said = corrections.substance(corrections.without_disowning(text))
    said -= set(terms.key_terms(question))
    return "answers" if said and said.isdisjoint(terms.index_terms(_about(quoted))) else "rejects"


def _only_repeats(text: str, chosen: Quoted) -> bool:
    """Its words are elsewhere in the statement, so in the value's place they would say nothing."""
    if not chosen.value or corrections.denied(text) or values.find(text):
        return False
    note, said = chosen.source.reading.text, corrections.substance(text)
    rest = _words(chosen).replace(chosen.value.of(note), " ")
    return bool(said) and said <= set(terms.key_terms(rest))


def _gives_a_figure(text: str, quoted: Quoted) -> bool:
    return bool(set(values.find(text)) - set(values.find(_about(quoted))))


def _names_another_note(text: str, question: str, is_known: Callable[[str], bool]) -> bool:
    """The same, said of the closest statements when there was no answer."""
    is_denied = corrections.denied(text) & set(terms.key_terms(question))
    return (
        bool(is_denied)
        and not values.find(text)
        and all(map(is_known, corrections.substance(text)))
    )


def _neighbour(text: str, question: str, quoted: Sequence[Quoted]) -> Quoted | None:
    """The other statement that "the keypad is 4471" names, after an answer about the padlock."""
    source = quoted[0].source
    note, subject = source.reading.text, corrections.subject(text) - _ATTRIBUTES
    answered = (statements.around(q.source.reading.text, q.value or q.place) for q in quoted)
    said = (place.of(q.source.reading.text) for q, place in zip(quoted, answered, strict=True))
    other = subject - set(terms.key_terms(" ".join([question, *said])))
    found = [
        statement.place
        for statement in statements.split(note[:_CHARS_READ])
        if other and other <= set(terms.key_terms(statement.place.of(note)))
    ]
    if len(found) != 1:
        return None
    # In "priya owns billing" she is the value, as she is in "priya is the owner now".
    words = found[0].of(note)
    may_be_its_value = terms.key_terms(words)[0] in other and not cues.tells_a_state(words)
    return None if may_be_its_value and not values.find(text) else Quoted(source, found[0])


def _is_an_event(text: str, question: str, chosen: Quoted) -> bool:
    """The answer was the note's own day. Another day does not undo what happened on that one."""
    return (
        cues.asks_for_an_event(question)
        and not values.shapes(_words(chosen)) & values.shapes(text)
        and not (chosen.value and cues.tells_when(chosen.value.of(chosen.source.reading.text)))
    )


def _narrowed(text: str, question: str, chosen: Quoted) -> Quoted:
    """Without a marked value that the words show to be another fact's."""
    note, asked = chosen.source.reading.text, set(terms.key_terms(question))
    if not chosen.value or figures.is_no_amount(question, chosen.value.of(note)):
        return chosen._replace(value=None)
    halves = [Range(*match.span()) for match in _HALF.finditer(note, *chosen.place)]
    # The question ends with what it is about.
    last = [t for t in terms.key_terms(question) if t in terms.key_terms(_words(chosen))][-1:]
    named = [half for half in halves if set(last) & set(terms.key_terms(half.of(note)))]
    are_parallel = len(halves) > 1 and all(values.find(half.of(note)) for half in halves)
    if are_parallel and len(named) == 1 and not named[0].overlaps(chosen.value):
        return chosen._replace(place=named[0], value=None)
    own = corrections.subject(text) - asked - _ATTRIBUTES
    is_another_kind = values.find(chosen.value.of(note)) and not values.find(text)
    names_another_value = is_another_kind and own & set(terms.key_terms(_words(chosen)))
    return chosen._replace(value=None) if names_another_value else chosen


def _has_another_subject(text: str, exchange: str, is_known: Callable[[str], bool]) -> bool:
    """ "Retro moved to Thursday", said after an answer about standup."""
    subject = corrections.subject(text) - _ATTRIBUTES
    unrelated = not set(terms.key_terms(text)) & set(terms.key_terms(exchange))
    return (
        bool(subject) and unrelated and not cues.refers_back(text) and all(map(is_known, subject))
    )


def _is_about(text: str, episode: Episode, quoted: Quoted, first: Quoted) -> bool:
    """Did the source answer this question wrongly, or was it the wrong source?"""
    about, words = (
        f"{_about(first)} . {_about(quoted)}",
        quoted.place.of(quoted.source.reading.text),
    )
    has = set(terms.index_terms(about))
    asked, said = set(terms.key_terms(episode.question)), corrections.substance(text)
    if corrections.denied(text) & set(terms.index_terms(words)) - asked:
        return True
    named = names.name_terms(episode.question) | (asked & names.name_terms(text))
    if named and terms.share(named, has) < 0.75:
        return False
    if "before" in swaps.swapped(episode.question, asked - has, words):
        return False
    is_a_guess = not episode.model and (episode.confidence or 0) < _SURE_ANSWER
    if is_a_guess and asked and not asked & has:
        return False
    # To say that it has changed, or to mend a digit, is to agree on what it was about.
    agrees = cues.announces_change(text) or figures.slip(text, words)
    if episode.model or (quoted.value and (agrees or (episode.confidence or 0) >= _SURE_ANSWER)):
        return True
    restated = asked & said
    if restated - has and len(restated & has) <= len(restated - has) and not named:
        return False
    ours, theirs = ({v.shape for v in values.with_names(t[:2_000])} for t in (text, words))
    if quoted.source.memory.kind == "correction" and len(said) <= _TERSE_TERMS and ours & theirs:
        return True
    covered = terms.share(asked, has | values.supplied(asked, words))
    sure = (episode.confidence or 0) >= _SURE_ANSWER or bool(ours & theirs - {"name"})
    return covered > 0.5 or (covered >= 0.3 and sure)


def _statement(text: str, question: str, quoted: Sequence[Quoted]) -> Quoted | None:
    """The one statement that fits the correction best. None if two fit it equally."""
    found = [
        option._replace(
            place=statement.place,
            value=option.value
            and _inside(option.source.reading.text, option.value, statement.place),
        )
        for option in quoted
        for statement in statements.overlapping(option.source.reading.text, option.place)
    ]
    # With no question, a figure that is nearly another may be a new value for any of them.
    for option in quoted if question else ():
        note = option.source.reading.text
        if (slip := figures.slip(text, note)) and option.place.covers(slip):
            return option._replace(place=statements.around(note, slip), value=slip)
    if code := next((q for q in quoted if "```" in q.place.of(q.source.reading.text)), None):
        return code
    fits = [_fit(text, question, option.place.of(option.source.reading.text)) for option in found]
    best = [option for option, fit in zip(found, fits, strict=True) if fit == max(fits)]
    if len(best) > 1 and values.shapes(text) & values.shapes(_words(best[0])):
        return None
    marked = (
        o for o, fit in zip(found, fits, strict=True) if o.value and fit > max(fits) - _SAME_SHAPE
    )
    return next(marked, best[0] if len(best) == 1 else None)


def _inside(text: str, mark: Range, statement: Range) -> Range | None:
    """A mark may run on into the next statement, or into the first part of an address."""
    start, stop = max(mark.start, statement.start), min(mark.stop, statement.stop)
    if _GOES_ON.match(text, stop) and " " in text[start:stop]:
        stop = text.rindex(" ", start, stop)
    return Range(start, stop) if start < stop else None


def _words(quoted: Quoted) -> str:
    return quoted.place.of(quoted.source.reading.text)


def _fit(text: str, question: str, line: str) -> float:
    """The question's words count least: a later sentence shares the subject without saying it."""
    has, asked = set(terms.key_terms(line)), set(terms.key_terms(question))
    has |= values.supplied(asked, line)
    named = (corrections.substance(text) | corrections.denied(text)) - asked
    same_shape = bool(values.shapes(text) & values.shapes(line))
    return 2 * len(has & named) + _SAME_SHAPE * same_shape + len(has & asked)
