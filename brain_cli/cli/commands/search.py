from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated, Any

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import AsOf, Batch, Why, argument, moment, option
from brain_cli.cli.output import Part
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import Filters

if TYPE_CHECKING:
    from brain_cli.results import Hit

_MATCH = "bold yellow"


def search(
    cli: Invocation,
    filters: Filters,
    words: Annotated[list[str] | None, argument("QUERY...", "What to look for.")] = None,
    exact: Annotated[
        bool, option("--exact", help="These very characters, in any case; newest first.")
    ] = False,
    limit: Annotated[
        int | None,
        option("-n", help="How many hits; 10 by default, or all exact ones.", metavar="N"),
    ] = None,
    why: Why = False,
    as_of: AsOf = None,
    history: Annotated[
        bool, option("--history", help="Include replaced and archived notes.")
    ] = False,
    batch: Batch = False,
) -> None:
    """List the memories that match, best first.

    A "quoted phrase" must appear, and a #tag filters; quote both from the shell. It calls no
    language model and records nothing.

    \b
    brain search sourdough starter
    brain search '"seed trays" #garden'
    brain search --exact ECONNRESET
    brain search --tag apollo --since 2026-06 deploy
    """
    if not words and not batch:
        raise UsageError("Say what to look for, as in `brain search sourdough`.")
    if batch:
        cli.use_batches()
    then, brain = moment("--as-of", as_of, end_of_period=True), cli.brain()
    cli.keeps_warm = True

    def find(query: str) -> tuple[list[Hit], dict[str, Any]]:
        hits = brain.search(
            query, limit=limit, filters=filters, as_of=then, history=history, exact=exact
        )
        return hits, {"query": query, "hits": [hit.document(why=why) for hit in hits]}

    if batch:
        batches.run(cli, words, lambda line: find(line.text("query"))[1])
        return
    hits, document = find(query := " ".join(words or ()))
    cli.status = 0 if hits else NotFoundError.exit_status
    cli.out.document(document)
    cli.out.start_page()
    for hit in hits if cli.out.shows_results else ():
        _show(cli, hit, query if exact else None)
        if why:
            render.reasons(cli, hit, 4)
    if not hits:
        meant = brain.views.suggestion(query, filters.scopes or (cli.settings.scope,))
        instead = f" Did you mean “{meant}”?" if meant else ""
        if (
            exact
            and not history
            and brain.search(query, limit=1, filters=filters, as_of=then, history=True, exact=True)
        ):
            instead = " Words that were replaced or archived do: add --history."
        cli.out.hint(render.why_empty(cli, filters.scopes) or f"Nothing matches.{instead}")


def _show(cli: Invocation, hit: Hit, characters: str | None) -> None:
    out, snippet = cli.out, hit.snippet()
    if hit.path:
        line = hit.line + hit.text.count("\n", 0, max(hit.text.find(snippet), 0))
        inside = hit.path.is_relative_to(cli.session.cwd)
        path = hit.path.relative_to(cli.session.cwd) if inside else hit.path
        out.say(
            *render.citation(cli, hit, 0), (" · ", "dim"), (f"{path}:{line}", "magenta"), wrap=False
        )
    else:
        out.say(*render.citation(cli, hit, out.width))
    out.say(*_highlighted(render.clip(snippet, 2 * (out.width - 8)), hit, characters), indent=2)


def _highlighted(text: str, hit: Hit, characters: str | None) -> list[Part]:
    from brain_cli.language import terms

    if characters:
        parts = re.split(f"({re.escape(' '.join(characters.split()))})", text, flags=re.IGNORECASE)
        return [(part, _MATCH) if number % 2 else part for number, part in enumerate(parts)]
    unspaced = "".join(
        f"{re.escape(term)}|" for term in hit.terms if re.match(f"[{terms.UNSPACED}]", term)
    )
    words = re.split(rf"({unspaced}[^\W_{terms.UNSPACED}]+)", text)
    return [
        (word, _MATCH) if hit.terms.intersection(terms.index_terms(word)) else word
        for word in words
    ]
