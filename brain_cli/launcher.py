"""The `brain` command. It hands the whole command to the warm process, or else runs it here.

Every import at the top of this file is paid for by every command.
"""

import _socket
import gc
import marshal
import os
import sys

from brain_cli.system import rendezvous

_SECONDS_TO_ACCEPT = 2
_INTERRUPTED = 130


def main() -> None:
    for number in (0, 1, 2):
        try:
            os.fstat(number)
        except OSError:
            # Left closed, the warm process's socket or the store would be opened in its place.
            os.open(os.devnull, os.O_RDWR)
    status = _run_warm()
    if status is None:
        status = _run_here()
    # Tearing the interpreter down would take longer than a warm search.
    os._exit(status)


def _run_here() -> int:
    # numpy's thread pool is slow to start, and its products here are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects here are modules' own, and a full collection would only look them all over.
    gc.set_threshold(50_000, 20, 100)
    try:
        from brain_cli.cli.main import run
        from brain_cli.cli.session import Session

        status = run(sys.argv[1:], session := Session.of_this_process())
        return _paged(session.to_page, status)
    except KeyboardInterrupt:
        return _INTERRUPTED


def _paged(text: bytes, status: int) -> int:
    if text:
        from brain_cli.system import pager

        pager.show(text)
    return status


def _run_warm() -> int | None:
    """None if the command has had no effect, and is still to be run."""
    env = dict(os.environ)
    if env.get("BRAIN_DAEMON") == "0" or not (address := rendezvous.address(env)):
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(_SECONDS_TO_ACCEPT)
        connection.connect(f"{address}.socket")
        if connection.recv(1) != rendezvous.ACCEPTED:
            return None
        connection.settimeout(None)
        _send_request(connection, env)
        return _await_status(connection)
    except OSError:
        return None
    finally:
        connection.close()


def _send_request(connection: _socket.socket, env: dict[str, str]) -> None:
    os.umask(umask := os.umask(0o077))
    arguments = [os.fsencode(argument) for argument in sys.argv[1:]]
    request = marshal.dumps((rendezvous.PROTOCOL, arguments, env, os.getcwd(), umask))  # noqa: PTH109
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
    connection.sendmsg(
        [len(request).to_bytes(4, "big")], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)]
    )
    connection.sendall(request)


def _await_status(connection: _socket.socket) -> int | None:
    heard, interrupted = b"", False
    while not heard[:-1].endswith((rendezvous.DONE, rendezvous.PAGE)):
        try:
            if not (more := connection.recv(1)):
                break
            heard += more
        except KeyboardInterrupt:
            if interrupted:
                return _INTERRUPTED
            interrupted = True
            connection.send(rendezvous.INTERRUPT)
        except OSError:
            break
    else:
        is_paged = heard[:-1].endswith(rendezvous.PAGE)
        text = b"".join(iter(lambda: connection.recv(65_536), b"")) if is_paged else b""
        return _paged(text, heard[-1])
    if interrupted:
        return _INTERRUPTED
    if rendezvous.COMMITTED not in heard:
        return None
    os.write(2, b"brain: the command was killed part-way. `brain show log` says what was saved.\n")
    return 1
