"""The one tokeniser, shared by the keyword index, its queries and every word comparison."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

# Thai, kana, Han and Hangul do not mark where a word ends, so they are indexed in pairs.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Python's \w leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(rf"[{UNSPACED}]+|{_LETTER}+(?:\+\+|#(?!\w))?")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:\+\+|#(?!\w))?")
_UNSPACED_RUN = re.compile(rf"[{UNSPACED}]+")
_JOINED = re.compile(r"(?<![a-z0-9])[a-z0-9]{1,40}(?:[-._/:][a-z0-9]{1,40}){1,6}")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-zA-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_MIXED_CASE = re.compile(r"\b\w{0,60}?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})\w*")
_I_WOULD = re.compile(r"\bi['’]d\b", re.IGNORECASE)
# A stop word carries meaning as an acronym, as a name, and as a noun.
_MEANT = re.compile(
    r"\b[A-Z]{2,3}\b|(?<=\w )(?:Will|Can)\b|(?i:(?:(?<=\bthe )|(?<=\bmy )|(?<=\bour )|(?<=\ba )"
    r"|(?<=['’]s ))(?:will|can|mine)\b)"
)
_APOSTROPHE = re.compile(r"(?<=\w)['’](?:s\b|(?=\w))")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652\u00ad\u200b-\u200d]")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_LONGEST_TERM = 64

_STOP_WORDS_TEXT = """
a about after again all also am an and any are as at be because been before being both but by
can cant could did didnt do does doesnt doing dont during each for from had has have having he
her here hers him his how i if im in into is isnt it its ive just me mine more most much my
no nor not of off on once only or other our ours out over own same she should so some such than
that the their theirs them then there these they this those through to too under until up us
very was wasnt we were weve what when where which while who whom whose why will with would you
your yours many
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())
_STEMMER = Stemmer.Stemmer("english", 0)


def fold(text: str) -> str:
    """Drop case, accents and apostrophes."""
    text = text.casefold()
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN_LETTERS)
    return _APOSTROPHE.sub("", text)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word[:_LONGEST_TERM]))


def words(text: str) -> list[str]:
    return _split(fold(text))


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS]


def _split(folded: str) -> list[str]:
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for word in _WORD.findall(folded):
        if len(word) > 2 and _UNSPACED_RUN.match(word):
            found += (word[i : i + 2] for i in range(len(word) - 1))
        else:
            found.append(word)
    return found


def _identifiers(folded: str) -> list[str]:
    """INV-2207 and v3.1 also count as one term, so the exact one outranks its parts."""
    joined = ("".join(_ASCII_WORD.findall(match)) for match in _JOINED.findall(folded))
    return [stem(word) for word in joined if not word.isalpha()]


def phrase(text: str) -> str:
    """The form in which two spellings of a name are equal."""
    return " ".join(map(stem, words(text)))


def index_terms(text: str) -> list[str]:
    """Every word in order, for phrases, then the other forms that a query may use."""
    folded = fold(text)
    characters = [] if folded.isascii() else list("".join(_UNSPACED_RUN.findall(folded)))
    return [*map(stem, _split(folded)), *_identifiers(folded), *characters, *_humps(text)]


def _humps(text: str) -> list[str]:
    """The parts of getUserName and HTTPServer."""
    if not _HUMP.search(text):
        return []
    return [
        stem(word) for name in _MIXED_CASE.findall(text) for word in words(_HUMP.sub(" ", name))
    ]


def key_terms(text: str) -> list[str]:
    """The distinct terms that carry meaning, in order."""
    folded = fold(_I_WOULD.sub("", text))
    meaningful = (stem(word) for word in _split(folded) if word not in STOP_WORDS)
    return list(dict.fromkeys([*meaningful, *_identifiers(folded)]))


def query_terms(text: str) -> list[str]:
    """Its key terms, and stop words that it uses as other words: "IT desk", "my will"."""
    meant = [] if text.isupper() else [stem(word.lower()) for word in _MEANT.findall(text)]
    return list(dict.fromkeys([*key_terms(text), *meant]))


def closest(text: str, among: Iterable[str]) -> str:
    """The one that has most of the text's key terms."""
    wanted = set(key_terms(text))
    return max(among, key=lambda other: len(wanted.intersection(key_terms(other))), default="")


def share(part: set[str], whole: set[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0
