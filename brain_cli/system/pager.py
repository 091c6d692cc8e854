"""Shows long output through the user's pager. The launcher runs it, since that has the terminal."""

import os
import signal
import subprocess
import sys

_NOT_FOUND = 127


def show(text: bytes) -> None:
    # As git does: keep colours, and leave the text on the screen afterwards.
    env = {"LESS": "FRX", "LV": "-c", **os.environ}
    # Ctrl-C belongs to the pager while it runs.
    signal.signal(signal.SIGINT, lambda *_: None)
    command = env.get("PAGER", "less")
    errors = None if "PAGER" in env else subprocess.DEVNULL
    done = subprocess.run(command, shell=True, input=text, env=env, stderr=errors, check=False)
    if done.returncode == _NOT_FOUND:
        sys.stdout.buffer.write(text)
        sys.stdout.flush()
