"""Follows replacements to what is current."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from brain_cli.core.context import Context
from brain_cli.core.recall import excerpt, rivals
from brain_cli.core.recall.candidate import Candidate, Step
from brain_cli.core.recall.pool import Pool
from brain_cli.core.recall.query import Query
from brain_cli.language import pieces, terms
from brain_cli.model import Edge, Memory

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Reranker

_SPAN_CHECKS = 3


class Currency:
    def __init__(
        self, ctx: Context, query: Query, pool: Pool, reranker: Reranker | None, as_of: float | None
    ) -> None:
        self._ctx = ctx
        self._query = query
        self._pool = pool
        self._reranker = reranker
        self._as_of = as_of

    def resolve(self, ranked: Sequence[Candidate], *, history: bool) -> list[Candidate]:
        """Whatever stands in for a candidate takes its place in the ranking."""
        hits: dict[str, Candidate] = {}
        edges = self._standing_edges([candidate.id for candidate in ranked])
        for rank, candidate in enumerate(ranked):
            self._in_own_words(candidate)
            self._rewind(candidate)
            edge = self._overruling(candidate, edges, closely=rank < _SPAN_CHECKS)
            if edge and (heir := self._heir(candidate, edge)):
                hits.setdefault(heir.id, heir)
                candidate.corrected_by = heir.id if edge.span else None
            if history or not edge or edge.span or edge.type == "corrects":
                hits.setdefault(candidate.id, candidate)
        ordered = sorted(hits.values(), key=lambda hit: -hit.score)
        return ordered if self._query.period else rivals.newer_first(self._query, ordered)

    def annotate(self, hits: Sequence[Candidate]) -> None:
        """Tell each hit what it replaced, which of its lines are stale, and what adds to it."""
        store = self._ctx.store
        for hit in hits:
            replaced = store.edges.leaving([hit.id], ["replaces"])
            hit.replaces = list(store.nodes.many(edge.dst for edge in replaced).values())
            hit.lineage = self._ctx.lineage(hit.memory)[1:]
            lineage = [hit.id, *(memory.id for memory in hit.lineage)]
            edges = self._standing_edges(lineage)
            hit.overruled = [e.span for e in edges if e.type == "replaces" and e.span]
            hit.additions = [e for e in edges if e.type == "corrects" and e.src not in lineage]

    def _stands(self, memory: Memory) -> bool:
        return self._as_of is None or memory.first_at.timestamp() <= self._as_of

    def _standing_edges(self, ids: Sequence[str]) -> list[Edge]:
        store = self._ctx.store
        edges = store.edges.entering(ids, ["replaces", "corrects"])
        sources = store.nodes.many(edge.src for edge in edges)
        standing = {m.id for m in sources.values() if self._stands(m) and m.status != "archived"}
        edges = [edge for edge in edges if edge.src in standing]
        return sorted(edges, key=lambda edge: sources[edge.src].at)

    def _successor(self, memory: Memory) -> Memory | None:
        successor = memory.superseded_by and self._ctx.store.nodes.get(memory.superseded_by)
        return successor if successor and self._stands(successor) else None

    def _in_own_words(self, candidate: Candidate) -> None:
        """A match on a fact counts for the passage that the fact came from."""
        if candidate.passage.node != candidate.id:
            own = {p.text: p for p in self._ctx.store.keywords.passages_of([candidate.id])}
            candidate.fact = candidate.passage.text
            candidate.passage = own.get(terms.closest(candidate.fact, own), candidate.passage)

    def _rewind(self, candidate: Candidate) -> None:
        """Show the memory as it stood on the day asked about."""
        if self._as_of is None:
            return
        memory = candidate.memory
        if memory.superseded_by and not self._successor(memory):
            memory = replace(memory, status="current", superseded_by=None)
        versions = self._ctx.store.nodes.versions([memory.id])
        if then := next((v for v in versions if v.until.timestamp() > self._as_of), None):
            memory = replace(memory, text=then.text, title=then.title, at=then.at)
            sections = [section.text for section in pieces.passages(then.text)]
            best = max(sections, key=lambda text: self._query.weight(self._query.found_in(text)))
            candidate.passage = replace(candidate.passage, text=best)
        if memory.at.timestamp() > self._as_of:
            memory = replace(memory, at=memory.first_at)
        candidate.memory = memory

    def _overruling(self, candidate: Candidate, edges: list[Edge], *, closely: bool) -> Edge | None:
        """The edge to follow if this candidate should not answer for itself."""
        memory, store = candidate.memory, self._ctx.store
        if successor := self._successor(memory):
            return Edge(successor.id, "replaces", memory.id)
        if memory.kind in ("episode", "insight"):
            return self._outdated_source(memory)
        if memory.kind == "correction":
            for joined in store.edges.leaving([memory.id], ["corrects"]):
                base = store.nodes.get(joined.dst)
                if base and base.kind != "episode":
                    return Edge(base.id, "corrects", memory.id)
        text = candidate.passage.text
        own = [edge for edge in edges if edge.dst == memory.id and edge.span]
        # The correction of a detail joins its sentence, and does not stand in for it.
        joining = {edge.src for edge in own if edge.type == "corrects"}
        stale = [edge for edge in own if edge.src not in joining]
        if stale := [edge for edge in stale if edge.span and edge.span in text]:
            reader = self._reranker if closely else None
            answer = excerpt.best_piece(self._query, candidate.passage.heading, text, reader)
            words = text[answer.start : answer.stop]
            return next((e for e in stale[::-1] if words.strip() in (e.span or "")), None)
        return None

    def _outdated_source(self, answer: Memory) -> Edge | None:
        """An accepted answer or an insight gives way once something that it cited has changed."""
        store = self._ctx.store
        cited = store.nodes.many(e.dst for e in store.edges.leaving([answer.id], ["cites"]))
        revised = {v.node for v in store.nodes.versions(cited) if v.until > answer.at}
        overruling = [edge for edge in self._standing_edges(list(cited)) if edge.src not in cited]
        newer = store.nodes.many(edge.src for edge in overruling)
        revised |= {edge.dst for edge in overruling if newer[edge.src].at > answer.at}
        revised |= {memory.id for memory in cited.values() if memory.status == "archived"}
        return Edge(min(revised), "replaces", answer.id) if revised else None

    def _heir(self, candidate: Candidate, edge: Edge) -> Candidate | None:
        memory = self._ctx.store.nodes.get(edge.src)
        seen = {candidate.id}
        while memory and memory.id not in seen and (successor := self._successor(memory)):
            seen.add(memory.id)
            memory = successor
        self._pool.admit_nodes([memory.id] if memory else [])
        heir = self._pool.candidates.get(memory.id) if memory else None
        if not heir or heir is candidate:
            return None
        self._in_own_words(heir)
        self._rewind(heir)
        if heir.score <= candidate.score:
            heir.score, heir.signals = candidate.score + rivals.JUST_AHEAD, dict(candidate.signals)
            heir.path = (Step(candidate.id, edge),)
            if all(heir.id != step.start for step in candidate.path):
                heir.path = (*candidate.path, *heir.path)
            heir.taught_by, heir.vouched = candidate.taught_by, candidate.vouched
        rivals.inherit_evidence(heir, candidate, self._query)
        return heir
