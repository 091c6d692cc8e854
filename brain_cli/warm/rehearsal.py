"""Goes through a command's motions ahead of it, so that it does not pay for a first time."""

from __future__ import annotations

import io
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from brain_cli import wiring
from brain_cli.brain import Brain
from brain_cli.cli import render
from brain_cli.cli.app import NAMES
from brain_cli.cli.main import run
from brain_cli.cli.session import Session
from brain_cli.config import Settings
from brain_cli.encoders import probes
from brain_cli.encoders.cache import Loaded
from brain_cli.errors import EncoderError

# About what a search of a large store allocates. The server's allocator keeps it once it is freed.
_HEAP_STEP_BYTES, _HEAP_STEPS = 60_000, 120


class _LoadedEncoders:
    """The models that are loaded, whatever name is asked for."""

    def __init__(self, loaded: Loaded) -> None:
        self._models = {role: model for (role, _), model in loaded.items()}

    def _get(self, role: str) -> Any:
        if role not in self._models:
            raise EncoderError(f"No {role} is held")
        return self._models[role]

    def embedder(self, name: str) -> Any:
        return self._get("embedder")

    def reranker(self, name: str) -> Any:
        return self._get("reranker")

    def reader(self) -> Any:
        return self._get("reader")


class Rehearsal:
    """A few notes in memory, on which to go through a command's motions.

    The server does so once, since parsers, patterns and the models' buffers are built on first use.
    An idle worker does so again: after a fork, the first touch of each page costs a fault, and
    those would be a third of a search.
    """

    def __init__(self, loaded: Loaded) -> None:
        with tempfile.TemporaryDirectory() as folder:
            # A store that does not exist, and is not to be made, opens in memory.
            settings = Settings(Path(folder, "none.db"), Path(folder))
            around = wiring.Surroundings({}, encoders=_LoadedEncoders(loaded))
            self._brain = Brain.within(settings, around, create=False)
        for arguments in (["-h"], *([name, "-h"] for name in NAMES)):
            _run(arguments)
        self._brain.add(" ".join(probes.ANSWERS[:8]), title="Examples")
        render.clip(probes.AWKWARD[1], 10)
        for question, answer in probes.PAIRS[:2]:
            self._brain.add(answer)
            self._brain.ask(question)
        for step in self.steps():
            step()

    def steps(self) -> Iterator[Callable[[], object]]:
        """Each is short, so that a command which arrives meanwhile hardly waits."""
        brain, (question, answer) = self._brain, probes.PAIRS[0]
        yield lambda: _run(["search", "--exact", "--db", os.devnull + "/none", "x"])
        yield lambda: brain.add(f"{answer} {os.getpid()}")
        yield lambda: [hit.snippet() for hit in brain.search(question)]
        yield lambda: [bytearray(_HEAP_STEP_BYTES) for _ in range(_HEAP_STEPS)]


def _run(arguments: list[str]) -> None:
    env = {"BRAIN_CONFIG": os.devnull, "BRAIN_DAEMON": "0"}
    run(arguments, Session(io.BytesIO(), io.StringIO(), io.StringIO(), env, Path("/")))
