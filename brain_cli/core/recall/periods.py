"""The notes of some days."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, datetime, time

from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store


def narrowed(reach: Reach, first: date, last: date) -> Reach:
    filters = reach.filters
    since = datetime.combine(first, time.min).astimezone()
    until = datetime.combine(last, time.max).astimezone()
    since, until = max(since, filters.since or since), min(until, filters.until or until)
    return reach._replace(filters=replace(filters, since=since, until=until))


def notes(
    store: Store, resolver: Resolver, reach: Reach, first: date, last: date, most: int
) -> list[Found]:
    """Those that stand, newest first."""
    filters = narrowed(reach, first, last).filters
    newest = store.nodes.newest(replace(filters, kinds=filters.kinds or ("note",)), most)
    allowed = store.nodes.many((memory.id for memory in newest), reach)
    resolved = resolver.many(memory for memory in newest if memory.id in allowed)
    return [as_found(own) for own in resolved if own.memory.status == "current"]
