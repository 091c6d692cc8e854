"""What one question says about the one before it."""

from __future__ import annotations

from collections import Counter

from brain_cli.core.recall.likeness import likeness
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, names, terms
from brain_cli.model import Episode, Filters, Operation
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

_SECONDS_TO_REWORD = 300
_REWORDING = 0.6
_AGAINST, _FOR = -0.3, 0.1


def standalone(store: Store, question: str, last: Episode) -> str:
    """A follow-up with what it leaves unsaid: its subject, or else what is asked of it."""
    asked = set(terms.key_terms(question))
    if len(asked) > 1 and not cues.refers_back(question) and _one_note_has(store, asked):
        return question
    source = store.nodes.get(last.sources[0]) if last.sources else None
    context = f"{last.question}\nand {source.text[:1_000] if source else ''}"
    subject = names.name_terms(context)
    words = [w for w in last.question.split() if set(terms.key_terms(w)) - asked]
    words = [word.strip("?.,()") for word in words]
    about = [word for word in words if subject.intersection(terms.key_terms(word))]
    if (names.name_terms(question) | {t for t in asked if _is_name(store, t)}) - subject:
        words = [word for word in words if word not in about]
    elif about and any(store.keywords.frequency(term) for term in asked):
        words = about
    return f"{question.rstrip('?')} of {' '.join(words)}?" if words else question


def _one_note_has(store: Store, asked: set[str]) -> bool:
    """Two of the question's terms in one passage are a subject of its own."""
    best = store.keywords.search(sorted(asked), Reach(Filters()), 3)
    holders = Counter(id_ for term in asked for id_ in store.keywords.holders(term, best))
    return max(holders.values(), default=0) > 1


def _is_name(store: Store, term: str) -> bool:
    """People type in lower case, so go by how the notes write it."""
    notes = store.nodes.many(store.keywords.notes_with_phrase(term, None, 3)).values()
    return bool(notes) and all(term in names.name_terms(f"and {n.text[:1_000]}") for n in notes)


def nudge(
    store: Store, operation: Operation, query: Query, last: Episode | None, *, follows_up: bool
) -> float | None:
    """A quick rewording counts against the last answer, and moving on slightly for it."""
    at_same_terminal = last and operation.caller.terminal and last.caller == operation.caller
    if not (last and at_same_terminal and last.answer) or last.verdict:
        return None
    if terms.words(last.question) == terms.words(query.text):
        return None
    if follows_up or likeness(store, query, [last])[0] < _REWORDING:
        return _FOR
    return _AGAINST if operation.at - last.at <= _SECONDS_TO_REWORD else None
