"""At a terminal, a command does not wait for the models: they are prepared in the background."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from brain_cli import background, config

if TYPE_CHECKING:
    from brain_cli.brain import Brain
    from brain_cli.cli.invocation import Invocation


def finish_in_background(cli: Invocation, brain: Brain) -> None:
    """Say what the command went without, and leave a process to finish the indexing."""
    from brain_cli import wiring

    steps, settings = cli.unready_models, cli.settings
    cache = wiring.model_cache(settings, cli.surroundings())
    is_behind = brain.upkeep.is_behind and not cache.has_failed(settings.embedding_model)
    if is_behind:
        background.start(
            [sys.executable, "-Pm", "brain_cli.catch_up"],
            {**cli.session.env, config.variable("db"): str(settings.db)},
            cwd=cli.session.cwd,
            given=(brain.upkeep.passphrase or "").encode(),
        )
    if steps:
        doing, done, total = steps.get("embedder") or steps["reranker"]
        share = f" {done / total:.0%}" if total and done else ""
        until = "finding by keyword" if is_behind or "embedder" in steps else "ranking less well"
        notice = f"Preparing the models in the background ({doing}{share}), and {until}."
    else:
        notice = "Embedding notes in the background, and finding those by keyword." * is_behind
    # A conversation says it once.
    if notice and not cli.has_said_not_ready:
        cli.out.hint(notice)
        cli.has_said_not_ready = True
    steps.clear()
