"""Picks the sentences or the code block that answer, in the note's own words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from brain_cli.core.recall import focus
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import pieces, terms, values
from brain_cli.language.pieces import Piece
from brain_cli.model import Memory

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Reranker

_WHOLE_UP_TO_CHARS = 240
_READ_CLOSELY = 4
_READ_CHARS = 260
_OVERLAP_IN_LOGITS = 4.0
_MOST_CODE_LINES = 30
_OPENING_CHARS, _SHORTEST_OPENING = 2_000, 5
_LINK = re.compile(r"\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\)")
_LIST_CHARS = 500
_LABEL = re.compile(r"\w[\w'’&/-]*(?: [\w'’&/()-]+){0,4}:?[ \r]*\n")
_LEANS_BACK = frozenset({"it", "this", "that", "these", "they", "so", "but", "then", "he", "she"})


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


def excerpt(query: Query, hit: Candidate, reranker: Reranker | None) -> str:
    """A slice of the memory's text. It has no overruled sentence, but may have such a detail."""
    note, text = hit.memory.text, hit.passage.text
    details = {edge.span for edge in hit.additions}
    stale = [span for span in hit.overruled if span not in details]
    one_thought = len(note) <= _WHOLE_UP_TO_CHARS and "\n" not in note.strip()
    if (one_thought or hit.memory.kind in ("correction", "insight")) and not stale:
        return note.strip()
    offset = max(note.find(text), 0)
    masked = note
    for span in stale:
        masked = re.sub(f"{re.escape(span)} ?", lambda gone: "\n" * len(gone[0]), masked)
    if not (standing := masked[offset : offset + len(text)]).strip():
        return ""
    if len(note) > _LIST_CHARS and (opening := _opening(query, hit.memory, masked)):
        return opening
    best = best_piece(query, hit.passage.heading, standing, reranker)
    parts = pieces.pieces(masked[: offset + len(text) + 8_000])
    index = next(i for i, part in enumerate(parts) if part.stop > offset + best.start)
    first, last = _with_context(masked, parts, index)
    chosen = masked[parts[first].start : max(parts[last].stop, offset + best.stop)]
    lines = (re.sub("\n{3,}", "\n", chosen) if stale else chosen).strip("\n").splitlines()
    return "\n".join(lines if len(lines) <= _MOST_CODE_LINES else [*lines[:_MOST_CODE_LINES], "…"])


def _opening(query: Query, memory: Memory, text: str) -> str | None:
    """Asked "what is X?", the note called X says so at its start."""
    called = (*re.split("[()]", memory.title or ""), *memory.aliases)
    titles = (set(terms.key_terms(name)) for name in called)
    if memory.thread or not query.rarity or not any(t == query.rarity.keys() for t in titles):
        return None
    parts = pieces.pieces(text[:_OPENING_CHARS])
    for index, part in enumerate(parts):
        words = _LINK.sub("", text[part.start : part.stop])
        if part.shape == "prose" and len(words.split()) >= _SHORTEST_OPENING:
            first, last = _with_context(text, parts, index)
            return text[parts[first].start : parts[last].stop]
    return None


def _with_context(text: str, parts: list[Piece], index: int) -> tuple[int, int]:
    """Code comes with the sentence that introduces it, and that sentence with its code."""

    def words(i: int) -> str:
        return text[parts[i].start : parts[i].stop]

    def same_line(i: int) -> bool:
        return 0 < i < len(parts) and "\n" not in text[parts[i - 1].stop : parts[i].start]

    first = last = index
    if parts[index].shape == "code":
        return index - (index > 0 and parts[index - 1].shape == "prose"), index
    if same_line(index) and set(terms.words(words(index))[:1]) & _LEANS_BACK:
        first -= 1
    if same_line(index + 1) and (
        words(index).endswith("?")
        or words(index + 1).endswith(":")
        or set(terms.words(words(index + 1))[:1]) & _LEANS_BACK
    ):
        last += 1
    if last + 1 < len(parts) and (words(last).endswith(":") or parts[last + 1].shape == "code"):
        last += 1
        while last + 1 < len(parts) and _is_item(words(last)) and _is_item(words(last + 1)):
            last += 1
    return first, last


def _is_list(text: str, parts: list[Piece]) -> bool:
    return all(not text[part.start : part.stop].endswith((".", "!", "?")) for part in parts)


def _is_item(line: str) -> bool:
    return line.lstrip().startswith(("- ", "* ", "|")) and not line.endswith(":")
