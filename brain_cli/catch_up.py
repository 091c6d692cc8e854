"""Waits for the embedder, then indexes the notes that were added before it was ready.

    python -m brain_cli.catch_up

Its settings come from the environment, and the store's passphrase from standard input.
"""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from brain_cli import config, wiring
from brain_cli.brain import Brain
from brain_cli.errors import EncoderError
from brain_cli.model import Caller


def main() -> None:
    passphrase = sys.stdin.buffer.read().decode() or None
    settings = config.load(os.environ, Path.cwd()).settings
    around = wiring.Surroundings(os.environ, Caller("background"), passphrase=lambda: passphrase)
    with suppress(Timeout), FileLock(f"{settings.db}-catching-up", timeout=0, mode=0o600):
        # The first question will want the reranker, so it is started now.
        with suppress(EncoderError):
            wiring.models(settings, replace(around, not_ready=lambda *_: None)).reranker()
        # Before the store is opened, since an open store holds up `encrypt`.
        with suppress(EncoderError):
            wiring.models(settings, around).embedder()
        with Brain.within(settings, around, create=False) as brain:
            brain.upkeep.catch_up()


if __name__ == "__main__":
    main()
