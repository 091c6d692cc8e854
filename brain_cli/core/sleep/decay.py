"""Lets what edges have learned fade with time. New feedback on an edge restarts its clock."""

from __future__ import annotations

from collections.abc import Iterator

from brain_cli.core.sleep.night import Night, Work
from brain_cli.model import DAY, Edge, Filters
from brain_cli.store.filters import Reach

HALF_LIFE_DAYS = 90
_NEGLIGIBLE = 0.005


def plan(night: Night) -> Iterator[Work]:
    store, now = night.ctx.store, night.ctx.clock()
    due = [(edge, at) for edge, at in store.edges.learned() if now - at >= DAY / 2]
    if night.scopes:
        inside = store.nodes.many((e.src for e, _ in due), Reach(Filters(scopes=night.scopes)))
        due = [(edge, at) for edge, at in due if edge.src in inside]

    def fade(entry: tuple[Edge, float]) -> None:
        edge, at = entry
        learned = edge.learned * 0.5 ** ((now - at) / DAY / HALF_LIFE_DAYS)
        store.edges.learn(edge, learned if abs(learned) >= _NEGLIGIBLE else 0.0, now)

    yield night.for_each(due, fade)
