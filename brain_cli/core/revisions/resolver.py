"""The one way to learn what stands. Every reader of the store goes through it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from brain_cli.core.revisions.resolve import Resolved, resolve
from brain_cli.language import spans, terms
from brain_cli.model import Edge, EdgeType, Memory, Revision, Span
from brain_cli.store.store import Store


class Resolver:
    """Sees the store as of a time, or as it is. It caches, so make another after a write."""

    def __init__(self, store: Store, as_of: float | None = None) -> None:
        self._store = store
        self._as_of = as_of
        self._resolved: dict[str, Resolved] = {}
        self._proposed: dict[str, Revision] = {}

    def many(self, memories: Iterable[Memory]) -> list[Resolved]:
        """The memories must be as the store gave them."""
        wanted = list(memories)
        if new := {memory.id: memory for memory in wanted if memory.id not in self._resolved}:
            self._load(new)
        return [self._resolved[memory.id] for memory in wanted]

    def of(self, memory: Memory) -> Resolved:
        return self.many([memory])[0]

    def get(self, id_: str | None) -> Resolved | None:
        """None for a memory that is gone, or had not been said yet."""
        if not id_ or id_ in self._resolved:
            return self._resolved.get(id_ or "")
        memory = self._store.nodes.get(id_)
        return self.of(memory) if memory and self._was_said(memory) else None

    def memories(self, memories: Iterable[Memory]) -> list[Memory]:
        return [resolved.memory for resolved in self.many(memories)]

    def latest(self, resolved: Resolved) -> Resolved:
        """What stands in a memory's place: itself, or the end of its successors."""
        seen = {resolved.memory.id}
        while (later := self.get(resolved.memory.superseded_by)) and later.memory.id not in seen:
            seen.add(later.memory.id)
            resolved = later
        return resolved

    def predecessors(self, resolved: Resolved) -> list[Resolved]:
        """All that it overrules, however many corrections back."""
        found = {resolved.memory.id: resolved}
        for later in (waiting := [resolved]):
            for revision in later.effects:
                if revision.effect == "replaces" and revision.target not in found:
                    found[revision.target] = self._resolved[revision.target]
                    waiting.append(found[revision.target])
        return waiting[1:]

    def added_to(self, resolved: Resolved) -> str | None:
        """The memory that it adds to. What corrects an addition joins the same answer."""
        chain = (resolved, *self.predecessors(resolved))
        return next((r.target for link in chain for r in link.effects if r.effect == "adds"), None)

    def replaced_before(self, revision: Revision) -> Iterator[Revision]:
        """If it superseded its target: what that had replaced, and so on back."""
        if (old := self.get(revision.target)) and old.memory.superseded_by:
            gone = (one for one in self.predecessors(old) if one.memory.superseded_by)
            yield from (r for one in (old, *gone) for r in one.effects if r.effect == "replaces")

    def with_revisers(self, ids: Iterable[str]) -> set[str]:
        """These, and all that revises them, however many steps on."""
        found, frontier = set[str](), set(ids)
        while frontier:
            found |= frontier
            revisions = self._store.revisions.of(frontier)
            frontier = {r.by for r in revisions if r.by and r.state == "applied"} - found
        return found

    def change_times(self, ids: Iterable[str]) -> dict[str, set[float]]:
        """When each was edited or overruled, or a correction of it was itself corrected."""
        wanted, times = set(ids), defaultdict[str, set[float]](set)
        for version in self._store.nodes.versions(wanted):
            times[version.node].add(version.until.timestamp())
        for revision in reversed(self._store.revisions.in_state("applied")):
            if revision.effect == "replaces":
                times[revision.target] |= {revision.at, *times.get(revision.by or "", ())}
        return {id_: own for id_, own in times.items() if id_ in wanted}

    def outdated_source(self, derived: Memory) -> str | None:
        """A memory that a fact, an insight or an answer drew on, and that has since changed."""
        store, made = self._store, derived.at.timestamp()
        cited = {edge.dst for edge in store.edges.leaving([derived.id], ["cites"])}
        sources = self.many(store.nodes.many(cited | {derived.owner or ""}).values())
        edited = {
            v.node for v in store.nodes.versions(cited) if made < v.until.timestamp() <= self._now
        }
        repeats = set(terms.index_terms(derived.text))
        for source in sorted(sources, key=lambda source: source.memory.id):
            memory = source.memory
            overruled = (
                change.place.of(memory.text)
                for change in source.changes
                if change.at > made and change.revision.by not in cited
            )
            stale = any(repeats.intersection(terms.key_terms(words)) for words in overruled)
            if stale or memory.id in edited or memory.status == "archived":
                return memory.id
        return None

    def edges(self, memories: Iterable[Memory]) -> list[Edge]:
        """The `replaces`, `corrects` and `contradicts` edges that touch these memories."""
        own = self.many(memories)
        ids = {resolved.memory.id for resolved in own}
        revisions = [r for r in self.conflicts() if r.target in ids or r.by in ids]
        for resolved in own:
            revisions += (change.revision for change in resolved.changes)
            revisions += (*resolved.additions, *resolved.effects)
        edges = (self._edge(r) for r in revisions if r.by and r.effect != "closes")
        return list({(edge.src, edge.type, edge.dst): edge for edge in edges}.values())

    def conflicts(self) -> Iterator[Revision]:
        """The proposed revisions, among the memories resolved so far, that are still open."""
        for revision in list(self._proposed.values()):
            old, new = self.get(revision.target), self.get(revision.by)
            if not (old and new and new.memory.status == "current"):
                continue
            are_said = _still_holds(revision.span, old) and _still_holds(revision.replacement, new)
            if are_said and (old.memory.status == "current" or self.is_displaced(old, new.memory)):
                yield revision

    def is_displaced(self, correction: Resolved, by: Memory) -> bool:
        """A rival correction has taken its place only by being later."""
        return (
            correction.memory.kind == by.kind == "correction"
            and correction.memory.status == "superseded"
            and not correction.changes
            and self.latest(correction).memory.id == by.id
        )

    def revised(self) -> list[Memory]:
        """Every memory that has a revision, as the store has it."""
        targets = dict.fromkeys(revision.target for revision in self._store.revisions.all())
        return list(self._store.nodes.many(targets).values())

    def _edge(self, revision: Revision) -> Edge:
        type_: EdgeType = "replaces" if revision.effect == "replaces" else "corrects"
        target = self._resolved[revision.target].memory
        in_part = revision.span and revision.span.exact != target.text.strip()
        return Edge(
            revision.by or "",
            "contradicts" if revision.state == "proposed" else type_,
            target.id,
            reason=revision.reason,
            span=revision.span.exact if revision.span and in_part else None,
        )

    @property
    def _now(self) -> float:
        return float("inf") if self._as_of is None else self._as_of

    def _was_said(self, memory: Memory) -> bool:
        return memory.first_at.timestamp() <= self._now

    def _load(self, memories: dict[str, Memory]) -> None:
        """With all that revisions join them to."""
        revisions: dict[str, Revision] = {}
        frontier = set(memories)
        while frontier:
            found = [r for r in self._store.revisions.touching(frontier) if r.at <= self._now]
            revisions |= {revision.id: revision for revision in found}
            ends = {end for r in found for end in (r.target, r.by) if end} - memories.keys()
            more = self._store.nodes.many(ends).values() if ends else ()
            frontier = {memory.id for memory in more if self._was_said(memory)}
            memories |= {memory.id: memory for memory in more if memory.id in frontier}
        self._proposed |= {r.id: r for r in revisions.values() if r.state == "proposed"}
        self._resolved |= resolve(self._rewound(memories), list(revisions.values()))

    def _rewound(self, memories: dict[str, Memory]) -> dict[str, Memory]:
        if self._as_of is None:
            return memories
        versions = self._store.nodes.versions(memories)
        for then in reversed([v for v in versions if v.until.timestamp() > self._as_of]):
            now = memories[then.node]
            memories[then.node] = replace(now, text=then.text, title=then.title, at=then.at)
        return {
            id_: replace(m, at=m.first_at) if m.at.timestamp() > self._as_of else m
            for id_, m in memories.items()
        }


def _still_holds(span: Span | None, resolved: Resolved) -> bool:
    """The words have been neither edited away nor overruled."""
    place = span and spans.locate(span, resolved.memory.text)
    return not span or bool(place and not any(c.place.overlaps(place) for c in resolved.changes))
