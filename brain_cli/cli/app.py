"""The Typer app: which commands there are, and how help lists them."""

from __future__ import annotations

import importlib
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from brain_cli import __version__
from brain_cli.cli.options import option, with_shared_options

GROUPS = {
    "Main commands": ("add", "ask", "correct", "sleep", "show", "export"),
    "Find and mend": ("search", "feedback", "done", "review", "edit", "undo", "forget"),
    "Set up": ("config", "doctor", "encrypt", "decrypt", "mcp", "daemon"),
}
_HELP = """A second brain for the terminal.

\b
brain add "The Apollo frontend is React"
git log -1 --format=%B | brain add --tag apollo
brain add ~/notes
brain ask "what is the Apollo frontend?"
brain correct "We moved Apollo to Svelte in June"
brain sleep
"""


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:8}", self.commands[name].get_short_help_str(66)) for name in names]
                )

    def format_options(self, ctx: Any, formatter: Any) -> None:
        self.format_commands(ctx, formatter)
        formatter.write_paragraph()
        formatter.write_text(
            "`brain COMMAND -h` explains one. `brain --version` prints the version."
        )


class _Command(TyperCommand):
    """Shows each argument as its metavar has it, with no Python type beside it."""

    def _arguments(self) -> list[TyperArgument]:
        return [param for param in self.params if isinstance(param, TyperArgument)]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(argument.metavar) for argument in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(str(a.metavar).strip("[]"), a.help) for a in self._arguments() if a.help]
        options = (p for p in self.get_params(ctx) if not isinstance(p, TyperArgument))
        records = [option.get_help_record(ctx) for option in options]
        for title, rows in (("Arguments", arguments), ("Options", records)):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _root(
    context: typer.Context,
    version: Annotated[bool, option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        context.obj.out.say(f"brain {__version__}")
        raise typer.Exit
    if not context.invoked_subcommand:
        from brain_cli.cli.commands.show import next_steps

        next_steps(context.obj)


@cache
def build() -> Any:
    app = typer.Typer(
        name="brain",
        cls=_Commands,
        help=_HELP,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in (name for names in GROUPS.values() for name in names):
        module = importlib.import_module(f"brain_cli.cli.commands.{name}")
        app.command(name, cls=_Command)(with_shared_options(getattr(module, name)))
    return typer.main.get_command(app)
