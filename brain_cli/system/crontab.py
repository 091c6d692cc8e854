"""One line in the user's crontab for each store. Every other line is left as it is."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from datetime import time
from pathlib import Path

from brain_cli.errors import BrainError, UsageError
from brain_cli.model import digest


def _marker(db: Path) -> str:
    return f" # brain sleep {digest(str(db))[:8]}"


def line(at: time, db: Path, variables: Mapping[str, str], more: Sequence[str]) -> str:
    """It runs every hour, and `--due` lets it sleep once a day."""
    words = [sys.executable, "-Pm", "brain_cli", "sleep", "--quiet", "--db", str(db), *more]
    words += ["--due", f"{at:%H:%M}"]
    assigned = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    command = " ".join([*assigned, shlex.join(words)])
    if "\\" in command or not command.isprintable():
        raise UsageError(
            "Cron cannot carry a path or scope with a backslash or a line break in it."
        )
    # In a crontab, a bare % starts a new line.
    escaped = command.replace("%", "\\%")
    return f"{at.minute} * * * * {escaped}{_marker(db)}"


def cannot_open(db: Path, variables: Mapping[str, str], env: Mapping[str, str]) -> str | None:
    """Why a command run as cron runs it fails to open the store, if it does."""
    bare = {name: env[name] for name in ("HOME", "LOGNAME") if name in env}
    done = subprocess.run(
        [sys.executable, "-Pm", "brain_cli", "show", "sources", "--quiet", "--db", str(db)],
        env={**bare, "PATH": "/usr/bin:/bin", **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        start_new_session=True,
        check=False,
    )
    said = " ".join(os.fsdecode(done.stderr).split())
    return said.rpartition("brain: ")[2] or "It fails." if done.returncode else None


class Crontab:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = dict(env) | {"LC_ALL": "C"}
        self.program = shutil.which("crontab", path=env.get("PATH", os.defpath))

    def find(self, db: Path) -> str | None:
        return next((entry for entry in self._read() if entry.endswith(_marker(db))), None)

    def replace(self, db: Path, new: str | None) -> None:
        others = [entry for entry in self._read() if not entry.endswith(_marker(db))]
        text = "".join(f"{entry}\n" for entry in [*others, *filter(None, [new])])
        if (done := self._run("-", os.fsencode(text))).returncode:
            raise BrainError(f"crontab refused the change: {os.fsdecode(done.stderr).strip()}")

    def _read(self) -> list[str]:
        if not self.program:
            return []
        done = self._run("-l", b"")
        complaint = os.fsdecode(done.stderr).strip()
        # Taking any other failure for an empty crontab would wipe the user's lines.
        if done.returncode and "no crontab" not in complaint and "No such file" not in complaint:
            raise BrainError(f"The crontab cannot be read, so it was left alone: {complaint}")
        return os.fsdecode(done.stdout).removesuffix("\n").split("\n") if done.stdout else []

    def _run(self, argument: str, given: bytes) -> subprocess.CompletedProcess[bytes]:
        command = [self.program or "crontab", argument]
        return subprocess.run(command, input=given, env=self._env, capture_output=True, check=False)
