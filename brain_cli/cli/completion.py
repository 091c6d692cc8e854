"""Completes ids and names from the store. It never loads a model and never prompts."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import typer

from brain_cli import config
from brain_cli.errors import BrainError
from brain_cli.model import SAID_KINDS, Filters

if TYPE_CHECKING:
    from brain_cli.brain import Brain

_MOST_IDS = 20
# Shells evaluate what they are offered, so only plain words may be.
_UNSAFE = re.compile(r"[^\w ./-]+")
_T = TypeVar("_T")


def _from_store(context: typer.Context, read: Callable[[Brain], list[_T]]) -> list[_T]:
    from brain_cli.brain import Brain
    from brain_cli.wiring import Surroundings

    session = context.obj.session
    try:
        settings = config.load(session.env, session.cwd, db=context.params.get("db")).settings
        if not settings.db.exists():
            return []
        around = Surroundings(session.env, passphrase=lambda: session.env.get("BRAIN_PASSPHRASE"))
        with Brain.within(replace(settings, model=""), around) as brain:
            return read(brain)
    except BrainError:
        return []


def ids(context: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    def read(brain: Brain) -> list[tuple[str, str]]:
        views = brain.views
        recent = [] if incomplete else views.newest(Filters(kinds=SAID_KINDS), _MOST_IDS)
        return [
            (
                memory.id if len(incomplete) > len(short := views.short_id(memory.id)) else short,
                _plain(memory.title or memory.reading),
            )
            for memory in recent or views.matching(incomplete, _MOST_IDS)
        ]

    return _from_store(context, read)


def _plain(text: str) -> str:
    return " ".join(_UNSAFE.sub(" ", text[:50]).split())


def todos(context: typer.Context) -> list[tuple[str, str]]:
    found = _from_store(context, lambda brain: brain.todos())
    return [(todo.id[:6], _plain(todo.text)) for todo in found]


def operations(context: typer.Context) -> list[tuple[str, str]]:
    log = _from_store(context, lambda brain: brain.views.log(_MOST_IDS))
    return [(entry.operation.id[:6], entry.operation.kind) for entry in log]


def notes(context: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    titles = (
        _from_store(context, lambda brain: brain.views.titles(incomplete, _MOST_IDS))
        if incomplete
        else []
    )
    return ids(context, incomplete) + [
        (title, "a title") for title in titles if not _UNSAFE.search(title)
    ]


def tags(context: typer.Context) -> list[str]:
    return _words(_from_store(context, lambda brain: sorted(brain.views.tags(Filters()))))


def scopes(context: typer.Context) -> list[str]:
    return _words(_from_store(context, lambda brain: brain.views.scopes_in_use()))


def sources(context: typer.Context) -> list[str]:
    return _words(_from_store(context, lambda brain: [s.name for s, _ in brain.views.sources(())]))


def _words(names: list[str]) -> list[str]:
    return [name for name in names if not _UNSAFE.search(name) and " " not in name]
