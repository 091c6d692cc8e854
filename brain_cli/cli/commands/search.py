from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import AsOf, Batch, Why, argument, moment, option
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import Filters

if TYPE_CHECKING:
    from brain_cli.results import Hit


def search(
    cli: Invocation,
    filters: Filters,
    words: Annotated[list[str] | None, argument("QUERY...", "What to look for.")] = None,
    limit: Annotated[int, option("-n", help="How many hits; 10 by default.", metavar="N")] = 10,
    why: Why = False,
    as_of: AsOf = None,
    history: Annotated[
        bool, option("--history", help="Include replaced and archived notes.")
    ] = False,
    batch: Batch = False,
) -> None:
    """List the memories that match, best first.

    It calls no language model and records nothing.

    \b
    brain search sourdough starter
    brain search --tag apollo --since 2026-06 deploy
    """
    if not words and not batch:
        raise UsageError("Say what to look for, as in `brain search sourdough`.")
    if batch:
        cli.use_batches()
    then, brain = moment("--as-of", as_of, end_of_period=True), cli.brain()
    cli.keeps_warm = True

    def find(query: str) -> tuple[list[Hit], dict[str, Any]]:
        hits = brain.search(query, limit=limit, filters=filters, as_of=then, history=history)
        return hits, {"query": query, "hits": [hit.document(why=why) for hit in hits]}

    if batch:
        batches.run(cli, words, lambda line: find(line.text("query"))[1])
        return
    hits, document = find(" ".join(words or ()))
    cli.status = 0 if hits else NotFoundError.exit_status
    cli.out.document(document)
    for hit in hits if cli.out.shows_results else ():
        cli.out.say(*render.citation(cli, hit, cli.out.width))
        cli.out.say(render.clip(hit.snippet(), 2 * (cli.out.width - 8)), indent=2)
        if why:
            render.reasons(cli, hit, 4)
    if not hits:
        cli.out.hint(render.why_empty(cli, filters.scopes) or "Nothing matches.")
