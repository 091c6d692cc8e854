from __future__ import annotations

from typing import Annotated

import typer

from brain_cli.cli import completion
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument, option
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import Filters

LISTS = ("recent", "questions", "profile", "insights", "conflicts", "sources", "log")


def _complete(context: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    return [(name, "a list") for name in LISTS] + completion.ids(context, incomplete)


def show(
    cli: Invocation,
    filters: Filters,
    what: Annotated[
        str | None,
        argument("[ID | LIST]", f"A list is {', '.join(LISTS)}.", autocompletion=_complete),
    ] = None,
    limit: Annotated[
        int, option("-n", help="How many of a list; 20 by default.", metavar="N")
    ] = 20,
) -> None:
    """Show an overview, one memory with its links, or a list.

    \b
    brain show
    brain show 7k2m9x
    brain show recent --tag apollo
    """
    from difflib import get_close_matches

    from brain_cli.cli.views import lists, memory, overview

    if not 0 < limit < 2**31:
        raise UsageError("-n must be 1 or more.")
    if not what:
        overview.show(cli, filters)
    elif what in LISTS:
        getattr(lists, what)(cli, filters, limit)
    elif (meant := get_close_matches(what, LISTS, 1, 0.8)) and not cli.brain().views.matching(
        what, 1
    ):
        raise NotFoundError(f"No memory has the id {what}. Did you mean `brain show {meant[0]}`?")
    else:
        memory.show(cli, what)


def next_steps(cli: Invocation) -> None:
    """What `brain` alone prints. It must not ask for a passphrase, so it opens nothing."""
    if cli.settings.db.exists():
        steps = {
            'brain ask "…"': "answer from your notes",
            'brain add "…"': "remember something",
            "brain show": "see what is stored",
        }
    else:
        cli.out.say("A second brain for the terminal. Nothing is stored yet.")
        steps = {
            'brain add "The spare key is in the shed"': "remember something",
            "brain add ~/notes": "or a whole folder",
            'brain ask "where is the spare key?"': "then ask",
        }
    steps["brain --help"] = "every command"
    for command, purpose in steps.items():
        cli.out.say(f"{command:{max(map(len, steps)) + 3}}", (purpose, "dim"), indent=2)
