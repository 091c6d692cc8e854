"""The ways in: text, a stream, or paths. The words are committed before any model runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from brain_cli import readers
from brain_cli.core import revise
from brain_cli.core.capture import files, sources
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.capture.intake import AddOptions, Intake
from brain_cli.core.capture.notes import AddReport
from brain_cli.core.context import Context
from brain_cli.errors import InputError, UsageError
from brain_cli.model import PROFILE_KINDS, EpisodeRecord, Item, Record


def checked_text(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"The {what} is empty.")
    if len(text) > readers.MAX_NOTE_CHARS:
        raise InputError(f"The {what} is over the limit of {readers.MAX_NOTE_CHARS:,} characters.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise InputError(f"The {what} is binary data, or not valid Unicode.")
    return text.strip("\r\n").rstrip()


def add_record(ctx: Context, record: Record | EpisodeRecord, options: AddOptions) -> AddReport:
    if isinstance(record, Record):
        record = replace(record, text=checked_text(record.text, "note"))
    return _add_items(ctx, [record], options)


def add_stream(ctx: Context, stream: BinaryIO, options: AddOptions, *, defer: bool) -> AddReport:
    items = map(_trimmed, readers.read(stream, readers.STANDARD_INPUT, options.format))
    if options.format != "lines":
        return _add_items(ctx, items, options)
    intake = _begin(ctx, options)
    source = sources.for_pipe(ctx, options.source, options.scope or ctx.settings.scope)
    for item in items:
        count = len(intake.report.added)
        intake.take([item], source)
        if not defer:
            index_or_warn(ctx, [entry.id for entry in intake.report.added[count:]])
    return _finish(intake)


def _trimmed(item: Item) -> Item:
    """A pipe's last line break is not part of the note."""
    if isinstance(item, Record) and not item.ref:
        return replace(item, text=item.text.strip("\n").rstrip())
    return item


def add_paths(ctx: Context, paths: Sequence[Path], options: AddOptions) -> AddReport:
    if options.source and len(paths) > 1:
        raise UsageError("--source names one file or folder. Add them one at a time.")
    intake = _begin(ctx, options)
    for path in paths:
        if path.is_file() or path.is_dir():
            files.add_path(intake, path)
        else:
            with path.open("rb") as pipe:
                source = sources.for_pipe(ctx, options.source, options.scope or ctx.settings.scope)
                intake.take(readers.read(pipe, readers.STANDARD_INPUT, options.format), source)
    return _finish(intake)


def _add_items(ctx: Context, items: Iterable[Item], options: AddOptions) -> AddReport:
    intake = _begin(ctx, options)
    scope = intake.options.scope or ctx.settings.scope
    intake.take(items, sources.for_pipe(ctx, options.source, scope))
    return _finish(intake)


def _begin(ctx: Context, options: AddOptions) -> Intake:
    if options.replaces:
        old = ctx.find(options.replaces)
        options = replace(options, replaces=old.id, scope=options.scope or old.scope)
        if old.kind in PROFILE_KINDS:
            options = replace(options, kind=options.kind or old.kind)
    return Intake(ctx, ctx.operation("add"), options)


def _finish(intake: Intake) -> AddReport:
    ctx, report = intake.ctx, intake.report
    entries = [*report.added, *report.updated, *report.unchanged]
    if intake.options.replaces and entries:
        if len(entries) > 1:
            raise UsageError("The notes are saved, but only one note can replace another.")
        with ctx.store.write(intake.operation):
            revise.replace(ctx, ctx.find(intake.options.replaces), ctx.find(entries[0].id))
    return report
