"""Anchors a span in a text, and finds it again after the text has been edited."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from brain_cli.language import terms, values
from brain_cli.model import Range, Span

_CONTEXT_CHARS = 64
_NEAR_WORDS = 4
_NEAR_WEIGHT = 0.7
_MARGIN = 0.02
_MOST_OCCURRENCES = 2_000
_SHORTEST_FUZZY_CHARS, _LEAST_FUZZY_SCORE = 20, 92


def select(text: str, place: Range) -> Span:
    span = _quote(text, place)
    others = (_fit(span, text, other) for other in _occurrences(span.exact, text) if other != place)
    return span._replace(floor=round(max(others, default=0.0), 3))


def select_words(text: str, words: str) -> Span:
    """The first occurrence, or the bare words if the text does not have them."""
    start = next((place.start for place in _occurrences(words, text)), text.find(words))
    return select(text, Range(start, start + len(words))) if start >= 0 else Span(words)


def locate(span: Span, text: str) -> Range | None:
    """None if the words are gone, or are now only found in another setting."""
    quoted = span.prefix + span.exact + span.suffix
    if (start := text.find(quoted)) >= 0:
        place = Range(start + len(span.prefix), start + len(quoted) - len(span.suffix))
        if _quote(text, place)[:3] == span[:3]:
            return place
    places = list(_occurrences(span.exact, text)) or _respelled(span.exact, text)
    fit, best = max(((_fit(span, text, place), place) for place in places), default=(0.0, None))
    return best if fit > span.floor + _MARGIN else None


def near_terms(span: Span) -> set[str]:
    """The key terms beside it on its own line, which say what it is about."""
    before, after = span.prefix.rpartition("\n")[2], span.suffix.partition("\n")[0]
    near = [*terms.key_terms(before)[-_NEAR_WORDS:], *terms.key_terms(after)[:_NEAR_WORDS]]
    return set(near)


def _quote(text: str, place: Range) -> Span:
    prefix = text[max(place.start - _CONTEXT_CHARS, 0) : place.start]
    return Span(place.of(text), prefix, text[place.stop : place.stop + _CONTEXT_CHARS])


def _occurrences(words: str, text: str) -> Iterator[Range]:
    """22 does not occur in 2222."""
    pattern = rf"(?<![0-9A-Za-z]){re.escape(words)}(?![0-9A-Za-z])"
    return (Range(*match.span()) for match in islice(re.finditer(pattern, text), _MOST_OCCURRENCES))


def _respelled(words: str, text: str) -> list[Range]:
    """A long quotation survives a mended spelling, but not a changed value."""
    if not _SHORTEST_FUZZY_CHARS <= len(words) <= 5_000:
        return []
    from rapidfuzz.fuzz import partial_ratio_alignment

    match = partial_ratio_alignment(words, text, score_cutoff=_LEAST_FUZZY_SCORE)
    if not match:
        return []
    rest_of_word = re.compile(r"\w*").match(text, match.dest_end)
    place = Range(match.dest_start, rest_of_word.end() if rest_of_word else match.dest_end)
    return [place] if values.with_names(place.of(text)) == values.with_names(words) else []


def _fit(span: Span, text: str, place: Range) -> float:
    """From 0 to 1. The words beside it count most, and the lines around it break ties."""
    from rapidfuzz.distance import Postfix, Prefix

    here = _quote(text, place)
    wanted, found = near_terms(span), near_terms(here)
    if len(terms.key_terms(span.exact)) > 2:
        wanted, found = wanted | {""}, found | {""}  # So many words identify themselves.
    if wanted and not wanted & found:
        return 0.0
    near = 2 * len(wanted & found) / (len(wanted) + len(found)) if wanted else 1 / (1 + len(found))
    shared = Postfix.similarity(span.prefix, here.prefix)
    shared += Prefix.similarity(span.suffix, here.suffix)
    far = shared / max(len(span.prefix + span.suffix), len(here.prefix + here.suffix), 1)
    return _NEAR_WEIGHT * near + (1 - _NEAR_WEIGHT) * far
