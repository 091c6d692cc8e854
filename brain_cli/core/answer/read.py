"""Has the reader go through what was found: first alone, then in light of the best statement.

A change seldom repeats the words of the question, and the second of two linked notes never does.
So the best statement starts a second search, and is shown to the reader beside each result.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.recall.pipeline import Recalled
from brain_cli.core.recall.query import Query
from brain_cli.encoders.protocols import Mark, Reader, in_light_of
from brain_cli.language import pieces, statements, terms, windows
from brain_cli.model import SAID_KINDS, Range
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

HITS_READ = 24
# These bound the time of an `ask`. The members of a list may be anywhere among the hits.
FIRST_TOKENS, SECOND_TOKENS, LIST_TOKENS = 700, 700, 1_500
_RANKS_PER_WINDOW = 2
_HOPELESS = -5.0
_NEIGHBOURS = 16
_PROMISING_LOGIT = -2  # A chance of about one in eight.
_MOST_CONSIDERED = 24
_EARLIER = 0.4
_RAREST_TERMS = 12
_WHOLE_UP_TO_CHARS = 4_000
_T = TypeVar("_T")


@dataclass(frozen=True)
class Evidence:
    """A window of a memory's reading, and what the reader made of it."""

    hit: Found
    window: Range
    text: str
    """As the reader sees it, with what stands above it."""
    alone: Mark | None = None
    in_context: Mark | None = None
    near_question: float = 0.0
    near_first: float = 0.0
    """Calibrated cosines of its passage: with the question, and with the best statement's."""
    backwards: bool = False
    """The question asks for the first, so an earlier statement has the last word."""

    @cached_property
    def mark(self) -> Mark:
        return max(filter(None, (self.alone, self.in_context)), key=lambda mark: mark.answers)

    @cached_property
    def note(self) -> str:
        return self.hit.resolved.reading.text

    @cached_property
    def value(self) -> Range:
        """In the reading."""
        return windows.marked(self.note, self.window, self.text, self.mark.value)

    @property
    def sentence(self) -> str:
        inside = statements.overlapping(self.note, self.value)
        return (inside[0].sentence if inside else self.window).of(self.note)

    @property
    def words(self) -> str:
        return self.value.of(self.note)

    @cached_property
    def value_words(self) -> set[str]:
        return set(terms.words(self.words))

    @cached_property
    def at(self) -> float:
        """A value that a revision brought dates from the revision."""
        changes = () if self.backwards else self.hit.resolved.changes
        authors = set(self.hit.resolved.reading.part(self.value).memories) if changes else set()
        later = (change.at for change in changes if not authors.isdisjoint(change.words.memories))
        return max([self.hit.memory.at.timestamp(), *later])

    def has_value_of(self, other: Evidence) -> bool:
        ours, theirs = self.value_words, other.value_words
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)

    @cached_property
    def _terms(self) -> set[str]:
        return {*terms.index_terms(self.text), *self.hit.candidate.matched}

    def missing(self, query: Query) -> set[str]:
        """The question's terms that neither it nor its passage has."""
        return query.rarity.keys() - self._terms

    def stands_beside(self, later: Evidence) -> bool:
        return later.hit.id in self.hit.resolved.stands_beside

    def follows(self, other: Evidence) -> bool:
        return self.at < other.at if self.backwards else self.at > other.at


def read(
    store: Store,
    reader: Reader,
    recalled: Recalled,
    reach: Reach,
    hits: Sequence[Found],
    barred: set[str],
) -> list[Evidence]:
    """The first is the statement that the second search started from."""
    question = recalled.query.text
    worth = [
        (1 / (2 + rank + number * (_RANKS_PER_WINDOW + rank)), evidence)
        for rank, hit in enumerate(hits)
        for number, evidence in enumerate(_windows(hit, question))
    ]
    chosen = _within_budget(question, worth, FIRST_TOKENS)
    marks = reader.read([(question, evidence.text) for evidence in chosen])
    first = [replace(evidence, alone=mark) for evidence, mark in zip(chosen, marks, strict=True)]
    first.sort(key=lambda evidence: -max(evidence.mark.answers, evidence.mark.leads_on))
    if not first or max(first[0].mark.answers, first[0].mark.leads_on) < _HOPELESS:
        return _with_cosines(store, recalled.query, first)
    anchor = first[0]
    context = windows.context(anchor.note, anchor.value if anchor.words else anchor.window)
    related = [
        hit for hit in _related(store, recalled, reach, anchor, context) if hit.id not in barred
    ]
    both = f"{question} {context}"
    tokens = LIST_TOKENS if anchor.mark.wants_list > 0 else SECOND_TOKENS
    second = _within_budget(both, _worth_another_look(first, related, hits, both), tokens)
    asked = [
        (in_light_of(question, context, earlier=anchor.hit.memory.at < e.hit.memory.at), e.text)
        for e in second
    ]
    again = (
        replace(e, in_context=mark) for e, mark in zip(second, reader.read(asked), strict=True)
    )
    found = {(e.hit.id, e.window): e for e in (*first, *again)}
    backwards = anchor.mark.wants_first > 0
    return _with_cosines(
        store, recalled.query, [replace(e, backwards=backwards) for e in found.values()]
    )


