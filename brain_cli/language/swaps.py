"""Notices one word put in another's place, which models take for much the same text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from brain_cli.language import terms

QUESTION_WORDS = frozenset({"when", "where", "who", "why"})


def swapped(question: str, missing: set[str], text: str) -> Iterator[Literal["before", "after"]]:
    """Each place where the two differ beside a shared word: "car insurance", "house insurance".

    `missing` is the question's terms that the text lacks.
    """
    asked, said = set(terms.key_terms(question)), _neighbours(text)
    for first, second in _neighbours(question):
        if first in missing and second not in missing:
            if any(b == second and a not in asked for a, b in said):
                yield "before"
        elif second in missing and any(a == first and b not in asked for a, b in said):
            yield "after"


def _neighbours(text: str) -> set[tuple[str, str]]:
    return {
        (terms.stem(first), terms.stem(second))
        for clause in re.split(r"[.,;:]\s|\n", text)
        for first, second in pairwise(terms.words(clause))
        if first not in terms.STOP_WORDS and second not in terms.STOP_WORDS
    }


def one_thing_differs(question: str, other: str) -> bool:
    """As "where is the car key" does from "where is the spare key"."""
    ours, theirs = terms.phrase(question).split(), terms.phrase(other).split()
    telling = {*terms.key_terms(f"{question} {other}"), *QUESTION_WORDS}
    edits = [
        (kind, telling.intersection(ours[a:b]), telling.intersection(theirs[c:d]))
        for kind, a, b, c, d in SequenceMatcher(None, ours[:60], theirs[:60]).get_opcodes()
        if kind != "equal"
    ]
    edits = [edit for edit in edits if edit[1] or edit[2]]
    return len(edits) == 1 and edits[0][0] == "replace" and 0 < len(edits[0][1]) <= 2
