"""Takes in brain's own export: whole into an empty store, without duplicates into another."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from brain_cli.core import revise
from brain_cli.core.capture import notes
from brain_cli.core.capture.notes import AddReport
from brain_cli.core.context import Context
from brain_cli.core.forget import id_mark
from brain_cli.errors import InputError
from brain_cli.model import SAID_KINDS, Edge, ExportLine, Filters, Memory, Skipped
from brain_cli.store import transfer


class Merger:
    """Called inside a write. Nothing that is here already is lost."""

    def __init__(self, ctx: Context, report: AddReport, restore: bool) -> None:
        self._ctx = ctx
        self._store = ctx.store
        self._report = report
        self._restore = restore
        self._into_empty = not ctx.store.nodes.count_by_kind(Filters())
        self._here: dict[str, str] = {}
        """Each of the export's ids that is in this store, and its id here."""
        self._successors: dict[str, str] = {}
        self._where = ""
        self._refused = self._ended = False

    def take(self, line: ExportLine) -> None:
        self._where = line.where
        if self._refused:
            return
        try:
            if "brain_export" in line.fields:
                self._refused = True
                transfer.check_version(line.fields)
                self._refused = False
            else:
                self._take(*transfer.parse(line.fields))
        except InputError as error:
            self._report.skipped.append(Skipped(line.where, str(error)))

    def finish(self) -> None:
        nodes = self._store.nodes
        for id_, their_successor in self._successors.items():
            memory, successor = nodes.get(id_), nodes.get(self._here.get(their_successor, ""))
            # A note that was said again here, after it was replaced there, stands.
            stands = memory and successor and not self._into_empty and memory.at > successor.at
            if memory and successor and not stands and self._ctx.latest(successor).id != id_:
                status = "archived" if memory.status == "archived" else "superseded"
                nodes.update(memory, status=status, superseded_by=successor.id)
        if not self._ended and not self._refused:
            self._report.skipped.append(
                Skipped(self._where, "the export is cut off after this line")
            )

    def _take(self, kind: str, value: Any) -> None:
        if kind == "memory":
            self._take_memory(value)
        elif kind == "edge":
            self._take_edge(*value)
        elif kind == "end":
            self._ended = True
        else:
            transfer.put_row(
                self._store,
                kind,
                value,
                self._here,
                whole=self._into_empty and not self._report.skipped,
            )

    def _take_memory(self, entry: transfer.Entry) -> None:
        theirs, store = entry.memory, self._store
        said = theirs.origin != "derived"
        if self._is_forgotten(entry):
            if said:
                self._report.skipped.append(Skipped(self._where, notes.FORGOTTEN))
            return
        if ours := self._counterpart(theirs):
            self._here[theirs.id] = ours.id
            merged = self._reconcile(ours, entry) if ours.kind in SAID_KINDS and said else ours
            judged = transfer.put_verdict(store, ours, entry)
            outcome: notes.Outcome = "updated" if judged or merged != ours else "unchanged"
        elif self._is_wanted(theirs):
            taken = theirs.source and theirs.ref and store.nodes.by_ref(theirs.source, theirs.ref)
            ours = replace(
                theirs,
                ref=None if taken else theirs.ref,
                owner=self._here.get(theirs.owner or ""),
                status="current"
                if theirs.superseded_by and theirs.status != "archived"
                else theirs.status,
                superseded_by=None,
            )
            transfer.insert(store, ours, entry, self._here, settled=self._into_empty)
            self._here[theirs.id], outcome = ours.id, "added"
        else:
            return
        if theirs.superseded_by and not ours.superseded_by:
            self._successors[ours.id] = theirs.superseded_by
        if said:
            self._report.count(outcome, ours)
        else:
            self._report.derived.append(ours.id)

    def _is_forgotten(self, entry: transfer.Entry) -> bool:
        memory, sources = entry.memory, self._store.sources
        marks = [id_mark(id_) for id_ in (memory.id, *entry.depends_on)]
        marks += notes.marks(memory.scope, memory.source, memory.ref, memory.text)
        if self._restore:
            sources.unmark_forgotten(marks)
        return sources.is_forgotten(marks) and not self._store.nodes.get(memory.id)

    def _is_wanted(self, theirs: Memory) -> bool:
        """Sleep draws new insights over the merged notes."""
        if theirs.kind == "fact":
            return theirs.owner in self._here
        return theirs.kind != "insight" or self._into_empty

    def _counterpart(self, theirs: Memory) -> Memory | None:
        nodes = self._store.nodes
        if same_id := nodes.get(theirs.id):
            return same_id
        if self._into_empty or theirs.kind in ("episode", "insight", "entity"):
            return None

        def identity(memory: Memory) -> tuple[object, ...]:
            turn = (
                (memory.thread, memory.speaker, memory.ref or memory.at) if memory.thread else None
            )
            return memory.kind, memory.question, turn, memory.origin == "derived"

        same = [
            m for m in nodes.with_text(theirs.text, theirs.scope) if identity(m) == identity(theirs)
        ]
        same = [m for m in same if m.owner == self._here.get(theirs.owner or "")]
        by_ref = (m for m in same if m.ref == theirs.ref)
        return next(by_ref, next((m for m in same if not (m.ref and theirs.ref)), None))

    def _reconcile(self, ours: Memory, entry: transfer.Entry) -> Memory:
        """The text that was changed last stands, and the other becomes history."""
        theirs, nodes = entry.memory, self._store.nodes
        history = nodes.versions([ours.id])
        our_change = max((version.until for version in history), default=ours.first_at)
        their_change = max((version.until for version in entry.history), default=theirs.first_at)
        known = {version.text for version in history}
        for version in entry.history:
            if version.text not in known | {ours.text}:
                nodes.keep_version(
                    replace(ours, text=version.text, title=version.title, at=version.at),
                    version.until,
                )
        values: dict[str, Any] = {"tags": notes.merged(ours.tags, theirs.tags)}
        if their_change > our_change:
            values |= {"text": theirs.text, "title": theirs.title}
        elif theirs.text.strip() not in {text.strip() for text in (*known, ours.text)}:
            nodes.keep_version(replace(theirs, id=ours.id), our_change)
        return revise.revise(
            self._ctx, ours, until=their_change, at=max(ours.at, theirs.at), **values
        )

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
