"""Reads the known folders again."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from brain_cli.core.capture import files, sources
from brain_cli.core.capture.intake import AddOptions, Intake
from brain_cli.core.sleep.night import Night, Work
from brain_cli.errors import InputError
from brain_cli.model import Source


def plan(night: Night) -> Iterator[Work]:
    ctx = night.ctx
    unreachable = []
    for source in ctx.store.sources.all():
        chosen = not night.scopes or source.scope in night.scopes
        if source.kind == "folder" and source.place and chosen:
            present, _ = files.survey(source, Path(source.place))
            known = ctx.store.sources.files(source.name)
            if not present and known:
                unreachable.append(source.place)
                continue
            changed = [ref for ref, path in present.items() if _differs(path, known.get(ref))]
            yield Work(len(changed) + len(known.keys() - present), partial(_sync, night, source))
    if unreachable:
        raise InputError(f"{', '.join(unreachable)} is missing or empty; its notes are kept")


def _differs(path: Path, digest: str | None) -> bool:
    try:
        return sources.file_digest(path) != digest
    except OSError:
        return True


def _sync(night: Night, source: Source) -> int:
    intake = Intake(night.ctx, night.operation, AddOptions(scope=source.scope))
    files.sync_folder(intake, source, Path(source.place or ""))
    report = intake.report
    for skip in report.failures():
        night.ctx.warn(f"Skipped {skip.source}: {skip.reason}")
    return len(report.added) + len(report.updated) + len(report.archived)
