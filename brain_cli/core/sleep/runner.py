"""Runs sleep's phases in order. One that fails does not stop the others."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from brain_cli.core.sleep import (
    abstract,
    check,
    decay,
    integrate,
    mirror,
    pending,
    prune,
    read,
    reinforce,
    sync,
    unanswered,
    understand,
)
from brain_cli.core.sleep.run import Phase, SleepRun
from brain_cli.errors import BrainError, UsageError
from brain_cli.llm.protocol import Usage
from brain_cli.results import PhaseReport, SleepReport
from brain_cli.store.locks import beside
from brain_cli.store.store import Store

PHASES: dict[str, Phase] = {
    "sync": sync.plan,
    "pending": pending.plan,
    "read": read.plan,
    "understand": understand.plan,
    "integrate": integrate.plan,
    "answer": unanswered.plan,
    "reinforce": reinforce.plan,
    "decay": decay.plan,
    "abstract": abstract.plan,
    "prune": prune.plan,
    "check": check.plan,
    "mirror": mirror.plan,
}


def sleep(run: SleepRun, only: Sequence[str]) -> SleepReport:
    if unknown := [name for name in only if name not in PHASES]:
        raise UsageError(f"There is no phase called {unknown[0]}. Choose from {', '.join(PHASES)}.")
    with _alone(run.store, needed=not run.is_dry):
        phases = [_phase(run, name) for name in PHASES if name in only or not only]
        usage = run.llm.usage if run.llm else Usage()
        operation = None if run.is_dry else run.operation.id
        report = SleepReport(operation, phases, run.check, usage, run.learned, run.insights)
        if operation:
            failures = [phase.name for phase in phases if phase.error]
            with run.store.write(run.operation):
                figures = {"check": run.check._asdict(), "failed": failures}
                run.store.journal.attach_report(operation, figures)
    return report


def _phase(run: SleepRun, name: str) -> PhaseReport:
    started, changed, problem = time.perf_counter(), 0, None
    run.reporter.progress(name.capitalize(), 0, None)
    try:
        for work in PHASES[name](run):
            if work.planned:
                done = work.planned if run.is_dry else work.do()
                changed += done if work.counted else 0
    except BrainError as error:
        run.note_failure(error)
        problem = str(error)
    return PhaseReport(name, changed, round(time.perf_counter() - started, 3), problem)


@contextmanager
def _alone(store: Store, *, needed: bool) -> Iterator[None]:
    if not needed:
        yield
        return
    from filelock import FileLock, Timeout

    store.check_writable()
    lock = FileLock(beside(store.path, "sleep"), timeout=0, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise BrainError("Another sleep is running on this store. Let it finish.") from None
    try:
        yield
    finally:
        lock.release()
