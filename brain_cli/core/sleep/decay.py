"""Lets what edges have learned fade with time. New feedback on an edge restarts its clock."""

from __future__ import annotations

from collections.abc import Iterator

from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.model import DAY, Edge, Filters
from brain_cli.store.filters import Reach

HALF_LIFE_DAYS = 90
_NEGLIGIBLE = 0.005


def plan(run: SleepRun) -> Iterator[Work]:
    store, now = run.store, run.now
    due = [(edge, at) for edge, at in store.edges.learned() if now - at >= DAY / 2]
    if run.scopes:
        inside = store.nodes.many((e.src for e, _ in due), Reach(Filters(scopes=run.scopes)))
        due = [(edge, at) for edge, at in due if edge.src in inside]

    def fade(entry: tuple[Edge, float]) -> None:
        edge, at = entry
        learned = edge.learned * 0.5 ** ((now - at) / DAY / HALF_LIFE_DAYS)
        store.edges.learn(edge, learned if abs(learned) >= _NEGLIGIBLE else 0.0, now)

    yield run.for_each(due, fade)
