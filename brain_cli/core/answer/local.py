"""Answers with no language model, by whichever way suits the question and the notes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from brain_cli.core.answer import compose, confidence, draft, read, revised, weigh
from brain_cli.core.answer.draft import Draft, Part
from brain_cli.core.answer.excerpt import excerpt
from brain_cli.core.recall import periods
from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.recall.explain import label
from brain_cli.core.recall.pipeline import Recalled, Request, recall
from brain_cli.core.recall.query import Query
from brain_cli.core.recall.search import is_far_from_everything
from brain_cli.core.revisions import todos
from brain_cli.encoders.models import Models
from brain_cli.encoders.protocols import Reader
from brain_cli.language import corrections, cues, markup, pieces, terms, values
from brain_cli.language.dates import Period
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

_REJECTED = -0.7
_MOST_LINES = 30
_LINE_CHARS = 160
# Past this a note is a document, and a question may be after a passage rather than a value.
_DOCUMENT_TOKENS = 100
_DESCRIBING_TERMS = 5
_READS_AS_AN_ANSWER = 5.0


class Attempt(NamedTuple):
    recalled: Recalled
    barred: set[str]
    draft: Draft


def attempt(store: Store, models: Models, request: Request, warn: Callable[[str], None]) -> Attempt:
    """It records nothing."""
    recalled = recall(store, models, replace(request, limit=read.HITS_READ), warn)
    barred = ruled_out(store, recalled)
    reader = models.reader_or_warn(warn) if recalled.hits else None
    return Attempt(recalled, barred, _answer(store, reader, recalled, request.reach, barred))


def ruled_out(store: Store, recalled: Recalled) -> set[str]:
    """What the user has said does not answer this, and what is only about their questions."""
    denials = [
        hit.id
        for hit in recalled.hits
        if hit.memory.kind == "correction" and not hit.memory.question and not hit.resolved.effects
        if corrections.denied(hit.memory.text) & recalled.query.rarity.keys()
    ]
    denied = store.episodes.judgements(e.dst for e in store.edges.leaving(denials, ["corrects"]))
    return {
        *(id_ for verdicts in denied.values() for id_ in verdicts),
        *(c.id for c in recalled.considered if c.signal("lesson") <= _REJECTED),
        *(hit.id for hit in recalled.hits if hit.memory.kind == "insight" and hit.memory.question),
        *(hit.id for hit in recalled.hits if _answers_another_question(recalled.query, hit)),
    }


def _answers_another_question(query: Query, hit: Found) -> bool:
    """A terse correction that changed no note has only its question to say what it is about."""
    memory, taught = hit.memory, hit.candidate.taught
    if memory.kind != "correction" or not memory.question or hit.resolved.effects:
        return False
    if query.found_in(memory.text) - values.supplied(set(query.rarity), memory.text):
        return False
    kinds = {cues.kind_asked(query.text), cues.kind_asked(memory.question)} - {None}
    shared = set(terms.key_terms(query.text)) & set(terms.key_terms(memory.question))
    is_related = shared - values.supplied(shared, memory.text) or (taught and taught.is_reworded)
    return len(kinds) > 1 or not is_related


def _answer(
    store: Store, reader: Reader | None, recalled: Recalled, reach: Reach, barred: set[str]
) -> Draft:
    query = recalled.query
    if cues.asks_for_todos(query.text) and not reach.as_of:
        return _of_todos(store, recalled, reach)
    if query.period and not query.rarity:
        return _of_period(store, recalled, reach, query.period)
    hits = [hit for hit in recalled.hits if hit.id not in barred]
    if not hits or (len(query.rarity) == 1 and is_far_from_everything(recalled)):
        return Draft()
    said = [hit for hit in hits if hit.memory.kind != "insight" and not _is_addition(recalled, hit)]
    sample = " ".join([query.text, *(hit.text for hit in said[:5])])
    if (
        not (reader and said and reader.understands(sample))
        or query.broad
        or _names(query, said[0])
    ):
        return _by_words(recalled, hits)
    if any(_is_addition(recalled, hit) for hit in hits[:2]):
        return _by_words(recalled, hits)
    found = read.read(store, reader, recalled, reach, revised.with_subjects(recalled, said), barred)
    weighed = [
        one._replace(evidence=revised.as_written(recalled, one.evidence))
        for one in weigh.weigh(query, found)
    ]
    likeliest = sorted(weighed, key=lambda one: -one.answers)
    drafted = replace(
        compose.compose(recalled, weighed),
        read=[(Part(e.hit, e.window, e.value), stands) for e, _, stands in likeliest],
    )
    is_document = pieces.count_tokens(said[0].memory.text[:8_000]) > _DOCUMENT_TOKENS
    describes = is_document and len(query.rarity) >= _DESCRIBING_TERMS
    # What the user has corrected or turned down says more than the reader can see.
    revises = said[0].memory.kind == "correction" or any(
        not revision.replacement for revision in said[0].resolved.effects
    )
    was_judged = revises or any(
        candidate.signal("lesson") <= _REJECTED for candidate in recalled.considered
    )
    # A correction ranks first for questions like its own, even when the words have ruled it out.
    if said[0].resolved.read_in and not any(p for e, p, _ in weighed if e.hit.id == said[0].id):
        return drafted
    if not drafted.text and (describes or was_judged or _is_plain(query, said[0], drafted)):
        passage = _by_words(recalled, said)
        return replace(passage, read=drafted.read) if passage.text else drafted
    return drafted


def _is_plain(query: Query, best: Found, drafted: Draft) -> bool:
    """The reader half believes the best hit, and its names and its standing bear that out."""
    return (
        {part.hit.id for part in drafted.closest} == {best.id}
        and bool(query.names)
        and query.names <= best.candidate.matched
        and ((best.candidate.logit or 0.0) >= _READS_AS_AN_ANSWER or bool(best.resolved.effects))
    )


def _names(query: Query, hit: Found) -> bool:
    """The question is only a note's name, so it asks for no one value."""
    first_line, _, rest = hit.memory.text.partition("\n")
    names = (hit.memory.title or (first_line if rest else ""), *hit.memory.aliases)
    return any(set(terms.key_terms(name)) == query.rarity.keys() for name in names if name)


