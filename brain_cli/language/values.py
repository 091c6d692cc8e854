"""The values in a sentence that can be told by their shape: times, days, sums and numbers."""

from __future__ import annotations

import re
from typing import NamedTuple

from brain_cli.language import names, terms
from brain_cli.model import Range

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
# The first that fits wins.
_SHAPES = {
    "time": r"\b\d{1,2}(?::\d\d(?: ?[ap]m)?| ?[ap]m)\b|\b(?:noon|midnight)\b",
    "sum": r"[$£€¥]\d+(?:[.,]\d+)*|\b\d+(?:[.,]\d+)* ?(?:[€$]|(?:euro|dollar|pound)s?\b)",
    "phone": r"(?<![\w-])\+?\d(?:[ -]?\d){8,14}\b",
    "weekday": r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|weds?|thurs?|fri)\b",
    "day": rf"\b\d{{1,2}}(?:(?:st|nd|rd|th)\b|(?= {_MONTH}\b))",
    "month": rf"\b{_MONTH}\b",
    "code": r"\b(?=[\w-]*\d)(?=[\w-]*[a-z]\d|[\w-]+-)\w+(?:-\w+)*|\b[a-z]\w*[!#$%&*]\d\w*",
    "number": r"(?<![\w.-])\d+(?:[.,]\d+)*(?:[a-z]{1,3}\b|%|(?![\w-]))",
}
_VALUE = re.compile("|".join(f"(?P<{shape}>{form})" for shape, form in _SHAPES.items()), re.I)
_ASKED_BY = {
    "time": "time", "sum": "cost price fee", "phone": "phone number", "weekday": "day",
    "day": "day date", "month": "month date", "code": "", "number": "number",
}  # fmt: skip
_ASKING_TERMS = {shape: set(terms.key_terms(words)) for shape, words in _ASKED_BY.items()}
_ANY_ASKING_TERM = frozenset().union(*_ASKING_TERMS.values())


Figures = list[tuple[str, Range]]


class Value(NamedTuple):
    shape: str
    text: str


def places(text: str, within: Range) -> Figures:
    """Each value's shape and place."""
    return [(m.lastgroup or "", Range(*m.span())) for m in _VALUE.finditer(text, *within)]


def runs_like(given: Figures, held: Figures) -> list[Range]:
    """Each run of the held values that has the given ones' shapes, as "5 May" has for "June 7"."""
    wanted = sorted(shape for shape, _ in given)
    runs = (held[start : start + len(given)] for start in range(len(held)))
    return [
        Range(run[0][1].start, run[-1][1].stop)
        for run in runs
        if sorted(shape for shape, _ in run) == wanted
    ]


def find(text: str) -> list[Value]:
    return [Value(match.lastgroup or "", match.group()) for match in _VALUE.finditer(text)]


def without(text: str) -> str:
    return _VALUE.sub(" ", text)


def shapes(text: str) -> set[str]:
    return {value.shape for value in find(text)}


def with_names(text: str) -> list[Value]:
    named = (Value("name", name.text) for name in names.names(text).values() if name.certain)
    return [*find(text), *named]


def supplied(asked: set[str], text: str) -> set[str]:
    """The question's terms that the text has a value for, as "06:40" is for "time"."""
    if asked.isdisjoint(_ANY_ASKING_TERM):
        return set()
    return asked & set().union(*(_ASKING_TERMS[shape] for shape in shapes(text)))
