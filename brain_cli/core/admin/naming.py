"""Finds the memory that an id, a title, an alias or a file's name stands for."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from brain_cli.core.recall.explain import label
from brain_cli.errors import AmbiguousNameError, NotFoundError
from brain_cli.model import SHORTEST_PREFIX, Filters, Memory
from brain_cli.store.store import Store

_LONGEST_NAME = 500
_MOST_LISTED = 20


def find(store: Store, typed: str, scopes: Sequence[str]) -> Memory:
    """An id comes first. An archived note gives way to its namesakes."""
    typed = typed.strip()[:_LONGEST_NAME]
    if len(typed) >= SHORTEST_PREFIX and store.nodes.matching(typed.lower(), 1):
        return store.nodes.find(typed, scopes)
    spellings = dict.fromkeys(unicodedata.normalize(form, typed) for form in ("NFC", "NFD"))
    found = list(
        {
            m.id: m for s in spellings for m in store.nodes.named(s, Filters(scopes=tuple(scopes)))
        }.values()
    )
    found = [memory for memory in found if memory.status != "archived"] or found
    if not found:
        raise NotFoundError(
            f"No memory has the id {typed}, or that name. `brain search` shows ids."
        )
    if len(found) > 1:
        lines = (
            f"\n  {store.nodes.short_id(m.id)}  {label(m, 40)}  {m.ref or f'{m.at:%Y-%m-%d}'}"
            for m in found[:_MOST_LISTED]
        )
        message = f"{len(found)} notes are called {typed}. Give the id of one:{''.join(lines)}"
        raise AmbiguousNameError(message, [memory.id for memory in found[:_MOST_LISTED]])
    return found[0]
