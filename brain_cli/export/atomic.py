"""Write a file or a folder so that it appears whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from brain_cli.durability import sync_folder
from brain_cli.errors import BrainError, UsageError
from brain_cli.termination import cleaning_up

_TEMPORARY_PREFIX = ".brain-export-"


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield an empty private file that becomes `path` if the block succeeds."""
    with _explained(path):
        # A rename would replace a device or a pipe instead of writing to it.
        if path.exists() and not path.is_file():
            what = "a folder" if path.is_dir() else "not a regular file"
            raise UsageError(f"{path} is {what}. Name a file to write.")
        target = _behind_links(path)
        descriptor, name = tempfile.mkstemp(prefix=_TEMPORARY_PREFIX, dir=target.parent)
        os.close(descriptor)
        temporary = Path(name)
        with cleaning_up(lambda: temporary.unlink(missing_ok=True)):
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
        with suppress(OSError):
            sync_folder(target.parent)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty private folder that becomes `path`, which must be absent or empty."""
    with _explained(path):
        target = _behind_links(path)
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise UsageError(f"{path} exists and is not an empty folder. Name a new folder.")
        # Replacing it would leave the user's shell in a folder that no longer exists.
        if target.exists() and target.samefile(os.curdir):
            raise UsageError(f"{path} is the current folder. Name a new folder inside it.")
        temporary = Path(tempfile.mkdtemp(prefix=_TEMPORARY_PREFIX, dir=target.parent))
        with cleaning_up(lambda: shutil.rmtree(temporary, ignore_errors=True)):
            yield temporary
            # rmdir refuses a folder that has gained a file since the check above.
            with suppress(FileNotFoundError):
                target.rmdir()
            temporary.rename(target)
        with suppress(OSError):
            sync_folder(target.parent)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BrainError(f"Cannot write {path}: {error.strerror or error}.") from error


def _behind_links(path: Path) -> Path:
    # Path.resolve raises RuntimeError on a symlink loop before Python 3.13.
    return Path(os.path.realpath(path))
