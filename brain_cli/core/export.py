"""Takes memories out of the store, in each format."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

from brain_cli.core import communities
from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.export.atomic import atomic_file
from brain_cli.model import EdgeType, Filters, Snapshot
from brain_cli.store import opening, transfer

Format = Literal["jsonl", "markdown", "graphml", "html", "sqlite"]
_BY_ENDING: dict[str, Format] = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".graphml": "graphml", ".html": "html", ".htm": "html",
    ".sqlite": "sqlite", ".sqlite3": "sqlite", ".db": "sqlite", "": "markdown",
}  # fmt: skip


def format_for(path: Path) -> Format:
    if path.suffix.lower() not in _BY_ENDING:
        raise UsageError(
            f"{path.name} does not say which format to write. "
            f"Give --format: {', '.join(get_args(Format))}."
        )
    return _BY_ENDING[path.suffix.lower()]


def lines(ctx: Context, filters: Filters) -> Iterator[str]:
    """One consistent view, however long the reader takes."""
    with ctx.store.db.transaction(write=False):
        for document in transfer.dump(ctx.store, _chosen(ctx, filters)):
            yield json.dumps(document, ensure_ascii=False) + "\n"


def to_file(ctx: Context, path: Path, format_: Format, filters: Filters) -> int:
    """Returns how many memories were written."""
    store = ctx.store
    if path.resolve() == store.path.resolve():
        raise UsageError("That is the store itself. Export to another file.")
    if format_ == "sqlite":
        if filters != Filters():
            raise UsageError("A sqlite export is a backup of everything. Filter with jsonl.")
        with atomic_file(path) as draft:
            opening.copy_to(store.db, draft)
    elif format_ == "jsonl":
        with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(lines(ctx, filters))
    else:
        return _write_snapshot(snapshot(ctx, filters), path, format_)
    chosen = _chosen(ctx, filters)
    return sum(store.nodes.count_by_kind(filters).values()) if chosen is None else len(chosen)


def _write_snapshot(graph: Snapshot, path: Path, format_: Format) -> int:
    from brain_cli.export import graphml, markdown, page

    if format_ == "markdown":
        return markdown.write_vault(graph, path)
    (page.write_page if format_ == "html" else graphml.write_graphml)(graph, path)
    return len(graph.memories)


def _chosen(ctx: Context, filters: Filters) -> set[str] | None:
    """None for everything. A stale note never goes out without what replaced it."""
    if filters == Filters():
        return None
    store = ctx.store
    ids = set(store.nodes.ids(filters))
    frontier = set() if filters.kinds or filters.until else ids
    while frontier := {e.src for e in store.edges.entering(frontier, ["replaces"])} - ids:
        ids |= frontier
    return ids


def snapshot(ctx: Context, filters: Filters) -> Snapshot:
    store = ctx.store
    with store.db.transaction(write=False):
        chosen = _chosen(ctx, filters)
        memories = {
            m.id: m for m in store.nodes.stream(Filters()) if chosen is None or m.id in chosen
        }
        edges = [
            replace(edge, weight=edge.weight * math.exp(edge.learned)) if edge.learned else edge
            for edge in store.edges.of_types(get_args(EdgeType))
            if edge.src in memories and edge.dst in memories
        ]
    insights = [m for m in memories.values() if m.kind == "insight" and not m.question]
    numbers: dict[str, Any] = {insight.id: number for number, insight in enumerate(insights)}
    homes = {e.dst: numbers[e.src] for e in edges if e.type == "derived_from" and e.src in numbers}
    if not insights:
        notes = [m.id for m in memories.values() if m.origin != "derived"]
        homes = {id_: n for n, group in enumerate(communities.find(notes, edges)) for id_ in group}
    titles = {number: insight.title or "" for number, insight in enumerate(insights)}
    return Snapshot(list(memories.values()), edges, homes | numbers, titles)
