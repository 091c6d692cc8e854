"""Finds the links and #tags in Markdown, leaving out what is in code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from brain_cli.language.search_syntax import TAG, is_tag
from brain_cli.readers.limits import MAX_NESTING
from brain_cli.readers.strings import distinct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,1000}+)\]\]")
_TAG = re.compile(rf"(?<!\S)#(?:\[\[([^\[\]\n]{{1,200}}+)\]\](?#Logseq)|({TAG}))")
_LINK_HINT = re.compile(r"\[\[|\]\(|\]\[")
# Inline parsing is quadratic in places, so a huge paragraph is cut, at a line end if it has one.
_PIECE = re.compile(r".{1,20000}(?:\n|\Z)|.{1,20000} |.{1,20000}", re.DOTALL)
_BRACKET_DEPTH = 3
_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//|www\.")
_MARKDOWN_ENDING = re.compile(r"\.(?:md|markdown)$", re.IGNORECASE)


def find_links(text: str) -> list[str]:
    """The targets of wikilinks, embeds and relative links, each once, in order."""
    if "[[" not in text and "](" not in text:
        return []
    return list(distinct(map(_target, _inline_tokens(text, _LINK_HINT))))


def find_tags(text: str) -> list[str]:
    if "#" not in text or not _TAG.search(text):
        return []
    tags = (token.content for token in _inline_tokens(text, _TAG) if token.type == "tag")
    return list(filter(is_tag, tags))


def _target(token: Token) -> str:
    from urllib.parse import unquote

    if token.type == "wikilink":
        # In a table the bar is escaped, which leaves a backslash behind.
        path = token.content.partition("|")[0].rstrip("\\").partition("#")[0]
    elif token.type == "link_open" and not _ELSEWHERE.match(href := str(token.attrs["href"])):
        path = href.partition("#")[0].partition("?")[0]
    else:
        return ""
    return _MARKDOWN_ENDING.sub("", unquote(path).strip().strip("/"))


def _inline_tokens(text: str, hint: re.Pattern[str]) -> Iterator[Token]:
    """Inline parsing is the slow part, so only blocks that match the hint get it."""
    references: dict[str, Any] = {}
    for block in _block_parser().parse(text, references):
        if block.type == "inline" and hint.search(block.content):
            parser = _inline_parser()
            for piece in _PIECE.findall(block.content):
                yield from parser.inline.parse(piece, parser, references, [])


@cache
def _block_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).disable("inline")


@cache
def _inline_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _BRACKET_DEPTH})
    # Without its own rule, an image is read as a link, which is what an embed is.
    parser.disable(["emphasis", "image", "entity"])
    parser.inline.ruler.before("link", "wikilink", _wikilink_rule)
    parser.inline.ruler.before("link", "tag", _tag_rule)
    return parser


def _wikilink_rule(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    # [[1]](address) is an ordinary link whose label is in brackets.
    if match is None or state.src.startswith("(", match.end()):
        return False
    if not silent:
        state.push("wikilink", "", 0).content = match[1]
    state.pos = match.end()
    return True


def _tag_rule(state: StateInline, silent: bool) -> bool:
    match = _TAG.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.push("tag", "", 0).content = match[1] or match[2].rstrip("/-")
    # Logseq's #[[two words]] is a link as well, so its brackets are left to be read again.
    state.pos = state.pos + 1 if match[1] else match.end()
    return True
