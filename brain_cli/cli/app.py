"""The Typer app: which commands there are, and how help lists them."""

from __future__ import annotations

import importlib
import operator
from collections.abc import Sequence
from functools import cache, partial
from itertools import compress, pairwise
from typing import Annotated, Any, NamedTuple, get_args

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from brain_cli import __version__
from brain_cli.cli.options import option, with_shared_options
from brain_cli.errors import UsageError

GROUPS = {
    "Main commands": ("add", "ask", "correct", "sleep", "show", "export"),
    "Find and mend": ("search", "feedback", "done", "review", "edit", "undo", "forget"),
    "Set up": ("config", "doctor", "encrypt", "decrypt", "mcp", "daemon"),
}
NAMES = tuple(name for names in GROUPS.values() for name in names)
_HELP = """A second brain for the terminal.

\b
brain add "The Apollo frontend is React"
git log -1 --format=%B | brain add --tag apollo
brain add ~/notes
brain ask "what is the Apollo frontend?"
brain correct "We moved Apollo to Svelte in June"
brain sleep
"""


def _refuse_words(args: list[str], commands: list[str]) -> None:
    """Typer suggests a command for a slip. This is for text, and for the lists of `show`."""
    import shlex
    from difflib import get_close_matches

    from brain_cli.cli.commands.show import LISTS

    if args[0] in LISTS or args[0] in ("todo", "tag", "list", "ls"):
        meant = next(iter(get_close_matches(args[0], LISTS, 1)), "recent")
        raise UsageError(f"There is no command {args[0]}. Did you mean `brain show {meant}`?")
    if " " in args[0] or not get_close_matches(args[0], commands, 1, 0.7):
        words = shlex.quote(" ".join(args)[:60])
        raise UsageError(
            f"That is not a command; `brain -h` lists them.\n"
            f"  To remember it:  brain add {words}\n  To ask it:       brain ask {words}"
        )


class _Coercion(NamedTuple):
    """Leaves text as it is. Typer would import pydantic to do that, which takes 0.1 s."""

    is_text: bool

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is not None and not self.is_text:
            return type(param).get_runtime_param(param).coerce(value, param=param, ctx=ctx)
        return list(value or ()) if param.multiple or param.nargs == -1 else value


def _coerce_plainly(command: Any, ctx: Any) -> None:
    for param in command.get_params(ctx):
        kind = command.callback.__annotations__.get(param.name)
        is_text = get_args(kind)[:1] in [(str,), (str | None,), (list[str] | None,)]
        param.get_runtime_param = partial(_Coercion, is_text)


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _coerce_plainly(self, ctx)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.commands)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args and args[0] not in self.commands and not ctx.resilient_parsing:
            _refuse_words(args, list(self.commands))
        return super().resolve_command(ctx, args)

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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A list item such as "- [ ] ring Al" is text, since no option has a space in its name."""
        _coerce_plainly(self, ctx)
        if "--" not in args and any(arg.startswith("- ") for arg in args):
            valued = {n for p in self.params if not getattr(p, "is_flag", True) for n in p.opts}
            is_word = [
                before not in valued and (arg.startswith("- ") or arg == "-" or arg[:1] != "-")
                for before, arg in pairwise(["", *args])
            ]
            args = [*compress(args, map(operator.not_, is_word)), "--", *compress(args, is_word)]
        return super().parse_args(ctx, args)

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


def build(arguments: Sequence[str] = ()) -> Any:
    """With every command, or only with the one that the arguments start with, which is quicker."""
    return _build(arguments[0] if arguments and arguments[0] in NAMES else None)


@cache
def _build(only: str | None) -> Any:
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
    for name in [only] if only else NAMES:
        module = importlib.import_module(f"brain_cli.cli.commands.{name}")
        app.command(name, cls=_Command)(with_shared_options(getattr(module, name)))
    return typer.main.get_command(app)
