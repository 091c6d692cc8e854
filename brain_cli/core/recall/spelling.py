"""Finds the word of the store that a mistyped one may be."""

from __future__ import annotations

import re

from brain_cli.language import terms
from brain_cli.store.store import Store

_SHORTEST = 4
_WIDE_SEARCH_UP_TO = 30_000
_MOST_WORDS = 12


def nearest_term(store: Store, word: str, size: int, slips: int) -> str | None:
    from rapidfuzz.distance import OSA

    prefixes = [word[0]] if size <= _WIDE_SEARCH_UP_TO else [word[:2], word[0] + word[2]]
    stem = terms.stem(word)

    def distance(term: str) -> int:
        if len(term) > _SHORTEST + 1 and len(word) - len(term) <= 4 and word.startswith(term):
            return slips  # The slip is in the ending, so the stemmer left it on.
        return min(OSA.distance(term, form, score_cutoff=slips) for form in (word, stem))

    near = [
        (slipped, -count, term)
        for prefix in prefixes
        for term, count in store.keywords.terms_starting(prefix)
        if len(term) >= _SHORTEST and (slipped := distance(term)) <= slips
    ]
    return min(near)[2] if near else None


def suggestion(store: Store, query: str, scopes: tuple[str, ...]) -> str | None:
    """The query with its unknown words as the notes spell them, if any is close."""
    size = store.keywords.size()

    def respelled(match: re.Match[str]) -> str:
        word = terms.fold(match.group())
        if (
            len(word) < _SHORTEST
            or word in terms.STOP_WORDS
            or store.keywords.frequency(terms.stem(word))
        ):
            return match.group()
        term = nearest_term(store, word, size, 1 if len(word) < 6 else 2) or ""
        ids = (
            id_
            for scope in scopes
            if term
            for id_ in store.keywords.notes_with_phrase(term, scope, 1)
        )
        words = (w for note in store.nodes.many(ids).values() for w in terms.words(note.text))
        return next((w for w in words if terms.stem(w) == term), match.group())

    changed = re.sub(r"[^\W\d_]+", respelled, query, count=_MOST_WORDS)
    return changed if changed != query else None
