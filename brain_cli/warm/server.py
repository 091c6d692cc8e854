"""Loads everything once, then forks a worker for each command.

This process never sees a note, a key or a passphrase: only its workers do, and each one exits.

    python -m brain_cli.warm.server ADDRESS STARTING_LOCK [HELD...]
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import pkgutil
import select
import signal
import socket
import sys
from pathlib import Path
from typing import cast

import brain_cli
from brain_cli.encoders.cache import Loaded
from brain_cli.encoders.loading import load
from brain_cli.encoders.manifest import Role
from brain_cli.system import warm_process
from brain_cli.warm import worker
from brain_cli.warm.rehearsal import Rehearsal

IDLE_SECONDS = 1_800
_SECONDS_TO_TAKE_OVER = 10
_SECONDS_BEFORE_NEXT_SPARE = 2
_SELDOM_USED = ("brain_cli.__main__", "brain_cli.mcp", "brain_cli.export.", "brain_cli.readers.",
                "brain_cli.encoders.prepare", "brain_cli.catch_up")  # fmt: skip
_LIBRARIES = ("rich.console", "rich.text", "rich.progress", "rapidfuzz.distance", "platformdirs",
              "brain_cli.readers.text", "chardet", "markdown_it", "filelock")  # fmt: skip


def preload(held: list[str]) -> Loaded:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    modules = (module.name for module in pkgutil.walk_packages(brain_cli.__path__, "brain_cli."))
    for name in (*(name for name in modules if not name.startswith(_SELDOM_USED)), *_LIBRARIES):
        importlib.import_module(name)
    loaded: Loaded = {}
    for item in held:
        role, _, place = item.partition(":")
        # Whatever fails here is loaded by the command that needs it, which can say why.
        with contextlib.suppress(Exception):
            if role == warm_process.LANGUAGE_MODEL:
                importlib.import_module("brain_cli.llm.library").rehearse()
            else:
                loaded[cast(Role, role), Path(place)] = load(cast(Role, role), Path(place))
    return loaded


def serve(address: str, starting: int, held: list[str]) -> None:
    loaded = preload(held)
    rehearsal = Rehearsal(loaded)
    # A collection in a worker would otherwise touch, and so copy, every page.
    gc.freeze()
    if older := warm_process.holder(f"{address}.running"):
        os.kill(older.pid, signal.SIGTERM)
    if (lock := warm_process.claim(f"{address}.running", held, _SECONDS_TO_TAKE_OVER)) is None:
        return
    path = Path(f"{address}.socket")
    path.unlink(missing_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            path.chmod(0o600)
            listener.listen(64)
            os.close(starting)
            ready = worker.Ready(loaded, rehearsal, worker.source_stamps())
            while _keep_a_spare(listener, lock, ready):
                pass
    finally:
        path.unlink(missing_ok=True)


def _keep_a_spare(listener: socket.socket, lock: int, ready: worker.Ready) -> bool:
    """Fork ahead of the command. Returns whether the spare was put to work."""
    ours, theirs = socket.socketpair()
    if os.fork() == 0:
        try:
            os.close(lock)
            ours.close()
            worker.work(listener, theirs, ready)
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        if not (select.select([ours], [], [], IDLE_SECONDS)[0] and ours.recv(1)):
            return False
        # A fork now would slow that command, so it waits until that has ended or another comes.
        select.select([ours, listener], [], [], _SECONDS_BEFORE_NEXT_SPARE)
        return True


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
