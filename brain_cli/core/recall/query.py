"""Reads a question: its terms and their rarity, its names, its dates and its vector."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from brain_cli.core import embedding
from brain_cli.errors import EncoderError, InputError, UsageError
from brain_cli.language import cues, dates, names, terms

if TYPE_CHECKING:
    from brain_cli.core.context import Context
    from brain_cli.encoders.protocols import Reranker, Vectors

MAX_QUESTION_CHARS = 20_000
_MOST_TERMS = 48
_CHARS_FOR_NAMES = 500
_LONGEST_SPEAKER = 3
_MOST_MATCHES = 6_000
_SHORTEST_TYPO = 5
_WIDE_TYPO_SEARCH_UP_TO = 30_000
# A small store would otherwise make every word look common.
_IMAGINED_PASSAGES = 30


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    rarity: Mapping[str, float]
    """Inverse document frequency, by term."""
    frequency: Mapping[str, int]
    names: frozenset[str]
    """The terms that were written as names."""
    speakers: tuple[str, ...]
    """The known speakers that it names, in order."""
    respelled: Mapping[str, str]
    period: dates.Period | None
    broad: bool
    asks_when: bool
    embedding: embedding.Embedding | None
    vector: Vectors | None

    def weight(self, of_terms: Iterable[str]) -> float:
        """The share of the question that these terms make up, rare ones counting for more."""
        total = sum(self.rarity.values())
        return sum(self.rarity.get(term, 0.0) for term in of_terms) / total if total else 0.0

    def found_in(self, text: str) -> set[str]:
        return self.rarity.keys() & terms.index_terms(text)

    def search_terms(self) -> list[str]:
        """The rarest terms, up to a bound on the matches to score. The rest tell little."""
        chosen: list[str] = []
        matches = 0
        for term in sorted(self.frequency, key=self.frequency.__getitem__):
            matches += self.frequency[term]
            if self.frequency[term] and (not chosen or matches <= _MOST_MATCHES):
                chosen.append(term)
        return chosen


def checked_question(text: str) -> str:
    if not text.strip():
        raise UsageError("The question is empty.")
    if len(text) > MAX_QUESTION_CHARS:
        raise InputError(f"The question is over the limit of {MAX_QUESTION_CHARS:,} characters.")
    return text.replace("\0", " ").encode(errors="replace").decode().strip()


def read_query(ctx: Context, text: str, today: date, reranker: Reranker | None) -> Query:
    keywords = ctx.store.keywords
    period = next((p for p in dates.periods(text, today) if not _is_name(p, text)), None)
    subject = cues.without_breadth(text)
    broad = subject != text
    if period and cues.is_only_about_time(subject, period.words):
        subject = ""
    elif period and period.relative:
        subject = subject.lower().replace(period.words, " ")
    wanted = terms.key_terms(subject) or ([] if period or broad else terms.index_terms(text))
    frequency = {term: keywords.frequency(term) for term in wanted[:_MOST_TERMS]}
    size = keywords.size()
    respelled = {}
    for word in terms.words(subject)[:_MOST_TERMS]:
        unknown = frequency.get(term := terms.stem(word)) == 0
        if unknown and (meant := _respell(ctx, word, size, reranker)):
            del frequency[term]
            respelled[word], frequency[meant] = meant, keywords.frequency(meant)
    speakers, unspoken = without_speakers(ctx, text)
    vectors, vector = _embed(ctx, unspoken) if wanted or not period else (None, None)
    return Query(
        text=text,
        rarity={t: math.log((size + _IMAGINED_PASSAGES) / (n + 1)) for t, n in frequency.items()},
        frequency=frequency,
        names=frozenset(names.name_terms(text) & frequency.keys()),
        speakers=speakers,
        respelled=respelled,
        period=period,
        broad=broad,
        asks_when=cues.asks_when(text),
        embedding=vectors,
        vector=vector,
    )


def _is_name(period: dates.Period, text: str) -> bool:
    """As in "USA Today"."""
    words = set(terms.key_terms(period.words))
    return period.relative and bool(words) and words <= names.name_terms(text)


def without_speakers(ctx: Context, text: str) -> tuple[tuple[str, ...], str]:
    """A speaker's name draws a question's vector toward every turn that greets them."""
    words = list(re.finditer(r"[\w'’]+", text[:_CHARS_FOR_NAMES]))
    spans = [
        (first.start(), last.end())
        for index, first in enumerate(words)
        for last in reversed(words[index : index + _LONGEST_SPEAKER])
    ]
    phrases = {span: terms.phrase(text[span[0] : span[1]]) for span in spans}
    known = ctx.store.names.speakers(phrases.values())
    named = {span: phrase for span, phrase in phrases.items() if phrase in known}
    rest = text
    for start, stop in named:
        rest = rest[:start] + "\0" * (stop - start) + rest[stop:]
    rest = rest.replace("\0", "")
    return tuple(dict.fromkeys(named.values())), rest if terms.key_terms(rest) else text


def _embed(ctx: Context, text: str) -> tuple[embedding.Embedding | None, Vectors | None]:
    try:
        vectors = embedding.current(ctx)
    except EncoderError as error:
        ctx.warn(f"{error}. Searching by keyword alone.")
        return None, None
    return vectors, vectors.embedder.embed_query(text)


def _respell(ctx: Context, word: str, size: int, reranker: Reranker | None) -> str | None:
    """The indexed term that an unknown word is one slip away from."""
    if len(word) < _SHORTEST_TYPO or not word.isalpha():
        return None
    # A word that the model knows whole is no typo: "choir" must not become "chair".
    if reranker and reranker.count_tokens(word) <= reranker.count_tokens("a"):
        return None
    from rapidfuzz.distance import OSA

    prefixes = [word[0]] if size <= _WIDE_TYPO_SEARCH_UP_TO else [word[:2], word[0] + word[2]]
    stem, slips = terms.stem(word), 1 if len(word) < 9 else 2

    def distance(term: str) -> int:
        if len(term) > _SHORTEST_TYPO and len(word) - len(term) <= 4 and word.startswith(term):
            return slips  # The slip is in the ending, so the stemmer left it on.
        return min(OSA.distance(term, form, score_cutoff=slips) for form in (word, stem))

    near = [
        (slipped, -count, term)
        for prefix in prefixes
        for term, count in ctx.store.keywords.terms_starting(prefix)
        if len(term) >= _SHORTEST_TYPO - 1 and (slipped := distance(term)) <= slips
    ]
    return min(near)[2] if near else None
