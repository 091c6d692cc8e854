"""The lock beside the store: shared while it is open, exclusive while the file is replaced."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from brain_cli.errors import StoreError

if sys.platform != "win32":
    import fcntl


def beside(store: Path, ending: str) -> Path:
    return store.with_name(f"{store.name}-{ending}")


class StoreLock:
    """Windows needs none, because it refuses to replace a file that is open."""

    def __init__(self, store: Path) -> None:
        self.path = beside(store, "lock")
        self._descriptor = os.open(self.path, os.O_RDONLY | os.O_CREAT, 0o600)

    def share(self) -> None:
        if sys.platform != "win32":
            fcntl.flock(self._descriptor, fcntl.LOCK_SH)

    def take(self, seconds: float, while_needed: Callable[[], bool] = lambda: True) -> bool:
        """Wait to be the only one. False means that the need passed meanwhile."""
        deadline = time.monotonic() + seconds
        while while_needed():
            if self._try_to_take():
                return while_needed()
            if time.monotonic() > deadline:
                raise StoreError(
                    "Another brain command has the store open, so nothing was changed. "
                    "Try again when it has finished."
                )
            time.sleep(0.02)
        return False

    def _try_to_take(self) -> bool:
        if sys.platform != "win32":
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True

    def release(self) -> None:
        os.close(self._descriptor)
