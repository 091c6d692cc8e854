from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, cast

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument, choice_option
from brain_cli.errors import UsageError
from brain_cli.model import Filters

if TYPE_CHECKING:
    from brain_cli.core.export import Format

_FORMATS = ("jsonl", "markdown", "graphml", "html", "sqlite")


def export(
    cli: Invocation,
    filters: Filters,
    file: Annotated[
        str | None, argument("[FILE]", "Where to write; a folder for markdown.")
    ] = None,
    format_: Annotated[
        str | None, choice_option("--format", _FORMATS, "Instead of by the ending")
    ] = None,
) -> None:
    """Write memories out, or draw the graph as a web page.

    With no file, JSON Lines on standard output.

    \b
    brain export graph.html
    brain export backup.sqlite
    brain export --format markdown ~/vault
    """
    from brain_cli.core import export as exporting

    ctx, out = cli.open(), cli.out
    path = cli.session.cwd / file if file and file != "-" else None
    chosen = cast("Format", format_ or (exporting.format_for(path) if path else "jsonl"))
    if ctx.store.encrypted and chosen != "sqlite":
        out.tell(("warning: ", "yellow"), "The store is encrypted, but this export is not.")
    if path:
        out.progress("Exporting", 0, None)
        written = exporting.to_file(ctx, path, chosen, filters)
        out.document({"path": str(path), "format": chosen, "memories": written})
        out.say(f"Wrote {render.count(written, 'memory')} to {file}")
    elif chosen == "jsonl":
        for line in exporting.lines(ctx, filters):
            out.raw(line, flush=False)
    else:
        raise UsageError(
            f"Name a {'folder' if chosen == 'markdown' else 'file'} to write the {chosen} to."
        )
