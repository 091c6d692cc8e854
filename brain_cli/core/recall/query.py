"""Reads a question: its terms and their rarity, its names, its dates and its vector."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING

from brain_cli.core.ingest import embedding
from brain_cli.core.recall import spelling
from brain_cli.errors import InputError, UsageError
from brain_cli.language import cues, dates, names, terms

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Reranker, Vectors
    from brain_cli.store.store import Store

MAX_QUESTION_CHARS = 20_000
_MOST_TERMS = 48
_MOST_MATCHES = 6_000
_SHORTEST_TYPO = 5
# A small store would otherwise make every word look common.
_IMAGINED_PASSAGES = 30


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    phrase: str
    """Its terms in order, with a space at each end."""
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

    def is_before(self, moment: datetime) -> bool:
        """It asks how things stood in a period that had ended by then."""
        return bool(self.period and self.period.last < moment.date()) and cues.looks_back(self.text)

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


def read_query(
    store: Store,
    text: str,
    today: date,
    vectors: embedding.Embedding | None,
    reranker: Reranker | None,
) -> Query:
    keywords = store.keywords
    period = next((p for p in dates.periods(text, today) if not _is_name(p, text)), None)
    broad = (subject := cues.without_breadth(text)) != text
    if period and cues.is_only_about_time(subject, period.words):
        subject = ""
    elif period and period.relative:
        subject = subject.lower().replace(period.words, " ")
    wanted = terms.query_terms(subject) or ([] if period or broad else terms.index_terms(text))
    frequency = {term: keywords.frequency(term) for term in wanted[:_MOST_TERMS]}
    size = keywords.size()
    respelled = {}
    for word in terms.words(subject)[:_MOST_TERMS]:
        unknown = frequency.get(term := terms.stem(word)) == 0
        if unknown and (meant := _respell(store, word, size, reranker)):
            del frequency[term]
            respelled[word], frequency[meant] = meant, keywords.frequency(meant)
    speakers, unspoken = embedding.without_speakers(store, text)
    vectors = vectors if wanted or not period else None
    return Query(
        text=text,
        phrase=f" {terms.phrase(text)} ",
        rarity={t: math.log((size + _IMAGINED_PASSAGES) / (n + 1)) for t, n in frequency.items()},
        frequency=frequency,
        names=frozenset(names.name_terms(text) & frequency.keys()),
        speakers=speakers,
        respelled=respelled,
        period=period,
        broad=broad,
        asks_when=cues.asks_when(text),
        embedding=vectors,
        vector=vectors.embedder.embed_query(unspoken) if vectors else None,
    )


def _is_name(period: dates.Period, text: str) -> bool:
    """As in "USA Today"."""
    words = set(terms.key_terms(period.words))
    return period.relative and bool(words) and words <= names.name_terms(text)


def _respell(store: Store, word: str, size: int, reranker: Reranker | None) -> str | None:
    """The indexed term that an unknown word is one slip away from."""
    if len(word) < _SHORTEST_TYPO or not word.isalpha():
        return None
    # A word that the model knows whole is no typo: "choir" must not become "chair".
    if reranker and reranker.count_tokens(word) <= reranker.count_tokens("a"):
        return None
    return spelling.nearest_term(store, word, size, slips=1 if len(word) < 9 else 2)
