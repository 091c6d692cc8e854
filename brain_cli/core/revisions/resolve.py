"""Says what stands, given some memories and all the revisions among them. It reads no store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

from brain_cli.core.revisions import chains
from brain_cli.core.revisions.reading import Change, Reading, read
from brain_cli.language import corrections, spans, statements, terms, values
from brain_cli.model import Memory, Range, Revision, Span

# A note that says more than its subject and one value stands, when a later note changes the value.
_TERMS_OF_A_SUBJECT = 3
_NOBODY = ""
"""The successor of a memory that the user only marked as superseded."""


@dataclass(frozen=True, slots=True)
class Resolved:
    memory: Memory
    """With its status, its successor and its current text."""
    reading: Reading
    changes: Sequence[Change] = ()
    """What is overruled in its text."""
    additions: Sequence[Revision] = ()
    effects: Sequence[Revision] = ()
    """The revisions in force that it made."""
    read_in: str | None = None
    """The memory whose statement a correction is read as."""
    closings: Sequence[Revision] = ()
    """The revisions that say one of its to-dos is done."""
    stands_beside: frozenset[str] = frozenset()
    """The later memories that the user has said do not replace it."""

    def read(self, place: Range | None = None) -> Reading:
        """Its own text, or a part of that, with what is overruled in it changed."""
        return read(self.memory, self.changes, place or Range(0, len(self.memory.text)))

    def passage(self, words: str) -> str:
        """How a slice of the stored text reads."""
        memory = self.memory
        if memory.current_text is None:
            return words
        if memory.kind == "correction" or (start := memory.text.find(words)) < 0:
            return memory.current_text
        return self.read(Range(start, start + len(words))).text.strip()


def resolve(memories: Mapping[str, Memory], revisions: Sequence[Revision]) -> dict[str, Resolved]:
    graph = _Graph(memories, chains.in_force(memories, revisions))
    resolved = {id_: graph.resolved(id_) for id_ in memories}
    for revision in revisions:
        if revision.state == "dismissed" and revision.by and (old := resolved.get(revision.target)):
            resolved[revision.target] = replace(
                old, stands_beside=old.stands_beside | {revision.by}
            )
    return resolved


class _Graph:
    def __init__(self, memories: Mapping[str, Memory], revisions: Sequence[Revision]) -> None:
        self._memories = memories
        self._of: dict[str, list[Revision]] = defaultdict(list)
        self._by: dict[str, list[Revision]] = defaultdict(list)
        needs: dict[str, list[str]] = {id_: [] for id_ in memories}
        for revision in filter(self._is_still_said, revisions):
            self._of[revision.target].append(revision)
            if revision.effect == "closes":
                continue
            if revision.by and memories[revision.target].status != "archived":
                self._by[revision.by].append(revision)
            if revision.by and revision.replacement and revision.effect == "replaces":
                needs[revision.target].append(revision.by)
        self._changes: dict[str, list[Change]] = {}
        for id_ in TopologicalSorter(needs).static_order():
            self._changes[id_] = self._place_revisions(memories[id_])

    def _is_still_said(self, revision: Revision) -> bool:
        """A note that has been edited to say otherwise no longer revises anything."""
        author = self._memories.get(revision.by or "")
        if not (author and revision.replacement) or author.kind == "correction":
            return True
        return bool(spans.locate(revision.replacement, author.text))

    def resolved(self, id_: str) -> Resolved:
        memory, changes = self._memories[id_], self._changes[id_]
        successor = self._successor(memory)
        if successor is None and memory.kind == "correction":
            successor = self._displaced_by(id_)
        read_in = None
        if successor is None:
            reading, read_in = self._reading(memory)
            if reading.text != memory.text:
                memory = replace(memory, current_text=reading.text)
        else:
            reading = read(memory, (), Range(0, len(memory.text)))
            status = "archived" if memory.status == "archived" else "superseded"
            memory = replace(memory, status=status, superseded_by=successor or None)  # type: ignore[arg-type]
        additions = [r for r in reversed(self._of[id_]) if r.effect == "adds"]
        closings = [r for r in self._of[id_] if r.effect == "closes"]
        return Resolved(memory, reading, changes, additions, self._by[id_], read_in, closings)

    def _place_revisions(self, memory: Memory) -> list[Change]:
        """Where two overlap, one of the whole text wins, and then the later."""
        found = (self._change(memory, r) for r in self._of[memory.id] if r.effect == "replaces")
        placed: list[Change] = []
        for change in sorted(filter(None, found), key=lambda c: (bool(c.revision.span), -c.at)):
            if not any(change.place.overlaps(other.place) for other in placed):
                placed.append(change)
        return sorted(placed, key=lambda change: change.place)

    def _change(self, memory: Memory, revision: Revision) -> Change | None:
        if not (place := _locate(revision.span, memory.text)):
            return None
        words, at = Reading(), revision.at
        if revision.by and revision.replacement:
            later = self._changes[revision.by]
            words = read(self._memories[revision.by], later, self._brought(revision))
            at = max([at, *(change.at for change in later)])
        if not words.segments:
            place = statements.around(memory.text, place)
        return Change(revision, place, words, at)

    def _brought(self, revision: Revision) -> Range:
        """The words of its author that a revision puts in. The author may have been edited."""
        text = self._memories[revision.by or ""].text
        return _locate(revision.replacement, text) or corrections.bare_value(text)

    def _said(self, memory: Memory) -> Range:
        """All of a note. Of a correction, the words that say what is right."""
        whole = Range(0, len(memory.text))
        if memory.kind != "correction":
            return whole
        if placed := next((r for r in self._by[memory.id] if r.replacement), None):
            return self._brought(placed)
        asserted = corrections.assertion(memory.text)
        return asserted if memory.question and asserted.of(memory.text) else whole

    def _successor(self, memory: Memory) -> str | None:
        """A memory is superseded when no statement of it, and no other value in it, is left."""
        if not (changes := self._changes[memory.id]):
            return None
        said, latest = self._said(memory), max(changes, key=lambda change: change.at).revision
        parts = [statement.place for statement in statements.overlapping(memory.text, said)]
        places = [change.place for change in changes]
        if not all(any(map(part.overlaps, places)) for part in parts):
            return None
        author = self._memories.get(latest.by or "")
        asked = set(terms.key_terms(author.question or "")) if author else set()
        left = [
            place
            for _, place in values.places(memory.text, said)
            if not any(map(place.overlaps, places))
            if not asked.issuperset(terms.key_terms(place.of(memory.text)))
        ]
        all_gone = all(any(place.covers(part) for place in places) for part in parts)
        is_all_it_said = len(parts) == 1 and not left
        if is_all_it_said and author and author.kind != "correction":
            rest = set(terms.key_terms(memory.text)) - set(terms.key_terms(author.text))
            rest -= {term for place in places for term in terms.key_terms(place.of(memory.text))}
            is_all_it_said = len(rest) <= _TERMS_OF_A_SUBJECT and "," not in memory.text
        return (latest.by or _NOBODY) if all_gone or is_all_it_said else None

    def _displaced_by(self, correction: str) -> str | None:
        """What has since overruled, or edited, the place that a correction was made for."""
        chain = [correction]
        for id_ in chain:
            for revision in self._by[id_]:
                target = self._memories[revision.target]
                if revision.effect != "replaces" or not (revision.span or revision.replacement):
                    continue
                if (rival := self._rival(revision, target)) is not None and rival not in chain:
                    return rival
                if target.kind == "correction" and target.id not in chain:
                    chain.append(target.id)
        return None

    def _rival(self, revision: Revision, target: Memory) -> str | None:
        if not (own := self._change(target, revision)):
            return target.id if revision.span and _still_about(revision.span, target.text) else None
        later = (c for c in self._changes[target.id] if c.at > own.at)
        return next((c.revision.by or _NOBODY for c in later if c.place.overlaps(own.place)), None)

    def _reading(self, memory: Memory) -> tuple[Reading, str | None]:
        """A correction reads as the statement that its words were put into."""
        host = memory
        while host.kind == "correction" and (
            outer := next((r.target for r in self._by[host.id] if self._is_read(r)), None)
        ):
            host = self._memories[outer]
        reading = read(host, self._changes[host.id], self._said(host))
        if host is memory:
            return reading, None
        if not (place := reading.place_of(memory.id)):
            return read(memory, self._changes[memory.id], self._said(memory)), None
        return reading.part(statements.around(reading.text, place)), host.id

    def _is_read(self, revision: Revision) -> bool:
        return any(
            c.revision is revision and c.words.segments for c in self._changes[revision.target]
        )


def _locate(span: Span | None, text: str) -> Range | None:
    return spans.locate(span, text) if span else Range(0, len(text))


def _still_about(span: Span, text: str) -> bool:
    """Has an edit given the same thing another value, and not just taken it out?"""
    subject = spans.near_terms(span) | set(terms.key_terms(span.exact))
    lines = (statement.place.of(text) for statement in statements.split(text))
    return any(terms.share(subject, set(terms.key_terms(line))) >= 0.5 for line in lines)
