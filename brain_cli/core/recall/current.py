"""Turns ranked candidates into what stands: whatever overruled one takes its place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from brain_cli.core.recall.candidate import Candidate, Found, Step
from brain_cli.core.recall.matching import Matcher
from brain_cli.core.recall.query import Query
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import pieces, statements, terms
from brain_cli.model import Edge, Range

JUST_AHEAD = 1e-3


def standing(
    resolver: Resolver,
    query: Query,
    matcher: Matcher,
    ranked: Sequence[Candidate],
    considered: int,
    *,
    history: bool,
) -> list[Found]:
    best = ranked[:considered]
    resolved = resolver.many(candidate.memory for candidate in best)
    edges = [_onward(resolver, query, *pair) for pair in zip(best, resolved, strict=True)]
    pool = {c.id: c for c in matcher.extended(ranked, (edge.src for edge in edges if edge))}
    kept: dict[str, Candidate] = {}
    for candidate, own, edge in zip(best, resolved, edges, strict=True):
        if edge and (later := kept.get(edge.src) or pool.get(edge.src)):
            kept[later.id] = _in_place_of(later, candidate, edge, query)
        is_stale = own.memory.status == "superseded" or (edge and not edge.span)
        if history or not is_stale:
            kept.setdefault(candidate.id, candidate)
    found: dict[object, Found] = {}
    for candidate in sorted(kept.values(), key=lambda candidate: -candidate.score):
        hit = _found(query, candidate, resolver.of(candidate.memory))
        # Two corrections of one statement read the same.
        found.setdefault(
            (hit.resolved.read_in or hit.id, hit.text, bool(hit.resolved.read_in)), hit
        )
    return list(found.values())


def _onward(resolver: Resolver, query: Query, candidate: Candidate, own: Resolved) -> Edge | None:
    """An edge from the memory that should come first. With a span, the candidate stays too."""
    memory = own.memory
    span, by = _overruled_answer(query, candidate, own)
    if memory.status == "superseded" or memory.superseded_by:
        span, by = None, by or memory.superseded_by
    elif memory.kind in ("episode", "insight", "fact"):
        by = resolver.outdated_source(memory)
    elif base := resolver.added_to(own):
        span, by = memory.text, base
    if not (later := resolver.get(by)):
        return None
    later = resolver.latest(later)
    if later.memory.status == "superseded" or later.memory.id == memory.id:
        return None
    type_ = "corrects" if span == memory.text else "replaces"
    return Edge(later.memory.id, type_, memory.id, span=span)  # type: ignore[arg-type]


def _overruled_answer(
    query: Query, candidate: Candidate, own: Resolved
) -> tuple[str | None, str | None]:
    """The stored statement that fits the question best, and its successor, if it has one."""
    text = own.memory.text
    if not own.changes or (start := text.find(candidate.passage.text)) < 0:
        return None, None
    parts = statements.overlapping(text, Range(start, start + len(candidate.passage.text)))
    fits = [query.weight(query.found_in(part.place.of(text))) for part in parts]
    best = [part.place for part, fit in zip(parts, fits, strict=True) if fit and fit == max(fits)]
    for change in own.changes:
        if len(best) == 1 and change.place.overlaps(best[0]):
            return best[0].of(text), change.revision.by
    return None, None


def _in_place_of(later: Candidate, old: Candidate, edge: Edge, query: Query) -> Candidate:
    if later.score <= old.score:
        before = old.path if all(later.id != step.start for step in old.path) else ()
        later = replace(
            later,
            score=old.score + JUST_AHEAD,
            signals=old.signals,
            path=(*before, Step(old.id, edge)),
            taught=old.taught,
        )
    return later.with_evidence_of(old, query.found_in(old.passage.text))


def _found(query: Query, candidate: Candidate, resolved: Resolved) -> Found:
    """The passage that matched may be a fact's, or of a later version than the one asked for."""
    passage, text = candidate.passage, resolved.memory.text
    fact = passage.text if passage.node != candidate.id else None
    heading, words = passage.heading, passage.text
    if fact or words not in text:
        sections = {section.text: section.heading for section in pieces.passages(text)}
        words = terms.closest(fact or query.text, sections)
        labels = (resolved.memory.question, resolved.memory.title, sections[words])
        heading = " › ".join(filter(None, labels))
    return Found(
        candidate, resolved, heading, resolved.passage(words) or resolved.reading.text[:1_000], fact
    )
