"""Gathers candidates by keyword and by vector, and gives each its direct signals."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time, timedelta

from brain_cli.core.context import Context
from brain_cli.core.recall import direct
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import terms
from brain_cli.model import Memory, Passage
from brain_cli.store.filters import Reach

_PER_RETRIEVER = 60
_KEYWORD_SCORES = 300
_PER_PERIOD = 20
_OVERVIEWS = 8


class Pool:
    def __init__(self, ctx: Context, query: Query, within: Reach, wanted: int) -> None:
        self._store = ctx.store
        self._query = query
        self._within = within
        self._space = query.embedding.space if query.embedding else None
        self._asked = f" {terms.phrase(query.text)} "
        self.candidates: dict[str, Candidate] = {}
        size = max(_PER_RETRIEVER, wanted * 3)
        search_terms = query.search_terms()
        self._bm25 = self._store.keywords.search(search_terms, within, max(_KEYWORD_SCORES, size))
        self._cosines = self._nearest(within, size)
        self._best_bm25 = max(self._bm25.values(), default=1.0)
        self._cosine_range = self._range_of_cosines(size)
        self._admit([*list(self._bm25)[:size], *self._cosines, *self._from_period()])
        if query.broad:
            self._admit_overviews()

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
        filters = self._within.filters
        since = datetime.combine(period.first, time.min).astimezone()
        until = datetime.combine(period.last + timedelta(2), time.min).astimezone()
        since, until = max(since, filters.since or since), min(until, filters.until or until)
        within = self._within._replace(filters=replace(filters, since=since, until=until))
        by_keyword = self._store.keywords.search(self._query.search_terms(), within, _PER_PERIOD)
        if nearest := self._nearest(within, _PER_PERIOD):
            return [*by_keyword, *nearest]
        self.admit_nodes(memory.id for memory in self._store.nodes.newest(within.filters, 20))
        return list(by_keyword)

    def _admit_overviews(self) -> None:
        insights = self._store.nodes.newest(replace(self._within.filters, kinds=("insight",)))
        insights.sort(key=lambda insight: -insight.strength)
        self.admit_nodes(insight.id for insight in insights[:_OVERVIEWS])

    def admit_nodes(self, ids: Iterable[str]) -> None:
        """Bring in memories that were reached some other way, if the filters allow them."""
        new = [id_ for id_ in ids if id_ not in self.candidates]
        if found := self._store.keywords.passage_ids(new):
            self._admit([id_ for ids in found.values() for id_ in ids])

    def _admit(self, ids: list[int]) -> None:
        store, query = self._store, self._query
        if self._space and query.vector is not None:
            unmeasured = (id_ for id_ in ids if id_ not in self._cosines)
            self._cosines |= store.vectors.cosines(self._space.id, query.vector, unmeasured)
        owners = store.keywords.owners(ids, self._within)
        best: dict[str, int] = {}
        for id_ in sorted(owners, key=lambda id_: -self._keywords(id_) - self._meaning(id_)):
            if owners[id_] not in self.candidates:
                best.setdefault(owners[id_], id_)
        memories = store.nodes.many(best)
        passages = {passage.id: passage for passage in store.keywords.passages(best.values())}
        matched: dict[int, set[str]] = {id_: set() for id_ in passages}
        for term in query.search_terms() if passages else ():
            for id_ in store.keywords.holders(term, passages):
                matched[id_].add(term)
        new = {
            owner: self._measure(memories[owner], passages[id_], matched[id_])
            for owner, id_ in best.items()
            if owner in memories and id_ in passages
        }
        self.candidates |= new
        direct.add_wholes(store, query, new.values())

    def _keywords(self, passage: int) -> float:
        return self._bm25.get(passage, 0.0) / self._best_bm25

    def _meaning(self, passage: int) -> float:
        low, high = self._cosine_range
        if passage not in self._cosines:
            # Its vector is pending, so its words have to speak for both.
            return self._keywords(passage)
        return max((self._cosines[passage] - low) / (high - low), -1.0)

    def _measure(self, memory: Memory, passage: Passage, matched: set[str]) -> Candidate:
        query = self._query
        signals = {"keywords": self._keywords(passage.id), "meaning": self._meaning(passage.id)}
        candidate = Candidate(memory, passage, signals, matched=matched)
        direct.add_signals(query, candidate, self._asked)
        if query.embedding and passage.id in self._cosines:
            calibration = query.embedding.embedder.calibration
            candidate.relevance = calibration.relevance(self._cosines[passage.id])
        return candidate
