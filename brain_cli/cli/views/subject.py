"""`show NAME`, for a person or a project that recurs."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.results import Said


def show(cli: Invocation, name: str, found: Sequence[Said]) -> None:
    cli.out.document({"name": name, "statements": [said.document() for said in found]})
    cli.out.say((name, "bold"))
    statements(cli, found)


def statements(cli: Invocation, found: Sequence[Said]) -> None:
    for text, source in found:
        day = f"  {render.day(cli, source.at):12}"
        render.labelled(cli, cli.short(source.id) + day, render.clip(text, 300), width=21)
