"""At a terminal, a command does not wait for the models: they are prepared in the background."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from brain_cli import background, config

if TYPE_CHECKING:
    from brain_cli.brain import Brain
    from brain_cli.cli.invocation import Invocation


def hand_over(cli: Invocation, brain: Brain) -> None:
    """Say what the command went without, and leave a process to finish the indexing."""
    if is_behind := brain.upkeep.is_behind:
        background.start(
            [sys.executable, "-Pm", "brain_cli.catch_up"],
            {**cli.session.env, config.variable("db"): str(cli.settings.db)},
            cwd=cli.session.cwd,
            given=(brain.upkeep.passphrase or "").encode(),
        )
    if steps := cli.unready_models:
        doing, done, total = steps.get("embedder") or steps["reranker"]
        share = f", {done / total:.0%}" if total else ""
        until = (
            "notes are found by keyword"
            if is_behind or "embedder" in steps
            else "ranking is rougher"
        )
        cli.out.hint(
            f"Preparing the models in the background ({doing}{share}). Until then, {until}."
        )
    elif is_behind:
        cli.out.hint(
            "Embedding your notes in the background. Until then, some are found by keyword alone."
        )
    steps.clear()
