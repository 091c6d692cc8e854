"""Takes memories out of the store, in each format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from brain_cli.core.ingest import communities
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import UsageError
from brain_cli.export.atomic import atomic_file
from brain_cli.language.controls import json_line
from brain_cli.model import Edge, EdgeType, ExportFormat, Filters, Memory, Snapshot, batches
from brain_cli.store import opening, transfer
from brain_cli.store.store import Store

_RESOLVED_AT_ONCE = 500
_MOST_CHANGES = 10
_AN_INSTANT = 1e-3
_BY_ENDING: dict[str, ExportFormat] = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".graphml": "graphml", ".html": "html", ".htm": "html",
    ".sqlite": "sqlite", ".sqlite3": "sqlite", ".db": "sqlite", "": "markdown",
}  # fmt: skip


def export(
    store: Store,
    to: Path | Callable[[str], object],
    format_: ExportFormat | None,
    filters: Filters,
) -> tuple[ExportFormat, int]:
    """Returns the format, and how many memories were written."""
    format_ = format_ or (_format_for(to) if isinstance(to, Path) else "jsonl")
    if format_ not in get_args(ExportFormat):
        raise UsageError(f"The format must be one of {', '.join(get_args(ExportFormat))}.")
    if isinstance(to, Path):
        return format_, _to_file(store, to, format_, filters)
    if format_ != "jsonl":
        place = "folder" if format_ == "markdown" else "file"
        raise UsageError(f"Name a {place} to write the {format_} to.")
    for line in _lines(store, filters):
        to(line)
    return format_, _count(store, filters)


def _format_for(path: Path) -> ExportFormat:
    if path.suffix.lower() not in _BY_ENDING:
        raise UsageError(
            f"{path.name} does not say which format to write. "
            f"Give --format: {', '.join(get_args(ExportFormat))}."
        )
    return _BY_ENDING[path.suffix.lower()]


def _lines(store: Store, filters: Filters) -> Iterator[str]:
    """One consistent view, however long the reader takes."""
    with store.reading():
        chosen = _chosen(store, filters)
        for document in transfer.dump(
            store, _memories(store, chosen), _views(store, chosen), chosen
        ):
            yield json_line(document)


def _memories(store: Store, chosen: set[str] | None) -> Iterator[Memory]:
    stored = (m for m in store.nodes.stream(Filters()) if chosen is None or m.id in chosen)
    for batch in batches(stored, _RESOLVED_AT_ONCE):
        yield from Resolver(store).memories(batch)


def _views(store: Store, chosen: set[str] | None) -> list[Edge]:
    resolver = Resolver(store)
    edges = resolver.edges(resolver.revised())
    return [edge for edge in edges if chosen is None or {edge.src, edge.dst} <= chosen]


def _to_file(store: Store, path: Path, format_: ExportFormat, filters: Filters) -> int:
    if path.resolve() == store.path.resolve():
        raise UsageError("That is the store itself. Export to another file.")
    if format_ == "sqlite":
        if filters != Filters():
            raise UsageError("A sqlite export is a backup of everything. Filter with jsonl.")
        with atomic_file(path) as draft:
            opening.copy_to(store.db, draft)
    elif format_ == "jsonl":
        with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(_lines(store, filters))
    else:
        graph = _snapshot(store, filters)
        past = _past(store, graph.memories) if format_ == "html" else {}
        return _write_snapshot(replace(graph, past=past), path, format_)
    return _count(store, filters)


def _count(store: Store, filters: Filters) -> int:
    chosen = _chosen(store, filters)
    return sum(store.nodes.count_by_kind(filters).values()) if chosen is None else len(chosen)


def _write_snapshot(graph: Snapshot, path: Path, format_: ExportFormat) -> int:
    from brain_cli.export import graphml, markdown, page

    if format_ == "markdown":
        return markdown.write_vault(graph, path)
    (page.write_page if format_ == "html" else graphml.write_graphml)(graph, path)
    return len(graph.memories)


def _chosen(store: Store, filters: Filters) -> set[str] | None:
    """None for everything. A stale note never goes out without what replaced it."""
    if filters == Filters():
        return None
    ids = set(store.nodes.ids(filters))
    return ids if filters.kinds or filters.until else Resolver(store).with_revisers(ids)


def _snapshot(store: Store, filters: Filters) -> Snapshot:
    with store.reading():
        chosen = _chosen(store, filters)
        memories = {memory.id: memory for memory in _memories(store, chosen)}
        edges = [
            replace(edge, weight=edge.strength) if edge.learned else edge
            for edge in (*store.edges.of_types(get_args(EdgeType)), *_views(store, chosen))
            if edge.src in memories and edge.dst in memories
        ]
    insights = [m for m in memories.values() if m.kind == "insight" and not m.question]
    numbers = {insight.id: number for number, insight in enumerate(insights)}
    homes = {e.dst: numbers[e.src] for e in edges if e.type == "derived_from" and e.src in numbers}
    if not insights:
        notes = [m.id for m in memories.values() if m.origin != "derived"]
        homes = {id_: n for n, group in enumerate(communities.find(notes, edges)) for id_ in group}
    titles = {number: insight.title or "" for number, insight in enumerate(insights)}
    return Snapshot(list(memories.values()), edges, homes | numbers, titles)


def _past(store: Store, memories: Sequence[Memory]) -> dict[str, list[tuple[float, Memory]]]:
    """How each memory read just before each of its latest changes."""
    return {
        id_: [
            (at, then.memory)
            for at in sorted(times)[-_MOST_CHANGES:]
            if (then := Resolver(store, at - _AN_INSTANT).get(id_))
        ]
        for id_, times in Resolver(store).change_times(m.id for m in memories).items()
    }
