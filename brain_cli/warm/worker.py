"""A forked worker: it becomes the caller, runs one command through the same CLI, and exits."""

from __future__ import annotations

import contextlib
import marshal
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from brain_cli.cli.main import run
from brain_cli.cli.session import NeedsOwnProcessError, Session
from brain_cli.encoders.cache import Loaded
from brain_cli.system import rendezvous
from brain_cli.warm.rehearsal import Rehearsal

Stamps = dict[str, int]
_SECONDS_TO_CLEAN_UP = 5
_OWN_DESCRIPTORS = (b"/dev/fd/", b"/proc/self/", b"/dev/tty")


class Ready(NamedTuple):
    """What the server has made ready for every worker."""

    loaded: Loaded
    rehearsal: Rehearsal
    sources: Stamps


def source_stamps() -> Stamps:
    ours = (module for name, module in sys.modules.items() if name.startswith("brain_cli"))
    return {module.__file__: _stamp(module.__file__) for module in ours if module.__file__}


def _stamp(file: str) -> int:
    try:
        return Path(file).stat().st_mtime_ns
    except OSError:
        return 0


def work(listener: socket.socket, server: socket.socket, ready: Ready) -> None:
    for number in (signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for step in ready.rehearsal.steps():
        if not select.select([listener, server], [], [], 0)[0]:
            step()
    if server in select.select([listener, server], [], [])[0]:
        return
    connection, _ = listener.accept()
    listener.close()
    # Leaving without a word tells the server to exit: brain was upgraded under it.
    if any(_stamp(file) != stamp for file, stamp in ready.sources.items()):
        return
    server.send(b"+")
    connection.send(rendezvous.ACCEPTED)
    if (arguments := _become_caller(connection)) is not None:
        afterwards = _run(connection, arguments, ready.loaded)
        server.close()
        for task in afterwards:
            task()


def _become_caller(connection: socket.socket) -> list[str] | None:
    size, streams, _, _ = socket.recv_fds(connection, 4, 3)
    request = connection.recv(int.from_bytes(size, "big"), socket.MSG_WAITALL)
    protocol, arguments, env, cwd, umask = marshal.loads(request)
    if protocol != rendezvous.PROTOCOL or any(d in a for a in arguments for d in _OWN_DESCRIPTORS):
        return None
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    ours = {name: value for name, value in os.environ.items() if name.startswith("ORT_")}
    os.environ.clear()
    os.environ.update(env | ours)
    os.chdir(cwd)
    os.umask(umask)
    time.tzset()
    return [os.fsdecode(argument) for argument in arguments]


def _run(
    connection: socket.socket, arguments: list[str], loaded: Loaded
) -> list[Callable[[], None]]:
    """Returns the work that is left once the caller has its answer."""
    committed, finished = threading.Event(), threading.Event()

    def commit() -> None:
        if not committed.is_set():
            committed.set()
            connection.send(rendezvous.COMMITTED)

    def follow_launcher() -> None:
        """Ctrl-C and `kill` reach the launcher, and must reach the command."""
        with contextlib.suppress(OSError):
            while connection.recv(1):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        if not finished.is_set():
            # The signal lets an export remove its draft, unless the command is stuck.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            time.sleep(_SECONDS_TO_CLEAN_UP)
            os._exit(1)

    threading.Thread(target=follow_launcher, daemon=True).start()
    session = Session.of_this_process()
    session.loaded, session.is_warm, session.before_effect = loaded, True, commit
    try:
        status = run(arguments, session)
    except NeedsOwnProcessError:
        return []
    finished.set()
    # A pipeline ends only when its last writer lets go.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in (0, 1, 2):
        os.dup2(nowhere, number)
    ending = rendezvous.PAGE if session.to_page else rendezvous.DONE
    connection.sendall(ending + bytes([status]) + session.to_page)
    if session.to_page:
        connection.shutdown(socket.SHUT_WR)
    return session.afterwards
