"""Goes through a command's motions before any fork, so that no worker pays for a first time."""

from __future__ import annotations

import contextlib
import tempfile
from pathlib import Path
from typing import Any

from brain_cli import wiring
from brain_cli.brain import Brain
from brain_cli.cli.app import build
from brain_cli.config import Settings
from brain_cli.encoders import probes
from brain_cli.encoders.cache import Loaded
from brain_cli.errors import BrainError, EncoderError


class _Held:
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


def rehearse(loaded: Loaded) -> None:
    """Parsers, patterns and the models' buffers are all built on first use."""
    for name, command in build().commands.items():
        command.make_context(name, ["x"], resilient_parsing=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(BrainError):
        # A store that does not exist, and is not to be made, opens in memory.
        settings = Settings(Path(folder, "none.db"), Path(folder))
        around = wiring.Surroundings({}, encoders=_Held(loaded))
        with Brain.within(settings, around, create=False) as brain:
            brain.add(" ".join(probes.ANSWERS[:8]), title="Examples")
            for question, answer in probes.PAIRS[:3]:
                brain.add(answer)
                brain.ask(question)
