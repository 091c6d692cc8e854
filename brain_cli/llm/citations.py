"""Checks a model's answer against the memories that it cites."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_cli.language import names, terms, values

# Code comes first, so that a[0] inside it is not taken for a citation.
_CODE = r"(```.*?(?:```|$)|`[^`\n]*`?)"
_CODE_OR_CITATION = re.compile(rf"{_CODE}| ?(?<!\w)\[(\d+(?:, ?\d+)*)\]", re.S)
_CODE_OR_END = re.compile(
    rf"{_CODE}|(?<![A-Z][a-z])(?<!Mrs)(?<!\b\w)[.!?](?: ?\[[\d, ]+\])*(?=\s+[^\s\[a-z])"
    r"|\](?=\n+[^\s\[])",
    re.S,
)
_DECLINES = re.compile(
    r"\W*(?:sorry\W+)?i (?:don.?t|do not) know(?:\W*$|[.!,:;]| [-–—]|(?!.*\[\d))", re.I | re.S
)
_LIST_NUMBER = re.compile(r"^\s*\d+[.)] ", re.M)
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\b(?:\d\d? {_MONTH}|{_MONTH} \d\d?\b|(?:19|20)\d\d(?:-\d\d-\d\d)?\b|\d\d?(?:st|nd|rd|th))",
    re.I,
)
_VERDICTS = frozenset(terms.key_terms("yes"))
_LEAST_SHARED = 0.5


class Shown(NamedTuple):
    label: str
    """Our own words about the memory: its date, and how it stands to the others."""
    text: str
    dates: str
    """Other ways to write its date, which an answer may use."""


class Cited(NamedTuple):
    text: str
    """Its citations count from 1, in the order that they first appear."""
    sources: list[int]
    """For each citation, an index into what was shown."""
    unsupported: list[str]
    """Names and figures that are in no source."""
    is_grounded: bool


def declines(reply: str) -> bool:
    return bool(_DECLINES.match(reply))


def is_empty(reply: str) -> bool:
    return not re.search(r"\w", without_citations(reply))


def without_citations(text: str) -> str:
    return _CODE_OR_CITATION.sub(r"\1", text)


def whole_sentences(so_far: str) -> str:
    """All but the last sentence, which may yet grow."""
    return "".join(list(_sentences(so_far))[:-1])


def check(reply: str, shown: Sequence[Shown], asked: str, *, open_book: bool) -> Cited:
    """`asked` is the rest of the prompt, whose words need no source."""
    sources: list[int] = []

    def renumbered(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        numbers = (int(n) for n in match[2].split(",") if len(n) < 5)
        real = [number - 1 for number in numbers if 0 < number <= len(shown)]
        sources.extend(index for index in dict.fromkeys(real) if index not in sources)
        space = " " * (match[0].startswith(" ") and bool(real))
        return space + "".join(f"[{sources.index(index) + 1}]" for index in real)

    text = ""
    for sentence in _sentences(reply.strip()):
        cited = _CODE_OR_CITATION.sub(renumbered, sentence)
        if cited == without_citations(cited) and (number := _source_of(cited, shown, asked)):
            words = cited.rstrip(".!")
            gap = "\n" if words.endswith("```") else " "
            cited = _CODE_OR_CITATION.sub(
                renumbered, f"{words}{gap}[{number}]{cited[len(words) :]}"
            )
        text += cited
    if open_book:
        return Cited(text, sources, [], is_grounded=True)
    given = " ".join(shown[index].text for index in sources)
    dated = " ".join(f"{shown[index].label} {shown[index].dates}" for index in sources)
    said = _LIST_NUMBER.sub("", without_citations(text))
    # It may count what it cites.
    claims = _lacking(said, f"{asked} {len(sources)}")
    unsupported = _lacking(said, f"{asked} {len(sources)} {given}", dated)
    new = _new_terms(said, asked)
    shares_words = not new or not new.isdisjoint(terms.index_terms(f"{given} {dated}"))
    is_borne_out = len(unsupported) < len(claims) if claims else shares_words
    return Cited(text, sources, unsupported, bool(sources) and is_borne_out)


def _sentences(text: str) -> Iterator[str]:
    """Each with the citations that follow it. Together they are the whole text."""
    start = 0
    for match in _CODE_OR_END.finditer(text):
        if not match[1]:
            yield text[start : match.end()]
            start = match.end()
    yield text[start:]


def _new_terms(text: str, asked: str) -> set[str]:
    return set(terms.key_terms(text)).difference(terms.index_terms(asked), _VERDICTS)


def _source_of(sentence: str, shown: Sequence[Shown], asked: str) -> int | None:
    """The number of the memory that says what an uncited sentence does."""
    new, own = _new_terms(sentence, asked), set(terms.key_terms(f"{sentence} {asked}"))
    fits = [
        (terms.share(new, has), len(own & has), number)
        for number, memory in enumerate(shown, 1)
        if not _lacking(sentence, f"{asked} {memory.text}", f"{memory.label} {memory.dates}")
        for has in [set(terms.index_terms(memory.text))]
    ]
    shared, _, number = max(fits, default=(0.0, 0, 0))
    return number if shared >= _LEAST_SHARED else None


def _lacking(text: str, given: str, dated: str = "") -> list[str]:
    """The text's figures, names and days that are not in what was given.

    A note's date bears out a figure only where the text uses that figure in a date.
    """
    figures = {form for figure in _FIGURE.findall(given) for form in _forms(figure)}
    in_dates = {_forms(figure)[0] for day in _DATE.findall(text) for figure in _FIGURE.findall(day)}
    figures |= in_dates & {_forms(figure)[0] for figure in _FIGURE.findall(dated)}
    has = set(terms.index_terms(f"{given} {dated}"))
    # A lone capitalised word is a name if it is the whole answer.
    is_terse = len(terms.words(text)) == 1
    named = (name.text for name in names.names(text).values() if name.certain or is_terse)
    days = (value.text for value in values.find(text) if value.shape in ("weekday", "month"))
    return [
        *dict.fromkeys(f for f in _FIGURE.findall(text) if _forms(f)[0] not in figures),
        *(n for n in named if (own := _new_terms(n, "")) and terms.share(own, has) < _LEAST_SHARED),
        *(day for day in days if not any(term.startswith(day[:3].lower()) for term in has)),
    ]


def _forms(figure: str) -> list[str]:
    """1,200.00 is 1200, and 9:00 is 9. The whole comes first, then its hour."""
    whole = re.sub(r"[.:]00$|,(?=\d{3}\b)", "", figure)
    return [part.lstrip("0") for part in (whole, whole.partition(":")[0])]
