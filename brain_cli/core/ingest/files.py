"""Adds files and folders. Adding one again is a sync. Source files are only ever read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from brain_cli import readers
from brain_cli.core.ingest import notes, sources
from brain_cli.core.ingest.intake import Intake
from brain_cli.core.revisions import change
from brain_cli.model import EpisodeRecord, Item, LeftOut, Record, Skipped, Source, local_time
from brain_cli.results import FORGOTTEN


def add_path(intake: Intake, path: Path) -> None:
    store = intake.store
    path = path.resolve()
    if not _nameable(path):
        intake.skipped.append(_unnameable(path))
        return
    with store.write(intake.operation):
        source = sources.for_path(store, path, intake.options, intake.scope)
    if path.is_dir():
        sync_folder(intake, source, path)
    else:
        _read_file(intake, source, path, store.sources.files(source.name), force=True)
    with store.write():
        store.sources.mark_synced(source.name, intake.operation.at)


def ref_of(source: Source, path: Path) -> str:
    place = Path(source.place or "")
    return path.relative_to(place).as_posix() if source.kind == "folder" else path.name


def _nameable(path: Path) -> bool:
    return str(path) == str(path).encode(errors="replace").decode()


def _unnameable(path: Path) -> Skipped:
    shown = str(path).encode(errors="replace").decode()
    return Skipped(shown, "its name is not valid Unicode; rename it")


def survey(source: Source, folder: Path) -> tuple[dict[str, Path], list[Skipped], list[str]]:
    """The folder's readable files by ref, what could not be listed, and the other files' kinds."""
    found = list(readers.walk(folder)) if folder.is_dir() else []
    paths = [entry for entry in found if isinstance(entry, Path)]
    problems = [entry for entry in found if isinstance(entry, Skipped)]
    others = [entry.what for entry in found if isinstance(entry, LeftOut)]
    problems += (_unnameable(path) for path in paths if not _nameable(path))
    return {ref_of(source, path): path for path in paths if _nameable(path)}, problems, others


def sync_folder(intake: Intake, source: Source, folder: Path) -> None:
    store, root = intake.store, Path(source.place or "")
    present, problems, others = survey(source, folder)
    intake.left_out.update(others)
    intake.skipped += problems
    known = store.sources.files(source.name)
    unreachable = [Path(problem.source) for problem in problems]
    missing = {
        ref: digest
        for ref, digest in known.items()
        if ref not in present and folder in (root / ref).parents
        if not any((root / ref).is_relative_to(place) for place in unreachable)
    }
    if not present:
        state = "has no readable notes" if folder.is_dir() else "is not there"
        kept = "; its notes are kept as they were" if missing else ""
        intake.skipped.append(Skipped(str(folder), f"the folder {state}{kept}"))
        return
    moves = _Moves(missing)
    for done, (ref, path) in enumerate(present.items()):
        intake.reporter.progress("Reading", done, len(present))
        if ref not in known and missing:
            _follow_move(intake, source, path, moves)
        # A note belongs to the export that was read last, and another may still have it.
        format_ = readers.format_of(path)
        may_have_them = bool(missing) and format_ not in ("markdown", "pdf", "docx", "csv", "tsv")
        _read_file(intake, source, path, known, force=intake.options.restore or may_have_them)
    with store.write(intake.operation):
        for ref in missing:
            _archive(intake, store.sources.notes_of_file(source.name, ref))
            store.sources.remove_file(source.name, ref)


class _Moves:
    """The missing files. A new file is one if it has its bytes or, failing that, alone its name."""

    def __init__(self, missing: dict[str, str]) -> None:
        self._missing = missing
        self._by: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for ref, digest in missing.items():
            for key in self._keys(ref, digest):
                self._by[key][ref] = None

    @staticmethod
    def _keys(ref: str, digest: str) -> list[tuple[str, str]]:
        name = PurePosixPath(ref).name
        return [(name, digest), ("/", digest), (name, "/")]

    def take(self, ref: str, digest: str) -> str | None:
        """The ref that this file had, which is then no longer missing."""
        both, same_bytes, namesakes = (self._by[key] for key in self._keys(ref, digest))
        if old := next(
            iter(both or same_bytes or (namesakes if len(namesakes) == 1 else ())), None
        ):
            for key in self._keys(old, self._missing.pop(old)):
                del self._by[key][old]
        return old


def _follow_move(intake: Intake, source: Source, path: Path, moves: _Moves) -> None:
    store, ref = intake.store, ref_of(source, path)
    try:
        digest = sources.file_digest(path)
    except OSError:
        return
    if store.sources.notes_of_file(source.name, ref) or not (old_ref := moves.take(ref, digest)):
        return
    with store.write(intake.operation):
        moved = store.nodes.many(store.sources.notes_of_file(source.name, old_ref))
        for note in moved.values():
            change.update(
                store, note, intake.operation.time, ref=ref + (note.ref or "")[len(old_ref) :]
            )
            intake.moved.add(note.id)
        store.sources.remove_file(source.name, old_ref)


def _archive(intake: Intake, ids: list[str]) -> None:
    for note in intake.store.nodes.many(ids).values():
        if note.status != "archived":
            change.update(intake.store, note, intake.operation.time, status="archived")
            intake.count("archived", note)


def _read_file(
    intake: Intake, source: Source, path: Path, known: Mapping[str, str], *, force: bool
) -> None:
    store, ref = intake.store, ref_of(source, path)
    try:
        before = path.stat()
        is_small = before.st_size <= readers.MAX_FILE_BYTES
        stamp = f"{before.st_size} {before.st_mtime_ns}"
        digest = sources.file_digest(path) if is_small else stamp
        if known.get(ref) == digest and not force and not intake.options.tags:
            for note in store.nodes.many(store.sources.notes_of_file(source.name, ref)).values():
                intake.count("unchanged", note)
            return
        skipped_before, taken_before = len(intake.skipped), len(intake.touched)

        def finish() -> None:
            # A file that grew while it was read, or had a bad line, is read again next time.
            after = path.stat()
            steady = (after.st_mtime_ns, after.st_size) == (before.st_mtime_ns, before.st_size)
            clean = all(skip.reason == FORGOTTEN for skip in intake.skipped[skipped_before:])
            if steady and clean and source.kind == "folder":
                rows = set(store.sources.notes_of_file(source.name, ref))
                _archive(intake, sorted(rows.difference(intake.touched[taken_before:])))
            # Even the name of a forgotten file is not kept.
            if Skipped(ref, FORGOTTEN) not in intake.skipped[skipped_before:]:
                store.sources.put_file(source.name, ref, digest if steady and clean else "")

        intake.take(_items(intake, source, path, before.st_mtime), source, finish=finish)
    except OSError as error:
        intake.skipped.append(Skipped(str(path), f"it cannot be read: {error.strerror}"))


def _is_stored(intake: Intake, source: Source, ref: str) -> bool:
    return bool(intake.store.nodes.by_ref(source.name, ref, source.scope))


def _items(intake: Intake, source: Source, path: Path, modified: float) -> Iterator[Item]:
    ref, options = ref_of(source, path), intake.options
    format_ = options.format or readers.format_of(path)
    is_document = format_ is None or readers.is_document(format_)
    with path.open("rb") as stream:
        for item in readers.read(stream, str(path), options.format, path):
            if isinstance(item, Record) and item.key:
                own = f"{ref}#{item.key}" if source.kind == "folder" else item.key
                own = ref if readers.is_keyed_document(format_) else own
                at = (
                    item.at
                    or options.at
                    or (None if _is_stored(intake, source, own) else local_time(modified))
                )
                yield replace(item, ref=own, at=at)
            elif isinstance(item, Record) and is_document and not item.ref:
                old = intake.store.nodes.by_ref(source.name, ref, item.scope or source.scope)
                at = options.at or item.at
                if not at and not (old and old.text == item.text):
                    at = local_time(modified)
                yield replace(item, ref=ref, at=at, title=options.title or item.title)
            elif isinstance(item, Record | EpisodeRecord) and item.ref and source.kind == "folder":
                yield replace(item, ref=f"{ref}#{item.ref}")
            elif isinstance(item, Record) and not item.thread and source.kind == "folder":
                yield replace(item, ref=notes.row_ref(ref, item.text))
            else:
                yield item
