from __future__ import annotations

from typing import Annotated, Any, cast

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Batch, Episode, argument, id_option
from brain_cli.errors import UsageError
from brain_cli.model import Verdict


def feedback(
    cli: Invocation,
    verdict: Annotated[
        str | None, argument("good|bad", "The verdict.", autocompletion=lambda: ["good", "bad"])
    ] = None,
    episode: Episode = None,
    useful: Annotated[list[str] | None, id_option("--useful", "This memory answers it.")] = None,
    misleading: Annotated[list[str] | None, id_option("--misleading", "This one does not.")] = None,
    batch: Batch = False,
) -> None:
    """Judge the last answer good or bad.

    After `bad`, the same question tries its next best answer.

    \b
    make test && brain feedback good
    brain feedback bad --useful q4d8we
    """
    if not verdict and not batch:
        raise UsageError("Give a verdict: `brain feedback good` or `brain feedback bad`.")
    if batch:
        cli.use_batches()
    brain = cli.brain()

    def judge_line(line: batches.Line) -> dict[str, Any]:
        given, named = cast(Verdict, line.text("verdict")), line.text("episode")
        helped, misled = line.texts("useful"), line.texts("misleading")
        return brain.feedback(named, given, useful=helped, misleading=misled)._asdict()

    if batch:
        batches.run(cli, verdict, judge_line)
        return
    done = brain.feedback(
        episode, cast(Verdict, verdict), useful=useful or (), misleading=misleading or ()
    )
    cli.out.document(done._asdict())
    question = render.gist(brain.show(done.changed[0]).memory, cli.out.width - 32)
    cli.out.say(f'Marked {verdict}: the answer to "{question}"')
