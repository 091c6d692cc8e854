"""Takes the "quoted phrases" and the #tags out of a search."""

from __future__ import annotations

import re
from typing import NamedTuple

from brain_cli.language import terms

# Python's \w leaves out combining marks, such as the vowel signs of Hindi and Thai.
TAG = r"\w[\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0e7f/-]*+"
_PART = re.compile(rf'(?<!\w)["“„]([^"“”„]+)["”“](?!\w)|(?<!\S)#({TAG})')
_COLOUR = re.compile(r"(?=.*\d)(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})", re.IGNORECASE)
_WORDS_OF_A_SENTENCE = 8


class Search(NamedTuple):
    words: str
    """With the phrases' words, and without the tags."""
    phrases: tuple[str, ...]
    tags: tuple[str, ...]


def is_tag(name: str) -> bool:
    """#12 is an issue or a rank, and #ff8800 a colour."""
    return bool(re.search(r"[^\d/_-]", name)) and not _COLOUR.fullmatch(name)


def parse(query: str) -> Search:
    found = [match for match in _PART.finditer(query) if not match[2] or is_tag(match[2])]
    words = _PART.sub(lambda m: m[1] or ("" if is_tag(m[2]) else m[0]), query)
    # A whole sentence quotes a title or a saying, and its answer may be a note further on.
    is_a_sentence = len(terms.words(_PART.sub(" ", query))) >= _WORDS_OF_A_SENTENCE
    return Search(
        words.strip(),
        tuple(match[1] for match in found if terms.words(match[1] or "") and not is_a_sentence),
        tuple(match[2].rstrip("/-") for match in found if match[2]),
    )


def has_phrase(text: str, phrase: str) -> bool:
    """Whatever its case, accents and punctuation."""
    wanted = " ".join(terms.words(phrase))
    is_one_character = len(wanted) == 1 and not wanted.isascii()
    return (
        wanted in text if is_one_character else f" {wanted} " in f" {' '.join(terms.words(text))} "
    )