def _is_addition(recalled: Recalled, hit: Found) -> bool:
    """It is given with what it adds to, which has taken its place among the hits."""
    return bool(recalled.resolver.added_to(hit.resolved))


def _by_words(recalled: Recalled, hits: Sequence[Found]) -> Draft:
    """The best hit's likeliest sentences, for where the reader is of no use."""
    query, best = recalled.query, hits[0]
    replaced = [earlier.memory for earlier in recalled.resolver.predecessors(best.resolved)]
    if (chance := confidence.confidence(query, best, replaced)) < confidence.ENOUGH:
        return Draft(chance=chance)
    if query.broad and not query.rarity and best.memory.kind == "insight":
        insights = [hit for hit in hits if hit.memory.kind == "insight"]
        insights = sorted(insights, key=lambda hit: -hit.memory.strength)[: draft.MOST_SOURCES]
        return Draft(
            "\n".join(hit.memory.text.partition("\n")[0] for hit in insights), chance, insights
        )
    chosen = (
        hit for hit in hits if hit is best or (hit.alongside == best.id and not hit.memory.thread)
    )
    drafted = draft.of_parts(
        recalled, [Part(h, excerpt(query, h, recalled.reranker)) for h in chosen], chance
    )
    older = (hit for hit in hits if hit.outdated_by == best.id)
    return replace(drafted, sources=draft.distinct([*drafted.sources, *older]))


def _of_period(store: Store, recalled: Recalled, reach: Reach, period: Period) -> Draft:
    """A line for each note of those days, oldest first."""
    days = period.first, period.last
    newest = periods.notes(store, recalled.resolver, reach, *days, _MOST_LINES + 1)
    notes = newest[:_MOST_LINES][::-1]
    lines = [
        f"{note.memory.at:%a} {note.memory.at.day} {note.memory.at:%b}: "
        + markup.as_text(label(note.memory, _LINE_CHARS))
        for note in notes
    ]
    more = [f"(The last {_MOST_LINES}; `brain show recent` has the rest.)"]
    return _of_lines(lines + more * (len(newest) > _MOST_LINES), notes)


def _of_todos(store: Store, recalled: Recalled, reach: Reach) -> Draft:
    """A line for each open to-do, the soonest due first."""
    every = todos.still_open(store, recalled.resolver, store.agenda.tasks(reach.filters))
    shown = every[:_MOST_LINES]
    notes = filter(None, (recalled.resolver.get(todo.note) for todo in shown))
    more = [f"(The first {_MOST_LINES}; `brain show todos` has the rest.)"]
    lines = [todo.text for todo in shown] + more * (len(every) > _MOST_LINES)
    return _of_lines(lines, draft.distinct(map(as_found, notes)))


def _of_lines(lines: Sequence[str], notes: Sequence[Found]) -> Draft:
    drawn_from = [id_ for note in notes for id_ in note.resolved.reading.memories]
    return Draft("\n".join(lines), 1.0, notes, drawn_from=drawn_from) if notes else Draft()
