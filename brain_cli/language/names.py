"""Finds the names in a text, by their capitals and their shape."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_cli.language import pieces, terms

LONGEST_NAME = 6
_NOT_PROSE = re.compile(r"`[^`\n]*`|https?://\S+|\]\([^)\s]*\)")
_TOKEN = re.compile(r"[^\W_]+(?:(?:[-.]|['’](?!s\b))[^\W_]+)*(?:\+\+|#)?|['’]s\b|\S")
_JOINERS = frozenset({"of", "the", "de", "del", "la", "van", "von", "der", "&"})
_OPENERS = frozenset(".!?:;\"“'‘([*_->|#")
_CALENDAR_TEXT = """january february march april may june july august september october november
december monday tuesday wednesday thursday friday saturday sunday"""
_NEVER = terms.STOP_WORDS | frozenset(_CALENDAR_TEXT.split()) | {"ill", "ok", "youre", "theyre"}
_HONORIFICS = frozenset({"Dr", "Mr", "Mrs", "Ms", "Mx", "Prof"})


class Name(NamedTuple):
    text: str
    certain: bool
    """False for a lone word whose capital may only open its sentence."""


def names(text: str) -> dict[str, Name]:
    """By `terms.phrase`, in order of appearance."""
    found: dict[str, Name] = {}
    for block in pieces.blocks(text):
        if block.shape == "prose":
            for line in _NOT_PROSE.sub(" , ", text[block.start : block.stop]).splitlines():
                for name in _names_in_line(line):
                    key = terms.phrase(name.text)
                    if len(key) > 1 and (key not in found or not found[key].certain):
                        found[key] = name
    return found


def name_terms(text: str) -> set[str]:
    """The terms that the text certainly uses as names."""
    return set(terms.key_terms(" ".join(n.text for n in names(text).values() if n.certain)))


def _names_in_line(line: str) -> Iterator[Name]:
    run: list[str] = []
    opens_sentence, previous = False, "."
    for token in [*_TOKEN.findall(line), ","]:
        if _looks_named(token) or (run and token in _JOINERS):
            opens_sentence = opens_sentence if run else previous in _OPENERS
            run.append(token)
        elif run:
            yield from _trimmed(run, opens_sentence)
            run = []
        previous = token


def _looks_named(token: str) -> bool:
    return not token.islower() and token.lower() != token


def _is_filler(token: str) -> bool:
    return token in _JOINERS or terms.fold(token) in _NEVER


def _trimmed(run: list[str], opens_sentence: bool) -> Iterator[Name]:
    while run and _is_filler(run[0]):
        run, opens_sentence = run[1:], False
    while run and _is_filler(run[-1]):
        run = run[:-1]
    if _HONORIFICS.issuperset(run) or len(run) > LONGEST_NAME:
        return
    plain_opener = opens_sentence and run[0].istitle() and run[0].isalpha()
    yield Name(" ".join(run), certain=len(run) > 1 or not plain_opener)
    if plain_opener and len(run) > 1:
        yield from _trimmed(run[1:], opens_sentence=False)


def phrases(text: str) -> set[str]:
    """Every run of words that could be a name, whatever its case."""
    words = terms.words(text)
    stems = [terms.stem(word) for word in words]
    return {
        " ".join(stems[start:stop])
        for start in range(len(words))
        for stop in range(start + 1, min(start + LONGEST_NAME, len(words)) + 1)
        if words[stop - 1] not in terms.STOP_WORDS
    }


def title_phrase(title: str) -> str:
    """How running text would name this title: "The Kiln (pottery)" as "kiln"."""
    words = terms.words(re.sub(r"\s*\([^()]*\)$", "", title))
    if words[:1] in (["the"], ["a"], ["an"]):
        words = words[1:]
    meaningful = any(word not in _NEVER and not word.isdigit() for word in words)
    return " ".join(map(terms.stem, words)) if meaningful else ""


def file_name(ref: str | None) -> str:
    """A file's folders and name, without its ending. Empty if the ref is not a file's."""
    match = re.fullmatch(r"([^#]+)\.[A-Za-z]{2,8}", ref or "")
    return match[1] if match and "://" not in match[1] else ""
