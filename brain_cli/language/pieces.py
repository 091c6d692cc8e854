"""Splits text into headings, code blocks and sentences, and packs those into passages.

A line scanner stands in for a Markdown parser, which would be most of an import's time and
gives no character offsets.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from brain_cli.language.terms import UNSPACED
from brain_cli.model import Range

PASSAGE_TOKENS = 220
_SHORTEST_SECTION_TOKENS = 60
_WRAPPED_LINE_LENGTHS = range(55, 121)

# Close to a WordPiece count without needing a model, so passages outlive a change of model.
_TOKEN = re.compile(rf"[A-Za-z]{{1,8}}|\d{{1,3}}|[^\W\d_{UNSPACED}]{{1,2}}|\S")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FENCE = re.compile(r" {0,8}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r"#{1,6} +\S")
ITEM = re.compile(r"[ \t]*(?:[-*+>|•]|\d+[.)])\s")
_FIELD = re.compile(r"[ \t]*\w[\w ./-]{0,30}(?:::?| =) ")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)\]*_]{0,3}\s+(?=\S)|[。！？।]\s*")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|No|Co|(?i:mr|mrs|ms|dr|prof|st|jr|sr|vs|inc|ltd|mt|approx|ext|apt|tel|ca|cf"
    r"|e\.g|i\.e))|^\s*\d{1,2}|\.)$"
)

Shape = Literal["heading", "code", "prose"]


class Piece(NamedTuple):
    start: int
    stop: int
    shape: Shape

    @property
    def place(self) -> Range:
        return Range(self.start, self.stop)


class Section(NamedTuple):
    heading: str
    text: str


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def blocks(text: str) -> Iterator[Piece]:
    """Headings, code blocks and paragraphs. Only white space lies between them."""
    block: Piece | None = None
    fence, after_blank = "", True
    for match in _LINE.finditer(text):
        line = match.group()
        if not line.strip():
            after_blank = True
            continue
        stop = match.start() + len(line.rstrip())
        shape = "code" if fence else _shape_of(line, after_blank, block)
        opens = None if fence else _FENCE.match(line)
        if block and (fence or (not opens and _continues(block, shape, after_blank, text))):
            block = block._replace(stop=stop)
        else:
            if block:
                yield block
            block = Piece(match.start(), stop, shape)
        if opens:
            fence = opens.group(1)
        elif fence and line.strip().startswith(fence):
            fence = ""
        after_blank = False
    if block:
        yield block


def _shape_of(line: str, after_blank: bool, previous: Piece | None) -> Shape:
    if _HEADING.match(line):
        return "heading"
    indented = line.startswith(("    ", "\t"))
    in_code = previous is not None and previous.shape == "code"
    if _FENCE.match(line) or (indented and (in_code or (after_blank and not ITEM.match(line)))):
        return "code"
    return "prose"


def _continues(block: Piece, shape: Shape, after_blank: bool, text: str) -> bool:
    if shape != block.shape or shape == "heading":
        return False
    if shape == "prose":
        return not after_blank
    return not text.endswith(("```", "~~~"), 0, block.stop)


def pieces(text: str) -> list[Piece]:
    """Like `blocks`, with each paragraph split into its sentences and list items."""
    found: list[Piece] = []
    for block in blocks(text):
        if block.shape == "prose":
            for start, stop in _logical_lines(text, block):
                found += _sentences(text, start, stop)
        else:
            found.append(block)
    return found


def sentences(text: str) -> list[str]:
    return [text[p.start : p.stop] for p in pieces(text) if p.shape != "heading"]


def _logical_lines(text: str, block: Piece) -> Iterator[tuple[int, int]]:
    """In a paragraph of punctuated prose, a long line that stops in mid-sentence was wrapped."""
    start = block.start
    punctuated = text[block.start : block.stop].rstrip("\"'”’)]*_")[-1:] in tuple(".!?:")
    for match in _LINE.finditer(text, block.start, block.stop):
        line = match.group().rstrip()
        wrapped = punctuated and len(line) in _WRAPPED_LINE_LENGTHS and line[-1] not in ".!?:|"
        stands_apart = ITEM.match(text, match.end()) or _FIELD.match(text, match.end())
        if match.end() == block.stop or not wrapped or stands_apart:
            yield start, match.start() + len(line)
            start = match.end()


def _sentences(text: str, start: int, stop: int) -> Iterator[Piece]:
    for end in _SENTENCE_END.finditer(text, start, stop):
        before = text[max(start, end.start() - 7) : end.start()]
        if not (end.group()[0] == "." and _ABBREVIATION.search(before)):
            yield Piece(start, end.start() + len(end.group().rstrip()), "prose")
            start = end.end()
    if start < stop:
        yield Piece(start, stop, "prose")


def passages(text: str) -> list[Section]:
    """Slices of the text that cover all of it, each with the heading that it stands under."""
    if len(text) <= PASSAGE_TOKENS or count_tokens(text) <= PASSAGE_TOKENS:
        return [Section("", text.strip())]
    found: list[Section] = []
    heading = under = ""
    start = stop = size = 0
    for piece, tokens in _small_pieces(text):
        new_section = piece.shape == "heading" and size >= _SHORTEST_SECTION_TOKENS
        if size and (new_section or size + tokens > PASSAGE_TOKENS):
            found.append(Section(under, text[start:stop]))
            size = 0
        if not size:
            start, under = piece.start, "" if piece.shape == "heading" else heading
        if piece.shape == "heading":
            heading = text[piece.start : piece.stop].lstrip("# ")[:120]
        stop, size = piece.stop, size + tokens
    return [*found, Section(under, text[start:stop])]


def _small_pieces(text: str) -> Iterator[tuple[Piece, int]]:
    """Blocks, cut at sentences, then lines, then anywhere, until each fits a passage."""
    for block in blocks(text):
        if (tokens := count_tokens(text[block.start : block.stop])) <= PASSAGE_TOKENS:
            yield block, tokens
            continue
        for line in _LINE.finditer(text, block.start, block.stop):
            for sentence in _sentences(text, *line.span()):
                starts = [m.start() for m in _TOKEN.finditer(text, sentence.start, sentence.stop)]
                for first in range(0, len(starts), PASSAGE_TOKENS):
                    part = starts[first : first + PASSAGE_TOKENS + 1]
                    stop = part[-1] if len(part) > PASSAGE_TOKENS else sentence.stop
                    begin = part[0] if first else sentence.start
                    yield Piece(begin, stop, block.shape), min(len(part), PASSAGE_TOKENS)
