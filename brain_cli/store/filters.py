"""Filters as an SQL condition on `nodes AS n`."""

from __future__ import annotations

from typing import Any, NamedTuple

from brain_cli.model import Filters
from brain_cli.store.connection import EACH, each


class Condition(NamedTuple):
    sql: str
    parameters: list[Any]


def any_case(text: str) -> str:
    """A GLOB pattern for the text. SQLite's LIKE and lower() know only ASCII's cases."""
    forms = ({c, *(form for form in (c.lower(), c.upper()) if len(form) == 1)} for c in text)
    return "".join(
        f"[{''.join(sorted(one))}]" if len(one) > 1 or one & set("*?[") else one.pop()
        for one in forms
    )


def condition(filters: Filters, *more: Condition) -> Condition:
    parts = list(more)
    for column, values in (
        ("kind", filters.kinds),
        ("scope", filters.scopes),
        ("source", filters.sources),
    ):
        if values:
            parts.append(Condition(f"n.{column} IN {EACH}", [each(values)]))
    for tag in filters.tags:
        # A tag covers those nested under it: `project` finds `project/apollo`.
        has = "EXISTS (SELECT 1 FROM json_each(n.tags) t WHERE t.value || '/' GLOB ?)"
        parts.append(Condition(f"n.tags != '[]' AND {has}", [f"{any_case(tag)}/*"]))
    if filters.since:
        parts.append(Condition("n.at >= ?", [filters.since.timestamp()]))
    if filters.until:
        parts.append(Condition("n.at <= ?", [filters.until.timestamp()]))
    return Condition(
        " AND ".join(part.sql for part in parts) or "1",
        [value for part in parts for value in part.parameters],
    )


class Reach(NamedTuple):
    """What a search may see."""

    filters: Filters
    as_of: float | None = None
    archived: bool = False
    among: tuple[str, ...] | None = None
    """If given, the only memories that it may see."""

    def condition(self) -> Condition:
        more = []
        if not self.filters.kinds:
            inferred = "n.origin = 'derived' AND n.kind != 'insight'"
            more.append(Condition(f"NOT ({inferred})", []))
        if not self.archived:
            more.append(Condition("n.status != 'archived'", []))
        if self.as_of is not None:
            more.append(Condition("n.first_at <= ?", [self.as_of]))
        if self.among is not None:
            more.append(Condition(f"n.id IN {EACH}", [each(self.among)]))
        return condition(self.filters, *more)

    @property
    def counts_for(self) -> str:
        """The column of `passages` that names the node a match counts for."""
        return "node" if "fact" in self.filters.kinds else "owner"

    def join(self) -> str:
        return f"CROSS JOIN nodes n ON n.id = p.{self.counts_for}"
