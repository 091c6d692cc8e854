"""A command's streams, environment and working directory, so none comes from a global."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

if TYPE_CHECKING:
    from brain_cli.encoders.cache import Loaded


class NeedsOwnProcessError(BaseException):
    """The warm process cannot run this command, so the launcher must."""


@dataclass
class Session:
    stdin: BinaryIO
    stdout: TextIO
    stderr: TextIO
    env: Mapping[str, str]
    cwd: Path
    terminal: str | None = None
    clock: Callable[[], float] = time.time
    loaded: Loaded = field(default_factory=dict)
    is_warm: bool = False
    before_effect: Callable[[], None] = lambda: None
    """Called before anything that running the command again would do twice."""
    to_page: bytes = b""
    """Output that is too long for the screen, for the launcher to show."""
    afterwards: list[Callable[[], None]] = field(default_factory=list)
    """Work for the warm process, once the caller has its answer."""

    @classmethod
    def of_this_process(cls) -> Session:
        """Text is UTF-8 whatever the locale says, which under cron is nothing."""
        stdout, stderr = (
            open(number, "w", encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
            for number in (1, 2)
        )
        stdin = open(0, "rb", closefd=False)  # noqa: SIM115
        try:
            cwd = Path.cwd()
        except OSError:
            cwd = Path.home()
        return cls(stdin, stdout, stderr, dict(os.environ), cwd, _terminal())

    def need_own_process(self) -> None:
        """An editor or a password prompt needs the caller's controlling terminal."""
        if self.is_warm:
            raise NeedsOwnProcessError


def _terminal() -> str | None:
    attached = [number for number in (2, 1, 0) if os.isatty(number)]
    if not attached:
        return None
    return os.ttyname(attached[0]) if hasattr(os, "ttyname") else "console"
