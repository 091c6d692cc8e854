"""Filters as an SQL condition on `nodes AS n`."""

from __future__ import annotations

from typing import Any, NamedTuple

from brain_cli.model import Filters
from brain_cli.store.connection import EACH, each


class Condition(NamedTuple):
    sql: str
    parameters: list[Any]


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
        nested = "lower(substr(t.value || '/', 1, length(?))) = lower(?)"
        sql = f"EXISTS (SELECT 1 FROM json_each(n.tags) t WHERE {nested})"
        parts.append(Condition(sql, [f"{tag}/"] * 2))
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

    def condition(self) -> Condition:
        more = []
        if not self.filters.kinds:
            inferred = "n.origin = 'derived' AND n.kind != 'insight'"
            more.append(Condition(f"NOT ({inferred})", []))
        if not self.archived:
            more.append(Condition("n.status != 'archived'", []))
        if self.as_of is not None:
            more.append(Condition("n.first_at <= ?", [self.as_of]))
        return condition(self.filters, *more)

    @property
    def counts_for(self) -> str:
        """The column of `passages` that names the node a match counts for."""
        return "node" if "fact" in self.filters.kinds else "owner"

    def join(self) -> str:
        return f"CROSS JOIN nodes n ON n.id = p.{self.counts_for}"
