"""Cleans up when the process is told to end, which no `finally` block does."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def cleaning_up(clean: Callable[[], None]) -> Iterator[None]:
    """Call `clean` when the block ends, or before a signal kills the process."""

    def end(number: int, _: object) -> None:
        clean()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # A program that uses the API keeps any handlers of its own.
    is_main = threading.current_thread() is threading.main_thread()
    taken = [n for n in _ENDINGS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, end)
    try:
        yield
    finally:
        clean()
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
