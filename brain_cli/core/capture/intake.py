"""Takes a reader's items into the store, in short transactions, and keeps the count."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from brain_cli.core import episodes, merge
from brain_cli.core.capture import notes
from brain_cli.core.capture.notes import AddReport, NoteWriter
from brain_cli.core.context import Context
from brain_cli.errors import StoreError
from brain_cli.language.secrets import find_secret
from brain_cli.model import (
    EpisodeRecord,
    ExportLine,
    Item,
    Kind,
    Notice,
    Operation,
    Record,
    Skipped,
    Source,
)

BATCH = 500


@dataclass(frozen=True, slots=True)
class AddOptions:
    """What the caller said of everything that it adds. A record's own fields come first."""

    tags: tuple[str, ...] = ()
    title: str | None = None
    at: datetime | None = None
    kind: Kind | None = None
    scope: str | None = None
    source: str | None = None
    format: str | None = None
    replaces: str | None = None
    restore: bool = False


class Intake:
    def __init__(self, ctx: Context, operation: Operation, options: AddOptions) -> None:
        self.ctx = ctx
        self.operation = operation
        self.options = options
        self.report = AddReport(operation.id)
        self.moved: set[str] = set()
        self._writer = NoteWriter(ctx)
        self._merger: merge.Merger | None = None

    def take(
        self,
        items: Iterable[Item],
        source: Source | None,
        *,
        finish: Callable[[], None] = lambda: None,
    ) -> None:
        """`finish` is committed with the last items, so a partial import never looks whole."""
        items = iter(items)
        while True:
            # Read before taking the lock: a pipe may be slow.
            taken = list(islice(items, BATCH))
            try:
                with self.ctx.store.write(self.operation):
                    for item in taken:
                        self._take(item, source)
                    if len(taken) < BATCH:
                        self._finish_merge()
                        finish()
                        return
            except StoreError as error:
                # A pipe cannot be read again, so the front end may want to hand its note back.
                if len(taken) == 1 and isinstance(taken[0], Record):
                    error.add_note(taken[0].text)
                raise
            report = self.report
            self.ctx.progress("Reading", len(report.added) + len(report.unchanged), None)

    def _take(self, item: Item, source: Source | None) -> None:
        if isinstance(item, Skipped):
            self.report.skipped.append(item)
        elif isinstance(item, Notice):
            self.ctx.warn(f"{item.source}: {item.problem}")
        elif isinstance(item, ExportLine):
            self._merger = self._merger or merge.Merger(self.ctx, self.report, self.options.restore)
            self._merger.take(item)
        else:
            self._write(item, source)

    def _finish_merge(self) -> None:
        if self._merger:
            self._merger.finish()
            self._merger = None

    def _write(self, item: Record | EpisodeRecord, source: Source | None) -> None:
        ctx, options = self.ctx, self.options
        scope = item.scope or (source and source.scope) or options.scope or ctx.settings.scope
        if source and source.kind == "pipe":
            scope = item.scope or options.scope or ctx.settings.scope
            if item.ref or options.source or getattr(item, "thread", None):
                ctx.store.sources.put(source)
            else:
                source = None
        name = source.name if source else None
        tags = notes.merged(item.tags, source.tags if source else (), options.tags)
        item = replace(item, scope=scope, tags=tags, at=item.at or options.at)
        text = item.text if isinstance(item, Record) else item.answer
        marks = notes.marks(scope, name, item.ref, text)
        if marks and ctx.store.sources.is_forgotten(marks):
            if not options.restore:
                self.report.skipped.append(Skipped(item.ref or name or "", notes.FORGOTTEN))
                return
            ctx.store.sources.unmark_forgotten(marks)
        if isinstance(item, Record):
            item = replace(item, title=item.title or options.title, kind=item.kind or options.kind)
            outcome, memory = self._writer.write(item, name)
        else:
            outcome, memory = episodes.take_record(ctx, item, name)
        self.report.count("updated" if memory.id in self.moved else outcome, memory)
        if outcome != "unchanged" and (secret := find_secret(text)):
            short = ctx.store.nodes.short_id(memory.id)
            ctx.warn(
                f"{memory.ref or short} seems to hold {secret}. `brain forget {short}` erases it."
            )
