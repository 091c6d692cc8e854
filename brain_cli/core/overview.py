"""What `show` shows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from brain_cli.core import schedule
from brain_cli.core.context import Context
from brain_cli.core.edit import UNDOABLE
from brain_cli.model import Edge, EdgeType, Episode, Filters, Memory, Operation, Version
from brain_cli.store.filters import Reach
from brain_cli.store.pending import Task

_TREND_LENGTH = 30


@dataclass(frozen=True, slots=True)
class Overview:
    memories: dict[str, int]
    edges: dict[str, int]
    pending: int
    pending_reasons: dict[str, int]
    last_sleep: float | None
    trend: list[float]
    """The self-check's score after each sleep that had one, oldest first."""
    scheduled: str | None
    trouble: str | None


class Link(NamedTuple):
    edge: Edge
    direction: str
    other: Memory

    @property
    def weight(self) -> float:
        return round(self.edge.weight * math.exp(self.edge.learned), 4)


class Details(NamedTuple):
    memory: Memory
    links: list[Link]
    history: list[Version]
    episode: Episode | None


class Conflict(NamedTuple):
    older: Memory
    newer: Memory
    reason: str | None


class LogEntry(NamedTuple):
    operation: Operation
    memories: int
    first: Memory | None


def overview(ctx: Context, filters: Filters) -> Overview:
    store = ctx.store
    tasks: list[Task] = ["index", "understand"] if ctx.llm else ["index"]
    pending, reasons = store.pending.count(tasks), store.pending.reasons(tasks)
    spaces = store.vectors.spaces()
    if spaces and spaces[0].model != (wanted := ctx.settings.embedding_model):
        done = sum(space.size for space in spaces if space.model == wanted)
        reasons[f"passages to embed with {wanted}"] = left = max(spaces[0].size - done, 0)
        pending += left
    sleeps = [op for op in store.journal.recent(365, ["sleep"]) if op.report and not op.undone_by]
    checks = ((op.report or {})["check"] for op in reversed(sleeps))
    return Overview(
        store.nodes.count_by_kind(filters),
        store.edges.count_by_type(filters.scopes),
        pending,
        reasons,
        sleeps[0].at if sleeps else None,
        [c["after" if c["kept"] else "before"] for c in checks if c["questions"]][-_TREND_LENGTH:],
        schedule.scheduled_for(ctx),
        schedule.trouble(ctx),
    )


def links_of(ctx: Context, id_: str, most: int = -1) -> list[Link]:
    edges = ctx.store.edges.around(id_, get_args(EdgeType), most)
    others = ctx.store.nodes.many(edge.dst if edge.src == id_ else edge.src for edge in edges)
    links = (
        Link(edge, "out" if edge.src == id_ else "in", others[other])
        for edge in edges
        if (other := edge.dst if edge.src == id_ else edge.src) in others
    )
    return sorted(links, key=lambda link: (link.direction != "out", link.edge.type, -link.weight))


def details(ctx: Context, prefix: str) -> Details:
    memory, store = ctx.find(prefix), ctx.store
    history = store.nodes.versions([memory.id])
    return Details(memory, links_of(ctx, memory.id), history, store.episodes.get(memory.id))


def conflicts(ctx: Context, scopes: Sequence[str]) -> list[Conflict]:
    edges = list(ctx.store.edges.of_types(["contradicts"]))
    ends = (end for edge in edges for end in (edge.src, edge.dst))
    memories = ctx.store.nodes.many(ends, Reach(Filters(scopes=tuple(scopes))))
    standing = {id_: memory for id_, memory in memories.items() if memory.status == "current"}
    found = (
        Conflict(standing[edge.dst], standing[edge.src], edge.reason)
        for edge in edges
        if edge.src in standing and edge.dst in standing
    )
    return sorted(found, key=lambda conflict: conflict.newer.at, reverse=True)


def log(ctx: Context, limit: int) -> list[LogEntry]:
    journal = ctx.store.journal
    return [
        LogEntry(operation, count, ctx.store.nodes.get(first or ""))
        for operation in journal.recent(limit, [*UNDOABLE, "undo", "link"])
        for count, first in [journal.subjects(operation.id)]
    ]


def learned_factors(ctx: Context) -> list[float]:
    """What feedback has multiplied each edge's weight by, for those it has touched."""
    return sorted(math.exp(edge.learned) for edge, _ in ctx.store.edges.learned())
