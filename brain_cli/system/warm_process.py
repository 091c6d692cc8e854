"""Starts, finds and stops the warm process."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from brain_cli import background
from brain_cli.system import rendezvous

if sys.platform != "win32":
    import fcntl

LANGUAGE_MODEL = "litellm"
_MOST_HELD = 5
_SECONDS_TO_STOP = 20
# It is started with no keys and no passphrase; each command brings its own.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "XDG_RUNTIME_DIR", "PYTHONPATH",
              "PYTHONDONTWRITEBYTECODE", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")  # fmt: skip
# For glibc. Memory that is given back costs a page fault when it is next used.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "67108864", "MALLOC_MMAP_THRESHOLD_": "33554432"}


class Running(NamedTuple):
    pid: int
    holds: list[str]
    """`ROLE:FOLDER` for each model, and LANGUAGE_MODEL."""


def holder(path: str) -> Running | None:
    """The process that has this lock file. A lock cannot outlive it, as a pid file can."""
    try:
        with Path(path).open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Running(*json.load(file))
    except (OSError, ValueError):
        pass
    return None


def claim(path: str, holds: list[str], seconds: float) -> int | None:
    """The lock file's descriptor, or None if another process keeps it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            if time.monotonic() > deadline:
                os.close(descriptor)
                return None
            time.sleep(0.02)
    os.ftruncate(descriptor, 0)
    os.write(descriptor, json.dumps([os.getpid(), holds]).encode())
    return descriptor


def status(env: Mapping[str, str]) -> tuple[str, Running | None]:
    """`running`, `starting` or `stopped`."""
    if address := rendezvous.address(dict(env)):
        for state in ("starting", "running"):
            if found := holder(f"{address}.{state}"):
                return state, found
    return "stopped", None


def ensure(env: Mapping[str, str], wanted: Iterable[str]) -> None:
    """Returns at once. A process that lacks something is replaced by one that has it too."""
    wanted = list(wanted)
    if not (address := rendezvous.address(dict(env), create=True)):
        return
    state, running = status(env)
    if state == "starting" or (running and set(wanted) <= set(running.holds)):
        return
    holds = list(dict.fromkeys([*wanted, *(running.holds if running else [])]))[:_MOST_HELD]
    # The child inherits this lock, so `status` and `stop` know of it from the first moment.
    if (starting := claim(f"{address}.starting", holds, 0)) is None:
        return
    with contextlib.suppress(OSError):
        pid = background.start(
            [sys.executable, "-Pm", "brain_cli.warm.server", address, str(starting), *holds],
            {name: env[name] for name in _INHERITED if name in env} | _KEEP_FREED_MEMORY,
            cwd=Path("/"),
            keeping=[starting],
        )
        os.pwrite(starting, json.dumps([pid, holds]).encode().ljust(4_096), 0)
    os.close(starting)


def stop(env: Mapping[str, str]) -> bool:
    """Returns whether one was running. Commands that it has begun are left to finish."""
    stopped, deadline = False, time.monotonic() + _SECONDS_TO_STOP
    while (running := status(env)[1]) and time.monotonic() < deadline:
        with contextlib.suppress(ProcessLookupError):
            os.kill(running.pid, signal.SIGTERM)
        stopped = True
        time.sleep(0.02)
    return stopped
