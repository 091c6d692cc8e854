from __future__ import annotations

from pathlib import Path
from typing import Annotated, cast, get_args

from brain_cli.cli import completion, render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import (
    Scopes,
    Since,
    Sources,
    Until,
    argument,
    choice_option,
    filters_of,
    id_option,
    moment,
    option,
    tag_option,
    tags_of,
)
from brain_cli.cli.picking import note_called
from brain_cli.errors import InputError, UsageError
from brain_cli.model import AddOptions, Filters, Memory, Status, untagged
from brain_cli.results import Changed


def edit(
    cli: Invocation,
    words: Annotated[
        list[str] | None,
        argument(
            "[ID | NAME]", "The note, by id, title or file name.", autocompletion=completion.notes
        ),
    ] = None,
    tag: Annotated[list[str] | None, tag_option('Set its tags; --tag "" clears them.')] = None,
    untag: Annotated[list[str] | None, tag_option("Remove this tag.", "--untag")] = None,
    title: Annotated[str | None, option("--title", help="Set its title.", metavar="TEXT")] = None,
    at: Annotated[str | None, option("--at", help="Set when it was said.", metavar="DATE")] = None,
    status: Annotated[str | None, choice_option("--status", get_args(Status), "Make it")] = None,
    replaces: Annotated[str | None, id_option("--replaces", "The note that it supersedes.")] = None,
    where_tag: Annotated[
        list[str] | None, tag_option("Every note with this tag.", "--where-tag")
    ] = None,
    source: Sources = None,
    since: Since = None,
    until: Until = None,
    scope: Scopes = None,
) -> None:
    """Fix a note, keeping its id and its history; or retag many.

    With no option it opens $EDITOR, on the file itself if the note is synced. With filters in
    place of a note, --tag adds to each note's tags and --untag takes from them.

    \b
    brain edit 7k2m9x
    brain edit "Kiln log" --untag draft
    brain edit --where-tag js --tag javascript --untag js
    """
    filters = filters_of(
        {
            "tag": where_tag,
            "kind": None,
            "source": source,
            "since": since,
            "until": until,
            "scope": scope,
        }
    )
    is_about_one = any(given is not None for given in (title, at, status, replaces))
    if bool(words) == (filters != Filters()):
        raise UsageError("Name one note, or give filters such as --where-tag; not both.")
    if not words:
        if is_about_one or not (tags_of(tag) or tags_of(untag)):
            raise UsageError("With filters, give --tag or --untag, and nothing else.")
        done = cli.brain().retag(filters, add=tags_of(tag), remove=tags_of(untag))
        cli.out.document(done._asdict())
        cli.out.say(f"Changed {render.count(len(done.changed), 'note')}")
        return
    if in_editor := not (tag or untag or is_about_one):
        cli.session.need_own_process()
    brain, note = cli.brain(), note_called(cli, " ".join(words)).memory
    if not in_editor:
        tags = untagged(tags_of(tag) if tag else note.tags, tags_of(untag))
        done = brain.edit(
            note.id, title=title, tags=tags if tag or untag else None, at=moment("--at", at),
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
