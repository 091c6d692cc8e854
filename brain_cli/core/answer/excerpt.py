"""Picks the sentences or the code block that have the question's words, without the reader."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from brain_cli.core.answer.quoting import WHOLE_UP_TO_CHARS, narrowed, trimmed, with_context
from brain_cli.core.recall import focus
from brain_cli.core.recall.candidate import Found
from brain_cli.core.recall.query import Query
from brain_cli.language import pieces, terms, values
from brain_cli.language.pieces import Piece
from brain_cli.model import Memory, Range

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Reranker

_READ_CLOSELY = 4
_READ_CHARS = 260
_OVERLAP_IN_LOGITS = 4.0
_MOST_CODE_LINES = 30
_OPENING_CHARS, _SHORTEST_OPENING = 2_000, 5
_LINK = re.compile(r"\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\)")
_LIST_CHARS = 500
_LABEL = re.compile(r"\w[\w'’&/-]*(?: [\w'’&/()-]+){0,4}:?[ \r]*\n")


def _pieces(text: str) -> list[Piece]:
    """A short first line with more lines under it is a heading, with or without its `#`."""
    found = pieces.pieces(text)
    if (
        len(found) > 1
        and _LABEL.match(text, found[0].start)
        and not _LABEL.match(text, found[1].start)
    ):
        found[0] = found[0]._replace(shape="heading")
    return found


def best_piece(query: Query, heading: str, text: str, reranker: Reranker | None) -> Piece:
    """All that is under a short note's heading, if the question names only that."""
    everything = _pieces(text)
    parts = [part for part in everything if part.shape != "heading"] or everything
    titles = [heading, *(text[p.start : p.stop] for p in everything[:1] if p.shape == "heading")]
    known = query.found_in(" ".join(titles))
    found = query.found_in(text) | values.supplied(set(query.rarity), text)
    if known and known >= found and len(text) <= _LIST_CHARS and _is_list(text, parts):
        return Piece(everything[0].start, everything[-1].stop, "prose")
    scores = focus.overlaps(query, text, parts, known)
    order = sorted(range(len(parts)), key=lambda i: -scores[i])[:_READ_CLOSELY]
    if reranker and len(order) > 1:
        texts = [text[parts[i].start : parts[i].stop][:_READ_CHARS] for i in order]
        logits = dict(zip(order, reranker.score(query.text, texts), strict=True))
        order.sort(key=lambda i: -logits[i] - _OVERLAP_IN_LOGITS * scores[i])
    return parts[order[0]]


def excerpt(query: Query, hit: Found, reranker: Reranker | None) -> Range:
    """A place in the memory's reading."""
    note, text = hit.resolved.reading.text, hit.text
    whole = trimmed(note, Range(0, len(note)))
    if hit.memory.kind in ("correction", "insight"):
        return whole
    if len(note) <= WHOLE_UP_TO_CHARS and "\n" not in note.strip():
        return narrowed(query, note, whole)
    if len(note) > _LIST_CHARS and (opening := _opening(query, hit.memory, note)):
        return opening
    offset = max(note.find(text), 0)
    best = best_piece(query, hit.heading, text, reranker)
    parts = pieces.pieces(note[: offset + len(text) + 8_000])
    index = next(i for i, part in enumerate(parts) if part.stop > offset + best.start)
    first, last = with_context(note, parts, index)
    place = Range(parts[first].start, max(parts[last].stop, offset + best.stop))
    lines = place.of(note).splitlines(keepends=True)
    if len(lines) > _MOST_CODE_LINES:
        return Range(place.start, place.start + len("".join(lines[:_MOST_CODE_LINES]).rstrip()))
    return place if len(lines) > 1 else narrowed(query, note, place)


def _opening(query: Query, memory: Memory, text: str) -> Range | None:
    """Asked "what is X?", the note called X says so at its start."""
    called = (*re.split("[()]", memory.title or ""), *memory.aliases)
    titles = (set(terms.key_terms(name)) for name in called)
    if memory.thread or not query.rarity or not any(t == query.rarity.keys() for t in titles):
        return None
    parts = pieces.pieces(text[:_OPENING_CHARS])
    for index, part in enumerate(parts):
        words = _LINK.sub("", text[part.start : part.stop])
        if part.shape == "prose" and len(words.split()) >= _SHORTEST_OPENING:
            first, last = with_context(text, parts, index)
            return Range(parts[first].start, parts[last].stop)
    return None


def _is_list(text: str, parts: list[Piece]) -> bool:
    return all(not text[part.start : part.stop].endswith((".", "!", "?")) for part in parts)