def _windows(hit: Found, words: str) -> list[Evidence]:
    """Those of a short note, or of a long one's best passage. The likeliest comes first."""
    note, memory = hit.resolved.reading.text, hit.memory
    start = 0 if len(note) <= _WHOLE_UP_TO_CHARS else max(note.find(hit.text), 0)
    text = note if len(note) <= _WHOLE_UP_TO_CHARS else note[start : start + len(hit.text)]
    title = (
        None if memory.thread or text.lstrip("# ").startswith(memory.title or "") else memory.title
    )
    own = " / ".join(filter(None, (memory.question, title, memory.speaker)))
    labels = hit.heading if start else own
    found = [
        Evidence(
            hit,
            Range(start + w.place.start, start + w.place.stop),
            w.prefix(labels) + w.place.of(text),
        )
        for w in windows.split(text)
    ]
    if len(found) == 1:
        return found
    wanted = set(terms.key_terms(words))
    has = {e.window: wanted.intersection(terms.key_terms(e.window.of(note))) for e in found}
    spread = Counter(term for own_terms in has.values() for term in own_terms)
    return sorted(
        found,
        key=lambda e: (
            -sum(1 / spread[t] for t in has[e.window]),
            e.window.of(note)[:40] not in hit.text,
        ),
    )


def _within_budget(
    question: str, worth: Iterable[tuple[float, Evidence]], tokens: int
) -> list[Evidence]:
    """Those that are worth most for their length. Most notes are a line, and cost little."""
    sized = [(value, pieces.count_tokens(question + e.text), e) for value, e in worth]
    chosen = []
    # Length counts for less than its full cost, or a long note would never be read.
    for _, size, evidence in sorted(sized, key=lambda one: -one[0] / one[1] ** 0.7):
        chosen.append(evidence)
        if (tokens := tokens - size) < 0:
            break
    return chosen


def _with_cosines(store: Store, query: Query, found: list[Evidence]) -> list[Evidence]:
    if not (found and query.embedding and query.embedding.space) or query.vector is None:
        return found
    passages = [evidence.hit.candidate.passage.id for evidence in found]
    vectors = store.vectors.get(query.embedding.space.id, passages)
    calibration, first = query.embedding.embedder.calibration, vectors.get(passages[0])
    return [
        replace(
            evidence,
            near_question=calibration.relevance(float(vectors[id_] @ query.vector)),
            near_first=0.0 if first is None else calibration.likeness(float(vectors[id_] @ first)),
        )
        if id_ in vectors
        else evidence
        for evidence, id_ in zip(found, passages, strict=True)
    ]


def _related(
    store: Store, recalled: Recalled, reach: Reach, anchor: Evidence, context: str
) -> list[Found]:
    """The notes that share the statement's value, its rare words or its meaning, the best first."""
    query, keywords = recalled.query, store.keywords
    rare = sorted(terms.key_terms(context), key=keywords.frequency)[:_RAREST_TERMS]
    rankings = [
        keywords.search(terms.key_terms(anchor.words), reach, _NEIGHBOURS),
        keywords.search([*rare, *query.search_terms()], reach, _NEIGHBOURS),
    ]
    if query.embedding and (space := query.embedding.space) and query.vector is not None:
        for vector in store.vectors.get(space.id, [anchor.hit.candidate.passage.id]).values():
            rankings.append(store.vectors.nearest(space, vector + query.vector, reach, _NEIGHBOURS))
    scores: Counter[int] = Counter()
    for ranking in rankings:
        scores.update(_reciprocal_ranks(ranking))
    passages = sorted(keywords.passages(scores), key=lambda passage: -scores[passage.id])
    best = {
        passage.owner: passage for passage in reversed(passages) if passage.node == passage.owner
    }
    resolved = recalled.resolver.many(store.nodes.many(best).values())
    found = (as_found(own, best[own.memory.id]) for own in resolved)
    standing = (
        hit for hit in found if hit.memory.status == "current" and hit.memory.kind in SAID_KINDS
    )
    return sorted(standing, key=lambda hit: -scores[hit.candidate.passage.id])


def _worth_another_look(
    first: Sequence[Evidence], related: Sequence[Found], hits: Sequence[Found], words: str
) -> list[tuple[float, Evidence]]:
    anchor, known = first[0], {hit.id: hit for hit in (*related, *hits)}
    scores: Counter[str] = Counter()
    for ranking in (
        (e.hit.id for e in first),
        (hit.id for hit in related),
        (hit.id for hit in hits),
    ):
        scores.update(_reciprocal_ranks(id_ for id_ in ranking if id_ != anchor.hit.id))
    mark = anchor.mark
    looks_back = max(mark.wants_list, mark.wants_first) > 0 or mark.leads_on > mark.answers
    # An earlier note cannot change the answer, though it may be what the answer changed.
    weight = {
        id_: score
        * (1.0 if looks_back or known[id_].memory.at > anchor.hit.memory.at else _EARLIER)
        for id_, score in scores.items()
    }
    chosen = []
    for id_ in sorted(weight, key=lambda id_: -weight[id_])[:_MOST_CONSIDERED]:
        seen = {e.window: e for e in first if e.hit.id == id_}
        likeliest = _windows(known[id_], words)[0]
        promising = next((e for e in seen.values() if e.mark.answers > _PROMISING_LOGIT), None)
        chosen.append((weight[id_], promising or seen.get(likeliest.window, likeliest)))
    return chosen


def _reciprocal_ranks(ranking: Iterable[_T]) -> dict[_T, float]:
    return {item: 1 / (3 + rank) for rank, item in enumerate(dict.fromkeys(ranking))}
