"""The ways in: text, a stream, or paths. The words are committed before any model runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from brain_cli import readers
from brain_cli.core.ingest import files
from brain_cli.core.ingest.intake import Intake
from brain_cli.core.revisions import change
from brain_cli.errors import InputError, UsageError
from brain_cli.model import PROFILE_KINDS, AddOptions, EpisodeRecord, Item, Memory, Record, merged

# Longer piped text is likely to be a log or code, where # is no tag.
_QUICK_NOTE_CHARS = 1_000


def checked_text(text: str, what: str) -> str:
    if not text.strip():
        raise UsageError(f"The {what} is empty.")
    if len(text) > readers.MAX_NOTE_CHARS:
        raise InputError(f"The {what} is over the limit of {readers.MAX_NOTE_CHARS:,} characters.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise InputError(f"The {what} is binary data, or not valid Unicode.")
    return text.strip("\r\n").rstrip()


def replacing(options: AddOptions, old: Memory) -> AddOptions:
    """A replacement takes the old note's scope and, of a profile's, its kind."""
    kind = options.kind or (old.kind if old.kind in PROFILE_KINDS else None)
    return replace(options, replaces=old.id, scope=options.scope or old.scope, kind=kind)


def take(
    intake: Intake,
    given: Record | EpisodeRecord | list[Path] | BinaryIO,
    index: Callable[[Sequence[str]], None],
) -> None:
    if isinstance(given, Record):
        note = replace(given, text=checked_text(given.text, "note"))
        intake.take([_with_typed_tags(note)], intake.pipe())
    elif isinstance(given, EpisodeRecord):
        intake.take([given], intake.pipe())
    elif isinstance(given, list):
        _add_paths(intake, given)
    else:
        _add_stream(intake, given, index)
    _supersede_named(intake)


def _add_stream(intake: Intake, stream: BinaryIO, index: Callable[[Sequence[str]], None]) -> None:
    """A stream of lines may never end, so each line is committed and indexed as it comes."""
    format_, source = intake.options.format, intake.pipe()
    items = map(_trimmed, readers.read(stream, readers.STANDARD_INPUT, format_))
    if format_ != "lines":
        intake.take(items, source)
        return
    for item in items:
        count = len(intake.touched)
        intake.take([item], source)
        if not intake.options.defer:
            index(intake.touched[count:])


def _trimmed(item: Item) -> Item:
    """A pipe's last line break is not part of the note."""
    if isinstance(item, Record) and not (item.ref or item.key):
        item = replace(item, text=item.text.strip("\n").rstrip())
        return _with_typed_tags(item) if len(item.text) <= _QUICK_NOTE_CHARS else item
    return item


def _with_typed_tags(note: Record) -> Record:
    return replace(note, tags=merged(note.tags, readers.find_tags(note.text)))


def _add_paths(intake: Intake, paths: Sequence[Path]) -> None:
    if intake.options.source and len(paths) > 1:
        raise UsageError("--source names one file or folder. Add them one at a time.")
    for path in paths:
        if path.is_file() or path.is_dir():
            files.add_path(intake, path)
        elif not path.exists():
            raise UsageError(f"{path} does not exist.")
        else:
            with path.open("rb") as pipe:
                items = readers.read(pipe, readers.STANDARD_INPUT, intake.options.format)
                intake.take(items, intake.pipe())


def _supersede_named(intake: Intake) -> None:
    """Have the note that was taken replace the one that the options name."""
    store, operation, report = intake.store, intake.operation, intake.report()
    entries = [*report.added, *report.updated, *report.unchanged]
    if intake.options.replaces and entries:
        if len(entries) > 1:
            raise UsageError("The notes are saved, but only one note can replace another.")
        with store.write(operation):
            old, new = map(store.nodes.find, (intake.options.replaces, entries[0].id))
            change.supersede(store, old, new, max(operation.at, new.first_at.timestamp()))
