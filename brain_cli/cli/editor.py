"""Lets the user write in their editor. What they typed outlives any failure to save it."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brain_cli import readers
from brain_cli.cli.invocation import Invocation
from brain_cli.errors import BrainError


def open_file(cli: Invocation, path: Path) -> None:
    cli.session.need_own_process()
    env = cli.session.env
    editor = env.get("VISUAL") or env.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    quoted = subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
    # Ctrl-C belongs to the editor while it runs.
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(f"{editor} {quoted}", shell=True, env=dict(env))
    finally:
        signal.signal(signal.SIGINT, usual)
    if status:
        raise BrainError(
            f"The editor ({editor}) exited with status {status}, so nothing was changed."
        )


@contextmanager
def drafting(cli: Invocation, text: str = "") -> Iterator[str]:
    """Yields what was written. The draft is removed only once the block has succeeded."""
    cli.session.need_own_process()
    descriptor, name = tempfile.mkstemp(".md", "draft-", cli.settings.db.parent)
    draft = Path(name)
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
    try:
        open_file(cli, draft)
        yield readers.decode(draft.read_bytes())
    except BaseException:
        if draft.exists() and draft.read_bytes().strip() not in (b"", text.encode().strip()):
            cli.out.tell(f"What you typed is kept in {draft}")
            raise
        draft.unlink(missing_ok=True)
        raise
    draft.unlink(missing_ok=True)
