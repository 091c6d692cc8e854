"""Gathers the morning's page. It loads no model, so a shell's start-up file can show it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from brain_cli.core.revisions import todos
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import cues, deadlines, markup, statements, terms, values
from brain_cli.language.deadlines import Upcoming
from brain_cli.model import ADDABLE_KINDS, DAY, Filters, Memory, Range, local_time
from brain_cli.results import Answered, Coming, Conflict, Overnight, Today, Todo
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

DAYS_AHEAD = 14
_DAYS_OVERDUE = 30
# News outlasts a second sleep on the same day, and a morning that was missed.
_NEWS_DAYS = 1.5
_OLDER_DAYS, _WEEK = 30, 7
_NOTES_OF_THE_WEEK = 40
_NOTES_OF_LATE, _NOTICE_CHARS = 100, 120
_CHARS_READ = 20_000
_STATE_KEY = "answers found"


class FoundAnswer(NamedTuple):
    """Places rather than words, so that a forgotten note leaves nothing here."""

    episode: str
    note: str
    start: int
    stop: int
    at: float


def found_answers(store: Store) -> list[FoundAnswer]:
    return [FoundAnswer(*row) for row in store.state(_STATE_KEY) or ()]


def keep_answers(store: Store, found: Sequence[FoundAnswer]) -> None:
    if found:
        kept = (one for one in found_answers(store) if store.episodes.get(one.episode))
        store.set_state(_STATE_KEY, [*kept, *found])


def page(
    store: Store, resolver: Resolver, filters: Filters, now: float, conflicts: list[Conflict]
) -> Today:
    day = local_time(now).date()
    days = day, day + timedelta(DAYS_AHEAD)
    naming = store.agenda.notes_naming(*days, filters)
    return Today(
        day,
        _todos(store, resolver, filters, now, naming),
        _with_doubts(store, resolver, filters, now, _coming(store, resolver, naming, *days)),
        list(_overnight(store, resolver, filters, now)),
        conflicts,
        list(_answered(store, resolver, filters, now)),
        _older(store, resolver, filters, now),
    )


def _todos(
    store: Store, resolver: Resolver, filters: Filters, now: float, revised: list[str]
) -> list[Todo]:
    """Those that are due about now, and the recent ones that have no day."""
    day, recently = local_time(now).date(), local_time(now - DAYS_AHEAD * DAY)
    first, last = day - timedelta(_DAYS_OVERDUE), day + timedelta(DAYS_AHEAD)
    recent = store.agenda.tasks(replace(filters, since=recently))
    older = [
        *store.agenda.tasks(filters, due=(first, last)),
        *store.agenda.tasks(filters, of=revised),
    ]
    of_late = {task.note for task in recent}
    tasks = [*dict.fromkeys(task for task in older if task.note not in of_late), *recent]
    return [
        todo
        for todo in todos.still_open(store, resolver, tasks)
        if (first <= todo.due <= last if todo.due else todo.note in of_late)
    ]


def _coming(
    store: Store, resolver: Resolver, ids: list[str], first: date, last: date
) -> list[Coming]:
    found: dict[tuple[date, str], Coming] = {}
    for resolved in resolver.many(store.nodes.many(ids).values()):
        for text, upcoming, author in _days_in(store, resolver, resolved):
            if first <= (day := upcoming.next_from(first)) <= last:
                found.setdefault((day, terms.phrase(text)), Coming(day, text, author))
    for gone in [one for one in found.values() if cues.is_cancelled(one.text)]:
        subject = set(terms.key_terms(cues.without_change(gone.text)))
        found = {
            key: one
            for key, one in found.items()
            if one.day != gone.day or terms.share(subject, set(terms.key_terms(one.text))) < 0.75
        }
    # The note that moved a day names it too, but seldom says what it is for.
    return sorted(
        {
            (one.day, one.note): one for one in sorted(found.values(), key=lambda c: len(c.text))
        }.values()
    )


def _with_doubts(
    store: Store, resolver: Resolver, filters: Filters, now: float, coming: list[Coming]
) -> list[Coming]:
    """A later note that calls one off without naming its day may mean another, so both show."""
    of_late = replace(filters, kinds=ADDABLE_KINDS, since=local_time(now - _OLDER_DAYS * DAY))
    latest = store.nodes.newest(of_late, _NOTES_OF_LATE) if coming else []
    notices = [
        (note, set(terms.key_terms(values.without(cues.without_change(note.text)))))
        for note in latest
        if len(note.text) <= _NOTICE_CHARS
        and (cues.is_cancelled(note.text) or cues.is_rescheduled(note.text))
        and not resolver.of(note).effects
    ]

    notes = store.nodes.many(one.note for one in coming)

    def marked(one: Coming) -> Coming:
        written, has = notes[one.note].at, set(terms.key_terms(one.text))
        later = (n for n, subject in notices if n.at > written and subject and subject <= has)
        notice = next(later, None)
        return one._replace(text=f"{one.text} (but: {notice.text.strip()})") if notice else one

    return [marked(one) for one in coming]


def _days_in(
    store: Store, resolver: Resolver, resolved: Resolved
) -> Iterator[tuple[str, Upcoming, str]]:
    """Each is read against the day of the memory that its words are from. To-dos are left out."""
    note = resolved.memory
    words = resolved.read(Range(0, min(len(note.text), _CHARS_READ)))
    tasks = store.agenda.places(note.id)
    for author in filter(None, map(resolver.get, words.memories)):
        for place, upcoming in deadlines.in_note(words.text, author.memory.at.date()):
            part = words.part(place)
            latest = next((id_ for id_ in part.memories if id_ != note.id), note.id)
            stored = (segment.origins[0].place for segment in part.segments)
            if latest == author.memory.id and not any(a.overlaps(b) for a in stored for b in tasks):
                yield _with_lead(words.text, place), upcoming, latest


def _with_lead(text: str, place: Range) -> str:
    """A line of a list may be only a name and a day."""
    inside = statements.overlapping(text, place)[0]
    above = [one.of(text).strip("#*:- ") for one in inside.lead[-1:]]
    return markup.as_text(": ".join([*above, place.of(text)]))


def _overnight(
    store: Store, resolver: Resolver, filters: Filters, now: float
) -> Iterator[Overnight]:
    nights = store.journal.recent(10, ["sleep", "link"])
    recent = [op.id for op in nights if not op.undone_by and now - op.at <= _NEWS_DAYS * DAY]
    made = filter(None, map(store.revisions.get, store.journal.inserted(recent, "revisions")))
    for revision in (r for r in made if r.state == "applied" and r.decided_by != "user"):
        old, new = resolver.get(revision.target), resolver.get(revision.by)
        if not (old and new and store.nodes.many([revision.target], Reach(filters))):
            continue
        if revision in old.closings and revision.span:
            yield Overnight(
                "closes", revision.span.exact, new.memory.reading, old.memory, new.memory
            )
        for change in (change for change in old.changes if change.revision == revision):
            was = statements.around(old.memory.text, change.place).of(old.memory.text)
            became = revision.replacement.exact if revision.replacement else new.memory.reading
            yield Overnight("replaces", was, became, old.memory, new.memory)


def _answered(store: Store, resolver: Resolver, filters: Filters, now: float) -> Iterator[Answered]:
    for one in found_answers(store):
        episode, source = store.episodes.get(one.episode), resolver.get(one.note)
        is_news = episode and source and now - one.at <= _NEWS_DAYS * DAY
        if episode and source and is_news and store.nodes.many([one.note], Reach(filters)):
            has_changed = any(change.at > one.at for change in source.changes) or any(
                version.until.timestamp() > one.at for version in store.nodes.versions([one.note])
            )
            if source.memory.status == "current" and not has_changed:
                words = markup.as_text(source.reading.text[one.start : one.stop])
                yield Answered(episode.question, words, one.note)


def _older(
    store: Store, resolver: Resolver, filters: Filters, now: float
) -> tuple[Memory, Memory] | None:
    """A note from a month ago or more, and the note of this week that it is most like."""
    own = replace(filters, kinds=ADDABLE_KINDS)
    week = store.nodes.newest(replace(own, since=local_time(now - _WEEK * DAY)), _NOTES_OF_THE_WEEK)
    recent = {note.id: note for note in week}
    ties = [(e.weight, e.src, e.dst) for e in store.edges.leaving(recent, ["similar"])]
    ties += ((e.weight, e.dst, e.src) for e in store.edges.entering(recent, ["similar"]))
    long_ago = Reach(replace(own, until=local_time(now - _OLDER_DAYS * DAY)))
    older = store.nodes.many((old for _, _, old in ties), long_ago)
    for _, new, old in sorted((tie for tie in ties if tie[2] in older), reverse=True):
        resolved = resolver.of(older[old])
        has_been_told = any(r.by == new for r in store.revisions.of([old]))
        shared = set(terms.key_terms(resolved.reading.text)) & set(
            terms.key_terms(recent[new].text)
        )
        if resolved.memory.status == "current" and shared and not has_been_told:
            return resolved.memory, recent[new]
    return None
