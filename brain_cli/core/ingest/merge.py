"""Takes in brain's own export: whole into an empty store, without duplicates into another.

Where both stores have decided something, the later decision holds, whichever came in first.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from brain_cli.core.ingest import marks, notes, reconcile
from brain_cli.core.ingest.earlier_exports import own_ref
from brain_cli.core.ingest.repeats import Repeats
from brain_cli.core.revisions import chains, change
from brain_cli.errors import InputError
from brain_cli.language import terms
from brain_cli.model import (
    SAID_KINDS,
    Edge,
    ExportLine,
    Filters,
    Memory,
    Operation,
    Revision,
    Skipped,
    revision_id,
)
from brain_cli.results import FORGOTTEN
from brain_cli.store import transfer
from brain_cli.store.nodes import text_digest
from brain_cli.store.store import Store

_MOST_TWINS = 50


def _identity(memory: Memory) -> tuple[object, ...]:
    key = own_ref(memory.ref) or memory.at
    turn = (memory.thread, memory.speaker, key) if memory.thread else None
    # Two corrections in the same words may be about different things.
    moment = memory.first_at if memory.kind == "correction" else None
    return memory.kind, memory.question, turn, moment, memory.origin == "derived", memory.owner


class Merger:
    """Called inside a write. Nothing that is here already is lost."""

    def __init__(
        self,
        store: Store,
        operation: Operation,
        count: Callable[[notes.Outcome, Memory], None],
        skipped: list[Skipped],
        *,
        restore: bool,
    ) -> None:
        self._store = store
        self._operation = operation
        self._count = count
        self._skipped = skipped
        self._restore = restore
        self._into_empty = not store.nodes.count_by_kind(Filters())
        self._parser = transfer.Parser()
        self._here: dict[str, str] = {}
        """Each of the export's ids that is in this store, and its id here."""
        self._taken: set[str] = set()
        self._left_out: set[str] = set()
        self._forgotten_texts: set[tuple[str, str]] = set()
        self._revisions: list[tuple[Revision, Mapping[str, float]]] = []
        self._marks: set[str] = set()
        self._corrections: set[str] = set()
        """Those that are new here."""
        self._repeats = Repeats(store, _identity)
        self._edited = store.nodes.by_earlier_text()
        self._where = ""
        self._ended = False
        store.journal.attach_report(operation.id, {"merged": True})

    def take(self, line: ExportLine) -> None:
        self._where = line.where
        try:
            if parsed := self._parser.parse(line.fields):
                self._take(*parsed)
        except InputError as error:
            self._skipped.append(Skipped(line.where, str(error)))

    def finish(self, warn: Callable[[str], None]) -> None:
        self._revisions += ((revision, {}) for revision in self._parser.format_1_revisions())
        bridges = chains.bridges((revision for revision, _ in self._revisions), self._left_out)
        for revision, decided in (*self._revisions, *((bridge, {}) for bridge in bridges)):
            self._take_revision(revision, decided)
        reconcile.open_conflicts(self._store, self._corrections, self._taken)
        if forgotten := self._archive_forgotten():
            warn(
                "Some notes here were forgotten in the store that this export is from, and are now "
                f"archived. To erase them here too: brain forget {' '.join(forgotten[:20])}"
            )
        if not self._ended and not self._parser.refused:
            self._skipped.append(Skipped(self._where, "the export is cut off after this line"))

    def _take(self, kind: str, value: Any) -> None:
        if kind == "memory":
            self._take_memory(value)
        elif kind == "edge":
            self._take_edge(*value)
        elif kind == "revision":
            self._revisions.append(value)
        elif kind == "undone":
            reconcile.take_back(self._store, self._operation, **value)
        elif kind == "end":
            self._ended = True
        else:
            self._marks |= {value["mark"]} if kind == "forgotten" else set()
            whole = self._into_empty and not self._skipped
            transfer.put_row(self._store, kind, value, self._here, whole=whole)

    def _take_memory(self, entry: transfer.Entry) -> None:
        theirs, store = entry.memory, self._store
        is_restored = self._restore and store.sources.is_forgotten([marks.of_id(theirs.id)])
        ours = store.nodes.by_any_id(entry.ids) or self._twin(entry)
        outcome: notes.Outcome
        if ours:
            said = ours.kind in SAID_KINDS and theirs.origin != "derived"
            changed = reconcile.note(store, ours, entry) if said else False
            outcome = (
                "updated" if transfer.put_verdict(store, ours, entry) or changed else "unchanged"
            )
        elif self._is_forgotten(entry) or self._was_undone(theirs.id, "status", entry.decided):
            self._left_out.add(theirs.id)
            if theirs.origin != "derived" and self._is_forgotten(entry):
                self._forgotten_texts.add((theirs.scope, terms.phrase(theirs.text)))
                self._skipped.append(Skipped(self._where, FORGOTTEN))
            return
        elif self._is_wanted(theirs):
            source, ref = theirs.source, theirs.ref
            taken = source and ref and store.nodes.by_ref(source, ref, theirs.scope)
            ours = replace(
                theirs, ref=None if taken else ref, owner=self._here.get(theirs.owner or "")
            )
            transfer.insert(store, ours, entry, self._here, settled=self._into_empty)
            outcome = "added"
            self._repeats.note(ours)
            self._corrections |= {ours.id} if ours.kind == "correction" else set()
        else:
            return
        store.nodes.add_other_ids(ours.id, entry.ids)
        if is_restored:
            store.decisions.put(ours.id, {"status": self._operation.at})
        if entry.as_read and not store.nodes.as_read(ours):
            store.nodes.set_as_read(ours, entry.as_read)
        self._here[theirs.id] = ours.id
        self._taken.add(ours.id)
        self._count(outcome, ours)

    def _is_forgotten(self, entry: transfer.Entry) -> bool:
        memory, sources = entry.memory, self._store.sources
        known_by = [marks.of_id(id_) for id_ in (*entry.ids, *entry.depends_on)]
        if sources.has_forgotten():
            known_by += marks.looked_for(memory.scope, memory.source, memory)
        if self._restore:
            sources.unmark_forgotten(known_by)
        repeats_one = memory.kind == "episode" and (
            (memory.scope, terms.phrase(memory.text)) in self._forgotten_texts
        )
        return repeats_one or sources.is_forgotten(known_by)

    def _was_undone(self, id_: str, field: str, decided: Mapping[str, float]) -> bool:
        """Taken back here, after the other store last decided on it."""
        return not self._restore and self._store.decisions.of(id_).get(field, 0) > decided.get(
            field, 0
        )

    def _is_wanted(self, theirs: Memory) -> bool:
        """Sleep draws new insights over the merged notes."""
        if theirs.kind == "fact":
            return theirs.owner in self._here
        return theirs.kind != "insight" or self._into_empty

    def _twin(self, entry: transfer.Entry) -> Memory | None:
        """The same words, said in both stores, though either may have edited them since."""
        theirs, nodes = entry.memory, self._store.nodes
        if self._into_empty or theirs.kind in ("episode", "insight", "entity"):
            return None
        identity = _identity(replace(theirs, owner=self._here.get(theirs.owner or "")))
        namesake = nodes.by_ref(theirs.source or "", theirs.ref or "", theirs.scope)
        for text in (theirs.text, *(version.text for version in entry.history)):
            ids = self._repeats.ids(text, theirs.scope, identity)[:_MOST_TWINS]
            ids += [namesake.id] if namesake and namesake.text == text else []
            same = [
                memory
                for memory in nodes.many([*ids, self._edited.get(text_digest(text), "")]).values()
                if (memory.scope, _identity(memory)) == (theirs.scope, identity)
                # What came in this export is another note there, so it is another here.
                if memory.id not in self._taken or text == theirs.text == memory.text
                # Two notes that began as "todo", and were each edited since, are not one.
                if memory.text == text or text == theirs.text or memory == namesake
            ]
            by_ref = (m for m in same if m.ref == theirs.ref or m.thread)
            if twin := next(by_ref, next((m for m in same if not (m.ref and theirs.ref)), None)):
                return twin
        return None

    def _take_revision(self, theirs: Revision, decided: Mapping[str, float]) -> None:
        store = self._store
        target, by = self._here.get(theirs.target), theirs.by and self._here.get(theirs.by)
        if not target or target == by or (theirs.by and not by):
            return
        if (target, by) != (theirs.target, theirs.by) and not store.revisions.get(theirs.id):
            theirs = replace(theirs, id=revision_id(target, by, theirs.at, theirs.span))
        if not self._was_undone(theirs.id, "state", decided):
            store.revisions.put(replace(theirs, target=target, by=by))
            store.decisions.put(theirs.id, {"state": decided.get("state", 0.0)})

    def _take_edge(self, edge: Edge, learned_at: float | None) -> None:
        src, dst = self._here.get(edge.src), self._here.get(edge.dst)
        # Among other notes, a note's nearest neighbours are different ones.
        recomputed = edge.type == "similar" and not edge.learned and not self._into_empty
        if src and dst and src != dst and not recomputed:
            edges, edge = self._store.edges, replace(edge, src=src, dst=dst)
            if not (ours := edges.get(src, edge.type, dst)):
                edges.put(edge)
            if edge.learned and not (ours and ours.learned):
                edges.learn(edge, edge.learned, learned_at)

    def _archive_forgotten(self) -> list[str]:
        """A file must not erase anything for good, so these only leave the results."""
        nodes = self._store.nodes
        ids = nodes.ids(Filters(kinds=SAID_KINDS), archived=False) if self._marks else []
        marked = [id_ for id_ in (*ids, *nodes.other_ids(ids)) if marks.of_id(id_) in self._marks]
        # Two stores that synced one folder have its notes under different ids.
        marked += (
            memory.id
            for memory in (nodes.stream(Filters(kinds=SAID_KINDS)) if ids else ())
            if memory.status != "archived" and memory.id not in self._taken
            if not self._marks.isdisjoint(marks.of_text(memory))
        )
        found = {
            m.id: m for id_ in marked if (m := nodes.by_any_id([id_])) and id_ not in self._here
        }
        for memory in found.values():
            change.update(self._store, memory, self._operation.time, status="archived")
        return [nodes.short_id(id_) for id_ in found]
