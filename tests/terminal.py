"""Runs `brain` in its own process, on a terminal of 24 lines."""

import os
import pty
import select
import signal
import subprocess
import termios
import time
from contextlib import suppress

from tests.shell import PROGRAM


class Terminal:
    def __init__(self, brain, *arguments, **env):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        self._process = subprocess.Popen(
            [PROGRAM, *arguments], env=brain.env | {"TERM": "xterm"} | env, cwd=brain.folder,
            stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True,
        )  # fmt: skip
        os.close(theirs)

    def read_until(self, ending=None):
        """All that it prints up to a prompt, or until it exits."""
        shown = b""
        with suppress(OSError):
            while not (ending and shown.endswith(ending.encode())):
                assert select.select([self._ours], [], [], 120)[0], shown
                if not (more := os.read(self._ours, 4_096)):
                    break
                shown += more
        return shown.decode()

    def read_past(self, words):
        shown = b""
        while words.encode() not in shown:
            assert select.select([self._ours], [], [], 120)[0], shown
            shown += os.read(self._ours, 4_096)

    def kill(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._ours)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def press(self, key):
        """Once it is waiting for a single key, since turning that on discards what was typed."""
        while termios.tcgetattr(self._ours)[3] & termios.ICANON and self._process.poll() is None:
            time.sleep(0.01)
        self.type(key)

    def finish(self):
        shown = self.read_until()
        os.close(self._ours)
        assert self._process.wait() == 0, shown
        return shown
