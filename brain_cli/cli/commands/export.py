from __future__ import annotations

from typing import Annotated, cast, get_args

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument, choice_option
from brain_cli.model import ExportFormat, Filters


def export(
    cli: Invocation,
    filters: Filters,
    file: Annotated[
        str | None, argument("[FILE]", "Where to write; a folder for markdown.")
    ] = None,
    format_: Annotated[
        str | None, choice_option("--format", get_args(ExportFormat), "Instead of by the ending")
    ] = None,
) -> None:
    """Write memories out, or draw the graph as a web page.

    With no file, JSON Lines on standard output.

    \b
    brain export graph.html
    brain export backup.sqlite
    brain export --format markdown ~/vault
    """
    brain, out, wanted = cli.brain(), cli.out, cast("ExportFormat | None", format_)
    path = cli.session.cwd / file if file and file != "-" else None
    if path:
        out.progress("Exporting", 0, None)
    chosen, written = brain.export(
        path or (lambda line: out.raw(line, flush=False)), format=wanted, filters=filters
    )
    if brain.upkeep.passphrase and chosen != "sqlite":
        out.tell(("warning: ", "yellow"), "The store is encrypted, but this export is not.")
    if path:
        out.document({"path": str(path), "format": chosen, "memories": written})
        out.say(f"Wrote {render.count(written, 'memory')} to {file}")
