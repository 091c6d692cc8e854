"""What one question says about the one before it."""

from __future__ import annotations

from brain_cli.core.context import Context
from brain_cli.core.recall.likeness import likeness
from brain_cli.core.recall.query import Query
from brain_cli.language import names, terms
from brain_cli.model import Episode

_SECONDS_TO_REWORD = 300
_REWORDING = 0.6
_AGAINST, _FOR = -0.3, 0.1


def standalone(ctx: Context, question: str, last: Episode) -> str:
    """A follow-up with what it leaves unsaid: its subject, or else what is asked of it."""
    asked = set(terms.key_terms(question))
    source = ctx.store.nodes.get(last.sources[0]) if last.sources else None
    context = f"{last.question}\nand {source.text[:1_000] if source else ''}"
    subject = names.name_terms(context)
    words = [w for w in last.question.split() if set(terms.key_terms(w)) - asked]
    words = [word.strip("?.,()") for word in words]
    about = [word for word in words if subject.intersection(terms.key_terms(word))]
    if (names.name_terms(question) | {t for t in asked if _is_name(ctx, t)}) - subject:
        words = [word for word in words if word not in about]
    elif about and any(ctx.store.keywords.frequency(term) for term in asked):
        words = about
    return f"{question} ({' '.join(words)})" if words else question


def _is_name(ctx: Context, term: str) -> bool:
    """People type in lower case, so go by how the notes write it."""
    notes = ctx.store.nodes.many(ctx.store.keywords.notes_with_phrase(term, None, 3)).values()
    return bool(notes) and all(term in names.name_terms(f"and {n.text[:1_000]}") for n in notes)


def nudge(ctx: Context, query: Query, last: Episode | None, *, follows_up: bool) -> float | None:
    """A quick rewording counts against the last answer, and moving on slightly for it."""
    at_same_terminal = last and ctx.caller.terminal and last.caller == ctx.caller
    if not (last and at_same_terminal and last.answer) or last.verdict:
        return None
    if terms.words(last.question) == terms.words(query.text):
        return None
    if follows_up or likeness(ctx, query, [last])[0] < _REWORDING:
        return _FOR
    return _AGAINST if ctx.clock() - last.at <= _SECONDS_TO_REWORD else None
