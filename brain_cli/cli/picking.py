"""Lets the user pick, on a terminal, among notes that share a name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.errors import AmbiguousNameError, UsageError

if TYPE_CHECKING:
    from brain_cli.results import Details


def note_called(cli: Invocation, name: str) -> Details:
    try:
        return cli.brain().show(name)
    except AmbiguousNameError as several:
        if not cli.is_interactive:
            raise
        cli.session.need_own_process()
        ids = several.ids
    for number, note in enumerate(cli.brain().views.memories(ids).values(), 1):
        about = note.ref or render.clip(note.reading, cli.out.width - 36)
        cli.out.say(
            f"{number:2}  ",
            (cli.short(note.id), "cyan"),
            f"  {about}",
            (f"  {render.day(cli, note.at)}", "dim"),
        )
    reply = cli.read_line(f"Which one? [1-{len(ids)}] ")
    if not (reply.isdecimal() and 1 <= int(reply) <= len(ids)):
        raise UsageError("None was picked.")
    return cli.brain().show(ids[int(reply) - 1])
