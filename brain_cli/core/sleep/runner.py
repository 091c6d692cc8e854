"""Runs sleep's phases in order. One that fails does not stop the others."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from brain_cli.core.context import Context
from brain_cli.core.sleep import (
    abstract,
    check,
    decay,
    integrate,
    pending,
    prune,
    reinforce,
    sync,
    understand,
)
from brain_cli.core.sleep.night import Check, Night, Phase
from brain_cli.core.sleep.replay import RememberingEncoders
from brain_cli.errors import BrainError, UsageError
from brain_cli.llm.protocol import Usage
from brain_cli.model import Memory
from brain_cli.store.locks import beside

PHASES: dict[str, Phase] = {
    "sync": sync.plan,
    "pending": pending.plan,
    "understand": understand.plan,
    "integrate": integrate.plan,
    "reinforce": reinforce.plan,
    "decay": decay.plan,
    "abstract": abstract.plan,
    "prune": prune.plan,
    "check": check.plan,
}


class PhaseReport(NamedTuple):
    name: str
    changed: int
    seconds: float
    error: str | None


@dataclass(frozen=True, slots=True)
class SleepReport:
    operation: str | None
    """None for a dry run."""
    phases: list[PhaseReport]
    check: Check
    usage: Usage
    learned: list[str]
    insights: list[Memory]

    @property
    def failed(self) -> bool:
        return any(phase.error for phase in self.phases)

    def document(self) -> dict[str, Any]:
        return {
            "operation": self.operation,
            "phases": [phase._asdict() for phase in self.phases],
            "check": self.check._asdict(),
            "usage": asdict(self.usage),
        }


def sleep(
    ctx: Context, scopes: Sequence[str], only: Sequence[str], *, dry_run: bool
) -> SleepReport:
    if unknown := [name for name in only if name not in PHASES]:
        raise UsageError(f"There is no phase called {unknown[0]}. Choose from {', '.join(PHASES)}.")
    ctx = replace(ctx, encoders=RememberingEncoders(ctx.encoders))
    night = Night(ctx, ctx.operation("sleep"), tuple(scopes))
    with _alone(ctx, needed=not dry_run):
        phases = [_run(night, name, dry_run=dry_run) for name in PHASES if name in only or not only]
        usage = ctx.llm.usage if ctx.llm else Usage()
        operation = None if dry_run else night.operation.id
        report = SleepReport(operation, phases, night.check, usage, night.learned, night.insights)
        if operation:
            failures = [phase.name for phase in phases if phase.error]
            with ctx.store.write(night.operation):
                figures = {"check": night.check._asdict(), "failed": failures}
                ctx.store.journal.attach_report(operation, figures)
    return report


def _run(night: Night, name: str, *, dry_run: bool) -> PhaseReport:
    started, changed, problem = time.perf_counter(), 0, None
    night.ctx.progress(name.capitalize(), 0, None)
    try:
        for work in PHASES[name](night):
            if work.planned:
                done = work.planned if dry_run else work.do()
                changed += done if work.counted else 0
    except BrainError as error:
        night.note_failure(error)
        problem = str(error)
    return PhaseReport(name, changed, round(time.perf_counter() - started, 3), problem)


@contextmanager
def _alone(ctx: Context, *, needed: bool) -> Iterator[None]:
    if not needed:
        yield
        return
    from filelock import FileLock, Timeout

    with ctx.store.write():
        pass  # A read-only store says so here, before any work.
    lock = FileLock(beside(ctx.store.path, "sleep"), timeout=0, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise BrainError("Another sleep is running on this store. Let it finish.") from None
    try:
        yield
    finally:
        lock.release()
