"""Brings the Markdown copy of the notes up to date, if the user keeps one."""

from __future__ import annotations

from collections.abc import Iterator

from brain_cli.core.admin import mirror
from brain_cli.core.sleep.run import SleepRun, Work


def plan(run: SleepRun) -> Iterator[Work]:
    if run.settings.mirror:
        yield Work(*mirror.plan(run.store, run.settings, run.reporter.warn))
