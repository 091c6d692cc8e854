from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, cast

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Batch, Episode, argument, id_option
from brain_cli.errors import UsageError
from brain_cli.model import Verdict

if TYPE_CHECKING:
    from brain_cli.core.feedback import Judged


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
    from brain_cli.core.feedback import give

    if not verdict and not batch:
        raise UsageError("Give a verdict: `brain feedback good` or `brain feedback bad`.")
    if batch:
        cli.use_batches()
    ctx = cli.open()

    def judge_line(line: batches.Line) -> dict[str, Any]:
        given, named = cast(Verdict, line.text("verdict")), line.text("episode")
        return _document(give(ctx, given, named, line.texts("useful"), line.texts("misleading")))

    if batch:
        batches.run(cli, verdict, judge_line)
        return
    judged = give(ctx, cast(Verdict, verdict), episode, useful or (), misleading or ())
    cli.out.document(_document(judged))
    question = render.clip(judged.episode.question, cli.out.width - 32)
    cli.out.say(f'Marked {verdict}: the answer to "{question}"')


def _document(judged: Judged) -> dict[str, Any]:
    return {"operation": judged.operation, "changed": judged.changed}
