"""Starts a process that outlives the command."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path


def start(
    command: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: Path | None = None,
    given: bytes = b"",
    keeping: Sequence[int] = (),
) -> int:
    """Returns its pid. `given` is its standard input, and it inherits the descriptors `keeping`."""
    import subprocess
    from subprocess import DEVNULL, PIPE, Popen

    # Windows has no sessions, and these are its flags to the same effect.
    flags = ("DETACHED_PROCESS", "CREATE_NEW_PROCESS_GROUP")
    child = Popen(
        command, env=dict(env), cwd=cwd, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL,
        pass_fds=keeping, start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in flags),
    )  # fmt: skip
    if child.stdin:
        with child.stdin:
            child.stdin.write(given)
    child.returncode = 0  # Otherwise Python warns that it is still running.
    return child.pid
