"""Completes ids and tags from the store. It never loads a model and never prompts."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import typer

from brain_cli import config
from brain_cli.errors import BrainError
from brain_cli.model import SAID_KINDS, Filters

if TYPE_CHECKING:
    from brain_cli.store.store import Store

_MOST_IDS = 20
# Shells evaluate what they are offered, so only plain words may be.
_UNSAFE = re.compile(r"[^\w ./-]+")
_T = TypeVar("_T")


def _from_store(context: typer.Context, read: Callable[[Store], list[_T]]) -> list[_T]:
    from brain_cli.store.store import Store

    session = context.obj.session
    try:
        path = config.load(session.env, session.cwd, db=context.params.get("db")).settings.db
        if not path.exists():
            return []
        store = Store.open(path, lambda: session.env.get("BRAIN_PASSPHRASE"))
        try:
            return read(store)
        finally:
            store.close()
    except BrainError:
        return []


def ids(context: typer.Context, incomplete: str) -> list[tuple[str, str]]:
    def read(store: Store) -> list[tuple[str, str]]:
        nodes = store.nodes
        recent = [] if incomplete else nodes.newest(Filters(kinds=SAID_KINDS), _MOST_IDS)
        return [
            (
                memory.id if len(incomplete) > len(short := nodes.short_id(memory.id)) else short,
                " ".join(_UNSAFE.sub(" ", (memory.title or memory.text)[:50]).split()),
            )
            for memory in recent or nodes.matching(incomplete, _MOST_IDS)
        ]

    return _from_store(context, read)


def tags(context: typer.Context) -> list[str]:
    found = _from_store(context, lambda store: store.nodes.tags())
    return [tag for tag in found if not _UNSAFE.search(tag) and " " not in tag]
