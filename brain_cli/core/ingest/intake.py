"""Takes a reader's items into the store, in short transactions, and keeps the count."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from brain_cli.core.ingest import marks, sources
from brain_cli.core.ingest.merge import Merger
from brain_cli.core.ingest.notes import NoteWriter, Outcome
from brain_cli.errors import StoreError
from brain_cli.language.secrets import find_secret
from brain_cli.model import (
    AddOptions,
    EpisodeRecord,
    ExportLine,
    Item,
    LeftOut,
    Memory,
    Notice,
    Operation,
    Record,
    Reporter,
    Skipped,
    Source,
    merged,
)
from brain_cli.results import FORGOTTEN, AddReport, Entry
from brain_cli.store.store import Store

BATCH = 500
_BATCH_CHARS = 10_000_000


def _batch(items: Iterator[Item]) -> tuple[list[Item], bool]:
    """The next few, and whether they are the last."""
    taken, size = [], 0
    for item in items:
        taken.append(item)
        size += len(item.text) if isinstance(item, Record) else 0
        if len(taken) == BATCH or size > _BATCH_CHARS:
            return taken, False
    return taken, True


class Intake:
    """One `add`. What has no scope of its own, and none in the options, gets `default_scope`."""

    def __init__(
        self,
        store: Store,
        operation: Operation,
        options: AddOptions,
        default_scope: str,
        clock: Callable[[], float],
        reporter: Reporter,
    ) -> None:
        self.store = store
        self.operation = operation
        self.options = options
        self.scope = options.scope or default_scope
        self.reporter = reporter
        self.skipped: list[Skipped] = []
        self.left_out: Counter[str] = Counter()
        self.moved: set[str] = set()
        self.touched: list[str] = []
        """Every memory that may need indexing."""
        self._entries: dict[Outcome, list[Entry]] = defaultdict(list)
        self._writer = NoteWriter(store, clock)
        self._merger: Merger | None = None
        self._has_merged = False

    def report(self) -> AddReport:
        found = self._entries
        return AddReport(
            self.operation.id, found["added"], found["updated"], found["unchanged"],
            found["archived"], self.skipped, was_an_export=self._has_merged,
            left_out=dict(self.left_out.most_common()),
        )  # fmt: skip

    def count(self, outcome: Outcome, memory: Memory) -> None:
        self.touched.append(memory.id)
        if memory.origin != "derived":
            self._entries[outcome].append(Entry(memory.id, memory.ref))

    def pipe(self) -> Source:
        return sources.for_pipe(self.store, self.options.source, self.scope)

    def take(
        self, items: Iterable[Item], source: Source, *, finish: Callable[[], None] = lambda: None
    ) -> None:
        """`finish` is committed with the last items, so a partial import never looks whole."""
        items = iter(items)
        while True:
            # Read before taking the lock: a pipe may be slow.
            taken, is_last = _batch(items)
            try:
                with self.store.write(self.operation):
                    for item in taken:
                        self._take(item, source)
                    if is_last:
                        self._finish_merge()
                        finish()
                        return
            except StoreError as error:
                # A pipe cannot be read again, so the front end may want to hand its note back.
                if len(taken) == 1 and isinstance(taken[0], Record):
                    error.add_note(taken[0].text)
                raise
            self.reporter.progress("Reading", len(self.touched), None)

    def _take(self, item: Item, source: Source) -> None:
        if isinstance(item, Skipped):
            self.skipped.append(item)
        elif isinstance(item, LeftOut):
            self.left_out[item.what] += 1
        elif isinstance(item, Notice):
            self.reporter.warn(f"{item.source}: {item.problem}")
        elif isinstance(item, ExportLine):
            self._merger = self._merger or Merger(
                self.store, self.operation, self.count, self.skipped, restore=self.options.restore
            )
            self._merger.take(item)
        else:
            self._write(item, source)

    def _finish_merge(self) -> None:
        if self._merger:
            self._merger.finish(self.reporter.warn)
            self._merger, self._has_merged = None, True

    def _write(self, item: Record | EpisodeRecord, source: Source) -> None:
        store, options = self.store, self.options
        scope = (
            item.scope or options.scope or (self.scope if source.kind == "pipe" else source.scope)
        )
        if isinstance(item, Record) and not item.ref:
            item = replace(item, ref=item.key)
        is_known_by = item.ref or options.source or getattr(item, "thread", None)
        name = source.name if is_known_by or source.kind != "pipe" else None
        if name and source.kind == "pipe":
            store.sources.put(source)
        tags = merged(item.tags, source.tags, options.tags)
        item = replace(item, scope=scope, tags=tags, at=item.at or options.at)
        text = item.text if isinstance(item, Record) else item.answer
        note = item if isinstance(item, Record) else Record(text, ref=item.ref)
        known_by = marks.looked_for(scope, name, note) if store.sources.has_forgotten() else []
        if known_by and store.sources.is_forgotten(known_by):
            if not options.restore:
                self.skipped.append(Skipped(item.ref or name or "", FORGOTTEN))
                return
            store.sources.unmark_forgotten(known_by)
        if isinstance(item, Record):
            item = replace(item, title=item.title or options.title, kind=item.kind or options.kind)
            outcome, memory = self._writer.write(item, name)
        else:
            outcome, memory = self._writer.write_episode(item, name)
        self.count("updated" if memory.id in self.moved else outcome, memory)
        if outcome != "unchanged" and (secret := find_secret(text)):
            short = store.nodes.short_id(memory.id)
            self.reporter.warn(
                f"{memory.ref or short} seems to hold {secret}. `brain forget {short}` erases it."
            )
