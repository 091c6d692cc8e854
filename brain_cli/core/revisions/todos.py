"""Lists the to-dos that are still open, and closes them. No note is rewritten."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.language import deadlines, markup, spans, terms
from brain_cli.model import SHORTEST_PREFIX, Filters, Operation, Range, digest
from brain_cli.results import Todo
from brain_cli.store.agenda import Task
from brain_cli.store.store import Store

_CHOICES_LISTED = 8


def still_open(store: Store, resolver: Resolver, tasks: Sequence[Task]) -> list[Todo]:
    """The soonest due first, then the newest. One that notes repeat is the newest note's."""
    notes = {
        r.memory.id: r for r in resolver.many(store.nodes.many({t.note for t in tasks}).values())
    }
    found: dict[tuple[str, str], Todo] = {}
    for task in tasks:
        note = (resolved := notes[task.note]).memory
        found.pop((note.scope, task.key), None)
        words = resolved.read(task.place).text.strip()
        if words and not _is_closed(resolved, task.place):
            id_, due = digest("to-do", note.id, task.key), deadlines.due(words, note.at.date())
            found[note.scope, task.key] = Todo(id_, note.id, markup.as_text(words), due, task.key)
    newest = sorted(found.values(), key=lambda todo: notes[todo.note].memory.at, reverse=True)
    return sorted(newest, key=lambda todo: (not todo.due, todo.due or 0))


def _is_closed(resolved: Resolved, task: Range) -> bool:
    note = resolved.memory
    # To type a finished to-do again is to have it to do again.
    since = note.at.timestamp() if note.strength > 1 else float("-inf")
    closed = (
        spans.locate(r.span, note.text) for r in resolved.closings if r.span and r.at >= since
    )
    return any(place and place.overlaps(task) for place in closed)


def close(
    store: Store, operation: Operation, given: Sequence[str], scopes: Sequence[str]
) -> list[Todo]:
    """Each of `given` is an id or some words; or all of them together are the words."""
    with store.write(operation):
        filters, resolver = Filters(scopes=tuple(scopes)), Resolver(store)
        todos = still_open(store, resolver, store.agenda.tasks(filters))
        are_words = not any(_with_id(todos, one) for one in given)
        if are_words and _with_words(todos, " ".join(given)):
            given = [" ".join(given)]
        chosen = list(dict.fromkeys(_the_one(todos, one) for one in given))
        for todo in chosen:
            own = Filters(scopes=(store.nodes.find(todo.note).scope,))
            for task in store.agenda.tasks(own, of=store.agenda.notes_with_task([todo.key])):
                if task.key == todo.key:
                    span = spans.select(store.nodes.find(task.note).text, task.place)
                    change.revise(store, task.note, None, operation.at, span, effect="closes")
    return chosen


def _the_one(todos: Sequence[Todo], given: str) -> Todo:
    found = _with_id(todos, given) or _with_words(todos, given)
    if not found:
        raise NotFoundError(f"No open to-do matches “{given}”. `brain show todos` lists them.")
    if len(found) > 1:
        lines = (f"\n  {todo.id[:6]}  {todo.text[:70]}" for todo in found[:_CHOICES_LISTED])
        raise UsageError(
            f"“{given}” matches {len(found)} to-dos. Give the id of one:{''.join(lines)}"
        )
    return found[0]


def _with_id(todos: Iterable[Todo], typed: str) -> list[Todo]:
    """Its own id, or its note's."""
    typed = typed.lower() if len(typed) >= SHORTEST_PREFIX else " "
    return [todo for todo in todos if todo.id.startswith(typed) or todo.note.startswith(typed)]


def _with_words(todos: Iterable[Todo], words: str) -> list[Todo]:
    wanted = set(terms.key_terms(words))
    found = [todo for todo in todos if wanted and wanted <= set(terms.index_terms(todo.text))]
    return [todo for todo in found if terms.phrase(todo.text) == terms.phrase(words)] or found
