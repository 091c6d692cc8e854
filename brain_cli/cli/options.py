"""The options that commands share, declared once."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated, Any, get_args

import typer

from brain_cli.cli import completion
from brain_cli.cli.invocation import Invocation
from brain_cli.errors import InputError, UsageError
from brain_cli.model import Filters, Kind


def option(*names: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False, **more)


def argument(metavar: str, help: str, **more: Any) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False, **more)


def id_option(name: str, help: str) -> Any:
    return option(name, help=help, metavar="ID", autocompletion=completion.ids)


def tag_option(help: str, name: str = "--tag") -> Any:
    return option(name, help=help, metavar="TAG", autocompletion=completion.tags)


def choice_option(name: str, choices: Iterable[str], help: str) -> Any:
    listed = tuple(choices)

    def check(value: Any) -> Any:
        for given in [value] if isinstance(value, str) else value or ():
            if given not in listed:
                raise UsageError(f"{name} takes one of {', '.join(listed)}; not {given!r}.")
        return value

    return option(
        name,
        help=f"{help}: {', '.join(listed)}.",
        metavar=name.lstrip("-").upper(),
        callback=check,
        autocompletion=lambda: list(listed),
    )


Batch = Annotated[bool, option("--batch", help="Read one JSON object a line; write one a line.")]
Why = Annotated[bool, option("--why", help="Show each hit's signals and its path in the graph.")]
AsOf = Annotated[str | None, option("--as-of", help="As things stood on that day.", metavar="DATE")]
Episode = Annotated[str | None, id_option("--episode", "This past answer, instead of your last.")]
Scopes = Annotated[
    list[str] | None,
    option(
        "--scope",
        help="This scope. Repeat for several.",
        metavar="NAME",
        autocompletion=completion.scopes,
    ),
]
Sources = Annotated[
    list[str] | None,
    option("--source", help="Only from here.", metavar="NAME", autocompletion=completion.sources),
]
Since = Annotated[
    str | None,
    option("--since", help="From this day on: 2026-03-01, 7d, friday, last month.", metavar="DATE"),
]
Until = Annotated[str | None, option("--until", help="Up to this day.", metavar="DATE")]

_SHARED = {
    "db": (Annotated[str | None, option("--db", help="The store.", metavar="FILE")], None),
    "as_json": (Annotated[bool, option("--json", help="Print one JSON document.")], False),
    "quiet": (Annotated[bool, option("-q", "--quiet", help="Print nothing on success.")], False),
    "debug": (Annotated[bool, option("--debug", help="Show a traceback on failure.")], False),
}
_FILTERS = {
    "tag": Annotated[list[str] | None, tag_option("Only with this tag. Repeat to need several.")],
    "kind": Annotated[list[str] | None, choice_option("--kind", get_args(Kind), "Only this kind")],
    "source": Sources,
    "since": Since,
    "until": Until,
    "scope": Scopes,
}


def moment(flag: str, text: str | None, *, end_of_period: bool = False) -> datetime | None:
    if text is None:
        return None
    from brain_cli.readers import parse_time

    try:
        return parse_time(text, end_of_period=end_of_period)
    except InputError as error:
        raise UsageError(f"{flag}: {error}") from None


def tags_of(given: Iterable[str] | None) -> tuple[str, ...]:
    tags = (tag.strip().lstrip("#") for listed in given or () for tag in listed.split(","))
    return tuple(dict.fromkeys(filter(None, tags)))


def filters_of(given: dict[str, Any]) -> Filters:
    return Filters(
        tags=tags_of(given["tag"]),
        kinds=tuple(given["kind"] or ()),
        sources=tuple(given["source"] or ()),
        scopes=tuple(given["scope"] or ()),
        since=moment("--since", given["since"]),
        until=moment("--until", given["until"], end_of_period=True),
    )


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """A command first takes the Invocation. A parameter named `filters` stands for six flags."""
    declared = list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    own = [parameter for parameter in declared if parameter.name != "filters"]
    filters = {name: (kind, None) for name, kind in _FILTERS.items()} if own != declared else {}

    @functools.wraps(command)
    def run(context: typer.Context, **given: Any) -> None:
        cli: Invocation = context.obj
        cli.db, cli.debug = given.pop("db"), given.pop("debug")
        cli.out.as_json, cli.out.quiet = given.pop("as_json"), given.pop("quiet")
        if filters:
            given["filters"] = filters_of({name: given.pop(name) for name in filters})
        command(cli, **given)

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        inspect.Parameter("context", keyword, annotation=typer.Context),
        *(parameter.replace(kind=keyword) for parameter in own),
        *(
            inspect.Parameter(name, keyword, annotation=kind, default=default)
            for name, (kind, default) in (filters | _SHARED).items()
        ),
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
