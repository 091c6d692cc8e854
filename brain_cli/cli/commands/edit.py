from __future__ import annotations

from pathlib import Path
from typing import Annotated, cast, get_args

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
from brain_cli.model import AddOptions, Memory, Status
from brain_cli.results import Changed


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
    if in_editor := not tag and all(given is None for given in (title, at, status, replaces)):
        cli.session.need_own_process()
    brain = cli.brain()
    note = brain.show(id_).memory
    if not in_editor:
        done = brain.edit(
            note.id, title=title, tags=tags_of(tag) if tag else None, at=moment("--at", at),
            status=cast("Status | None", status), replaces=replaces,
        )  # fmt: skip
    elif path := brain.upkeep.file_to_edit(note):
        done = _edit_file(cli, note, path)
    else:
        done = _edit_draft(cli, note)
    cli.out.document(done._asdict())
    cli.out.say("Changed " if done.changed else "No change to ", (cli.short(note.id), "cyan"))


def _edit_draft(cli: Invocation, note: Memory) -> Changed:
    from brain_cli.cli.editor import drafting

    with drafting(cli, note.text) as written:
        if not written.strip():
            cli.out.warn("An empty draft changes nothing. `brain forget` erases a note.")
        if written.strip() in ("", note.text.strip()):
            return cli.brain().edit(note.id)
        if cli.brain().show(note.id).memory.text != note.text:
            cli.out.warn(
                "The note was changed by another command while you edited it. Yours now stands, "
                f"and the other version is in `brain show {cli.short(note.id)}`."
            )
        return cli.brain().edit(note.id, text=written)


def _edit_file(cli: Invocation, note: Memory, path: Path) -> Changed:
    from brain_cli.cli.editor import open_file

    open_file(cli, path)
    report = cli.brain().take([path], AddOptions(scope=note.scope, source=note.source))
    for skip in report.failures():
        raise InputError(f"{skip.source}: {skip.reason}. The note is as it was.")
    return Changed(report.operation, report.changed_ids())
