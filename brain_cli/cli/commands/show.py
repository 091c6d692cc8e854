from __future__ import annotations

from typing import Annotated

import typer

from brain_cli.cli import completion
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument, option
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import Filters

LISTS = (
    "today",
    "todos",
    "journal",
    "tags",
    "recent",
    "questions",
    "profile",
    "insights",
    "conflicts",
    "sources",
    "log",
)
_SHOWN_WHOLE = ("todos", "journal", "tags")
_USUAL_LENGTH = 20


def _complete(context: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    return [(name, "a list") for name in LISTS] + completion.notes(context, incomplete)


def show(
    cli: Invocation,
    filters: Filters,
    words: Annotated[
        list[str] | None,
        argument("[ID | LIST | NAME]", f"A list is {', '.join(LISTS)}.", autocompletion=_complete),
    ] = None,
    limit: Annotated[
        int | None,
        option("-n", help="How many of a list; 20 by default.", metavar="N"),
    ] = None,
) -> None:
    """Show an overview, a list, a memory, or all about a name.

    \b
    brain show
    brain show today
    brain show 7k2m9x
    brain show priya
    brain show journal --since "last month"
    brain show recent --tag apollo
    """
    from brain_cli.cli.views import lists, overview, today

    if limit is not None and not 0 < limit < 2**31:
        raise UsageError("-n must be 1 or more.")
    if not (what := " ".join(words or ())):
        overview.show(cli, filters)
    elif what == "today":
        today.show(cli, filters, limit)
    elif what in LISTS:
        cli.out.start_page()
        getattr(lists, what)(
            cli, filters, limit or (None if what in _SHOWN_WHOLE else _USUAL_LENGTH)
        )
    else:
        _show_one(cli, what, filters, limit or _USUAL_LENGTH)


def _show_one(cli: Invocation, what: str, filters: Filters, limit: int) -> None:
    from difflib import get_close_matches

    from brain_cli.cli.picking import note_called
    from brain_cli.cli.views import memory, subject

    try:
        details = note_called(cli, what)
    except NotFoundError:
        if found := cli.brain().views.about(what, filters, limit):
            cli.out.start_page()
            subject.show(cli, what, found)
            return
        if meant := get_close_matches(what, LISTS, 1, 0.8):
            raise NotFoundError(
                f"No memory has the id {what}. Did you mean `brain show {meant[0]}`?"
            ) from None
        raise
    cli.out.start_page()
    is_by_name = not details.memory.id.startswith(what.lower())
    name = details.memory.text if details.memory.kind == "entity" else what * is_by_name
    said = cli.brain().views.about(name, filters, limit) if name else []
    memory.show(cli, details, [one for one in said if one.source.id != details.memory.id])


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
