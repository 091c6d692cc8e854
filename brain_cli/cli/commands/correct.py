from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Batch, Episode, argument, id_option
from brain_cli.errors import UsageError

if TYPE_CHECKING:
    from brain_cli.core.correcting.correct import Corrected

_UNDO = " (brain undo takes it back)"
_VERBS = {
    "replaces": "Replaces",
    "replaces_part": "Replaces one part of",
    "amends": "Replaces one detail of",
    "adds": "Adds to",
}


def correct(
    cli: Invocation,
    words: Annotated[list[str] | None, argument("TEXT...", "What is right.")] = None,
    episode: Episode = None,
    memory: Annotated[
        str | None, id_option("--memory", "This memory, instead of an answer.")
    ] = None,
    batch: Batch = False,
) -> None:
    """Correct the last answer, or a memory.

    It holds from the next command, for any wording of the question.

    \b
    brain correct "No, it's Thursday"
    brain correct "also drop missing values before plotting"
    brain correct --memory 7k2m9x "The Apollo frontend is Svelte"
    """
    from brain_cli.core.correcting.correct import correct as apply

    if not words and not batch:
        raise UsageError('Say what is right, as in `brain correct "No, it\'s Thursday"`.')
    if batch:
        cli.use_batches()
    ctx, cli.keeps_warm = cli.open(), True
    if batch:
        batches.run(
            cli,
            words,
            lambda line: _document(apply(ctx, line.text("text"), line.text("episode"), None)),
        )
        return
    done = apply(ctx, " ".join(words or ()), episode, memory)
    cli.out.document(_document(done))
    _show(cli, done)


def _document(done: Corrected) -> dict[str, Any]:
    from brain_cli.core.results import memory_document

    return {
        "operation": done.operation,
        "correction": memory_document(done.correction),
        "episode": done.episode,
        "superseded": done.superseded,
    }


def _show(cli: Invocation, done: Corrected) -> None:
    out, (effect, target, span) = cli.out, done.reading
    if target and effect in _VERBS:
        verb, short = _VERBS[effect], cli.short(target.id)
        room = max(out.width - len(verb) - len(short) - len(_UNDO) - 4, 24)
        words = render.clip(span or target.text, room)
        out.say(f"{verb} ", (short, "cyan"), f' "{words}"', (_UNDO, "dim"))
    elif effect == "apart":
        out.say("That is about something else, so it stands by itself", (_UNDO, "dim"))
    else:
        question = render.clip(done.correction.question or "", out.width - len(_UNDO) - 15)
        out.say(f'Now answers "{question}"', (_UNDO, "dim"))
        if target:
            out.say((f"{cli.short(target.id)} stays as it is, for other questions.", "dim"))
