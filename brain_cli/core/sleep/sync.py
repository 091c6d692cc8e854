"""Reads the known folders again."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from brain_cli.core.ingest import files, sources
from brain_cli.core.ingest.intake import Intake
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.errors import InputError
from brain_cli.model import AddOptions, Source


def plan(run: SleepRun) -> Iterator[Work]:
    unreachable = []
    for source in run.store.sources.all():
        chosen = not run.scopes or source.scope in run.scopes
        if source.kind == "folder" and source.place and chosen:
            present, *_ = files.survey(source, Path(source.place))
            known = run.store.sources.files(source.name)
            if not present and known:
                unreachable.append(source.place)
                continue
            changed = [ref for ref, path in present.items() if _differs(path, known.get(ref))]
            yield Work(len(changed) + len(known.keys() - present), partial(_sync, run, source))
    if unreachable:
        raise InputError(f"{', '.join(unreachable)} is missing or empty; its notes are kept")


def _differs(path: Path, digest: str | None) -> bool:
    try:
        return sources.file_digest(path) != digest
    except OSError:
        return True


def _sync(run: SleepRun, source: Source) -> int:
    intake = Intake(
        run.store, run.operation, AddOptions(), source.scope, lambda: run.now, run.reporter
    )
    files.sync_folder(intake, source, Path(source.place or ""))
    report = intake.report()
    for skip in report.failures():
        run.reporter.warn(f"Skipped {skip.source}: {skip.reason}")
    return len(report.added) + len(report.updated) + len(report.archived)
