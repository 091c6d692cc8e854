from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Batch, Episode, argument, id_option
from brain_cli.errors import UsageError

if TYPE_CHECKING:
    from brain_cli.results import Corrected

_UNDO = " (brain undo takes it back)"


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
    if not words and not batch:
        raise UsageError('Say what is right, as in `brain correct "No, it\'s Thursday"`.')
    if batch:
        cli.use_batches()
    apply, cli.keeps_warm = cli.brain().apply_correction, True
    if batch:
        batches.run(
            cli,
            words,
            lambda line: apply(line.text("text"), episode=line.text("episode")).document(),
        )
        return
    done = apply(" ".join(words or ()), episode=episode, memory=memory)
    cli.out.document(done.document())
    _show(cli, done)


def _show(cli: Invocation, done: Corrected) -> None:
    out, target = cli.out, done.target
    short = cli.short(target.id) if target else ""
    if target and done.words:
        is_whole = target.status == "superseded"
        verb = (
            "Adds to"
            if done.effect == "adds"
            else "Replaces"
            if is_whole
            else "Replaces one part of"
        )
        room = max(out.width - len(verb) - len(short) - len(_UNDO) - 4, 24)
        words = render.clip(
            target.text if is_whole and target.kind != "correction" else done.words, room
        )
        out.say(f"{verb} ", (short, "cyan"), f' "{words}"', (_UNDO, "dim"))
        if done.correction.current_text and done.effect == "replaces":
            out.say(("Now: ", "dim"), render.clip(done.correction.reading, out.width - 8), indent=2)
            if unused := ", ".join(done.unused_figures):
                out.warn(f"{unused} changed nothing. To correct another fact, ask for it first.")
    elif done.effect == "unrelated":
        out.say("That is about something else, so it stands by itself", (_UNDO, "dim"))
    elif done.effect == "rejects" and not target:
        out.say("That question still has no answer, and no note is changed", (_UNDO, "dim"))
    elif done.effect == "rejects":
        out.say((short, "cyan"), " no longer answers that, and stays as it is", (_UNDO, "dim"))
    else:
        question = render.clip(done.correction.question or "", out.width - len(_UNDO) - 15)
        out.say(f'Now answers "{question}"', (_UNDO, "dim"))
        if done.effect == "ambiguous":
            out.say(
                f"I can't tell which fact in {short} you mean, so this is for that question alone. "
                "To change the note, say it as a whole sentence."
            )
        elif target:
            out.say((f"{short} stays as it is, for other questions.", "dim"))
