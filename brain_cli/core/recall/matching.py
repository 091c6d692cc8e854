"""Gathers candidates by keyword and by vector, and gives each its direct signals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from brain_cli.core.recall import direct, periods
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import values
from brain_cli.model import Memory, Passage
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

_PER_RETRIEVER = 60
_KEYWORD_SCORES = 300
_PER_PERIOD = 20
_OVERVIEWS = 8


class Matcher:
    def __init__(self, store: Store, query: Query, within: Reach, wanted: int) -> None:
        self._store = store
        self._query = query
        self._within = within
        self._space = query.embedding.space if query.embedding else None
        self._size = size = max(_PER_RETRIEVER, wanted * 3)
        search_terms = query.search_terms()
        self._bm25 = self._store.keywords.search(search_terms, within, size, _KEYWORD_SCORES)
        self._cosines = self._nearest(within, size)
        self._best_bm25 = max(self._bm25.values(), default=1.0)
        self._cosine_range = self._range_of_cosines(size)

    def direct(self) -> list[Candidate]:
        """What the question's own words, meaning and dates lead to."""
        passages = [*list(self._bm25)[: self._size], *self._cosines, *self._from_period()]
        if self._query.broad:
            insights = self._store.nodes.newest(replace(self._within.filters, kinds=("insight",)))
            insights.sort(key=lambda insight: -insight.strength)
            passages += self._store.keywords.all_passage_ids(
                insight.id for insight in insights[:_OVERVIEWS]
            )
        return self._candidates(passages)

    def extended(self, candidates: Sequence[Candidate], ids: Iterable[str]) -> list[Candidate]:
        """With memories that were reached some other way, if the filters allow them."""
        known = {candidate.id for candidate in candidates}
        passages = self._store.keywords.all_passage_ids(id_ for id_ in ids if id_ not in known)
        more = self._candidates(passages) if passages else []
        return [*candidates, *(candidate for candidate in more if candidate.id not in known)]

    def _nearest(self, within: Reach, limit: int) -> dict[int, float]:
        if self._space is None or self._query.vector is None:
            return {}
        return self._store.vectors.nearest(self._space, self._query.vector, within, limit)

    def _range_of_cosines(self, size: int) -> tuple[float, float]:
        """From the also-rans to the best. A small store has no also-rans, so the model's do."""
        if not self._cosines or not self._query.embedding:
            return 0.0, 1.0
        calibration = self._query.embedding.embedder.calibration
        low, high = min(self._cosines.values()), max(self._cosines.values())
        if len(self._cosines) < size:
            low = min(low, calibration.unrelated_query)
        least_spread = (calibration.related_query - calibration.unrelated_query) / 4
        return low, max(high, low + least_spread)

    def _from_period(self) -> list[int]:
        if not (period := self._query.period):
            return []
        within = periods.narrowed(self._within, period.first, period.last + timedelta(1))
        by_keyword = self._store.keywords.search(self._query.search_terms(), within, _PER_PERIOD)
        if nearest := self._nearest(within, _PER_PERIOD):
            return [*by_keyword, *nearest]
        newest = self._store.nodes.newest(within.filters, _PER_PERIOD)
        return [*by_keyword, *self._store.keywords.all_passage_ids(memory.id for memory in newest)]

    def _candidates(self, ids: list[int]) -> list[Candidate]:
        """One for each memory, with its best passage."""
        store, query = self._store, self._query
        if self._space and query.vector is not None:
            unmeasured = (id_ for id_ in ids if id_ not in self._cosines)
            self._cosines |= store.vectors.cosines(self._space.id, query.vector, unmeasured)
        owners = store.keywords.owners(ids, self._within)
        best: dict[str, int] = {}
        for id_ in sorted(owners, key=lambda id_: -self._keywords(id_) - self._meaning(id_)):
            best.setdefault(owners[id_], id_)
        memories = store.nodes.many(best)
        passages = {passage.id: passage for passage in store.keywords.passages(best.values())}
        parts = direct.surroundings(store, memories, best)
        everything = {*passages, *(id_ for own in parts.values() for id_ in own)}
        holders = {t: set(store.keywords.holders(t, everything)) for t in query.search_terms()}
        return [
            self._measure(memories[owner], passages[id_], parts.get(owner, []), holders)
            for owner, id_ in best.items()
            if owner in memories and id_ in passages
        ]

    def _keywords(self, passage: int) -> float:
        return self._bm25.get(passage, 0.0) / self._best_bm25

    def _meaning(self, passage: int) -> float:
        low, high = self._cosine_range
        if passage not in self._cosines:
            # Its vector is pending, so its words have to speak for both.
            return self._keywords(passage)
        return max((self._cosines[passage] - low) / (high - low), -1.0)

    def _measure(
        self, memory: Memory, passage: Passage, parts: list[int], holders: Mapping[str, set[int]]
    ) -> Candidate:
        query = self._query
        matched = {term for term, ids in holders.items() if passage.id in ids}
        if matched:
            matched |= values.supplied(set(query.rarity), passage.text)
        nearby = {term for term, ids in holders.items() if not ids.isdisjoint(parts)}
        own = [] if memory.thread else parts
        rest = (id_ for id_ in own if id_ != passage.id and id_ in self._cosines)
        signals = {
            "keywords": max(map(self._keywords, [passage.id, *own])),
            "meaning": self._meaning(passage.id),
            "whole": query.weight(nearby | matched),
            "throughout": max(map(self._meaning, rest), default=0.0),
            # A long note has more chances to match anything.
            "length": math.log(max(len(own), 1)) / 3,
            **direct.signals(query, memory, passage, matched),
        }
        relevance = None
        if query.embedding and passage.id in self._cosines:
            relevance = query.embedding.embedder.calibration.relevance(self._cosines[passage.id])
        return Candidate(memory, passage, signals, frozenset(matched), relevance)
