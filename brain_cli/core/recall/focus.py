"""Finds the part of a passage that bears on the question."""

from __future__ import annotations

from brain_cli.core.recall.query import Query
from brain_cli.language import pieces, values
from brain_cli.language.pieces import Piece

_CODE_DISCOUNT = 0.6
_SHOWN_WHOLE_CHARS = 140


def overlaps(query: Query, text: str, parts: list[Piece], known: set[str]) -> list[float]:
    """How much of the question each part has, beyond what is `known` from a heading."""
    return [
        (query.weight(found - known) + 0.3 * query.weight(found & known))
        * (_CODE_DISCOUNT if part.shape == "code" else 1.0)
        for part in parts
        for words in [text[part.start : part.stop]]
        for found in [query.found_in(words) | values.supplied(set(query.rarity), words)]
    ]


def window(query: Query, heading: str, text: str, tokens: int) -> str:
    """The parts with most of the question, then their neighbours, up to about `tokens`."""
    if pieces.count_tokens(text) <= tokens:
        return text
    parts = pieces.pieces(text)
    scores = overlaps(query, text, parts, query.found_in(heading))
    if parts[0].shape == "heading":
        scores[0] += 1
    best = max(range(len(parts)), key=lambda i: (parts[i].shape != "heading", scores[i]))
    chosen: dict[int, str] = {}
    for index in sorted(range(len(parts)), key=lambda i: (-scores[i], abs(i - best - 0.1))):
        words = text[parts[index].start : parts[index].stop]
        size = pieces.count_tokens(words)
        if size <= tokens:
            chosen[index] = words
        elif index == best or tokens >= 15:
            chosen[index] = words[: len(words) * tokens // size]
        if (tokens := tokens - size) <= 0:
            break
    return " ".join(chosen[index] for index in sorted(chosen))


def snippet(query: Query, heading: str, text: str) -> str:
    """The text from its most relevant part on."""
    parts = [part for part in pieces.pieces(text) if part.shape != "heading"]
    if len(text) <= _SHOWN_WHOLE_CHARS or not parts:
        return text
    scores = overlaps(query, text, parts, query.found_in(heading))
    return text[parts[scores.index(max(scores))].start :]
