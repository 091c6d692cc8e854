from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

from brain_cli.cli import completion
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import (
    argument,
    choice_option,
    id_option,
    moment,
    option,
    tag_option,
    tags_of,
)
from brain_cli.errors import InputError
from brain_cli.model import Memory, Status

if TYPE_CHECKING:
    from brain_cli.core.edit import Changed


def edit(
    cli: Invocation,
    id_: Annotated[str, argument("ID", "The note.", autocompletion=completion.ids)],
    tag: Annotated[list[str] | None, tag_option('Set its tags; --tag "" clears them.')] = None,
    title: Annotated[str | None, option("--title", help="Set its title.", metavar="TEXT")] = None,
    at: Annotated[str | None, option("--at", help="Set when it was said.", metavar="DATE")] = None,
    status: Annotated[str | None, choice_option("--status", get_args(Status), "Make it")] = None,
    replaces: Annotated[str | None, id_option("--replaces", "The note that it supersedes.")] = None,
) -> None:
    """Fix a note, keeping its id and its history.

    With no option it opens $EDITOR, on the file itself if the note is synced.

    \b
    brain edit 7k2m9x
    brain edit 7k2m9x --tag apollo --status current
    """
    from brain_cli.core import edit as editing

    tags = tags_of(tag) if tag else None
    changes = editing.Changes(
        None, title, tags, moment("--at", at), cast("Status | None", status), replaces
    )
    if in_editor := changes == editing.Changes():
        cli.session.need_own_process()
    ctx = cli.open()
    note = editing.editable(ctx, id_)
    if not in_editor:
        done = editing.edit(ctx, note, changes)
    elif path := editing.file_of(ctx, note):
        done = _edit_file(cli, note, path)
    else:
        from brain_cli.cli.editor import drafting

        with drafting(cli, note.text) as written:
            if not written.strip():
                cli.out.warn("An empty draft changes nothing. `brain forget` erases a note.")
            same = written.strip() in ("", note.text.strip())
            done = editing.edit(ctx, note, replace(changes, text=None if same else written))
    cli.out.document(done._asdict())
    cli.out.say("Changed " if done.changed else "No change to ", (cli.short(note.id), "cyan"))


def _edit_file(cli: Invocation, note: Memory, path: Path) -> Changed:
    from brain_cli.cli.editor import open_file
    from brain_cli.core.capture.add import add_paths
    from brain_cli.core.capture.indexing import index_or_warn
    from brain_cli.core.capture.intake import AddOptions
    from brain_cli.core.edit import Changed

    open_file(cli, path)
    report = add_paths(cli.open(), [path], AddOptions(scope=note.scope, source=note.source))
    for skip in report.failures():
        raise InputError(f"{skip.source}: {skip.reason}. The note is as it was.")
    index_or_warn(cli.open(), report.changed_ids())
    return Changed(report.operation, report.changed_ids())
