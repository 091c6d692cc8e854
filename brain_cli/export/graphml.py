"""GraphML: every memory and edge with its attributes, for graph tools."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import igraph

from brain_cli.errors import BrainError
from brain_cli.export.atomic import atomic_file
from brain_cli.export.names import label
from brain_cli.model import Edge, Memory, Snapshot

_NO_COMMUNITY = -1
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_Attributes = Mapping[str, str | float | None]


def write_graphml(snapshot: Snapshot, path: Path) -> None:
    index = {memory.id: number for number, memory in enumerate(snapshot.memories)}
    graph = igraph.Graph(
        n=len(index),
        edges=[(index[edge.src], index[edge.dst]) for edge in snapshot.edges],
        directed=True,
        vertex_attrs=_columns([_node(memory, snapshot) for memory in snapshot.memories]),
        edge_attrs=_columns([_edge(edge) for edge in snapshot.edges]),
    )
    with atomic_file(path) as temporary, temporary.open("wb") as file:
        try:
            # Gephi knows `label` and `weight` by their bare names.
            graph.write_graphml(file, prefixattr=False)
        except igraph.InternalError as error:
            raise BrainError(f"Cannot write {path}. Is the disk full? ({error})") from error


def _node(memory: Memory, snapshot: Snapshot) -> _Attributes:
    community = snapshot.communities.get(memory.id, _NO_COMMUNITY)
    return {
        "name": memory.id,
        "label": label(memory),
        "kind": memory.kind,
        "title": memory.title,
        "text": memory.text,
        "current_text": memory.reading,
        "question": memory.question,
        "at": memory.at.isoformat(timespec="seconds"),
        "first_at": memory.first_at.isoformat(timespec="seconds"),
        "tags": ", ".join(memory.tags),
        "ref": memory.ref,
        "source": memory.source,
        "scope": memory.scope,
        "origin": memory.origin,
        "status": memory.status,
        "superseded_by": memory.superseded_by,
        "strength": memory.strength,
        "community": community,
        "community_title": snapshot.community_titles.get(community),
    }


def _edge(edge: Edge) -> _Attributes:
    return {
        "type": edge.type,
        "weight": edge.weight,
        "learned": edge.learned,
        "reason": edge.reason,
        "span": edge.span,
    }


def _columns(rows: Sequence[_Attributes]) -> dict[str, list[str | float]]:
    return {name: [_writable(row[name]) for row in rows] for name in (rows[0] if rows else ())}


def _writable(value: str | float | None) -> str | float:
    if value is None:
        return ""  # igraph would write the word "None".
    return _ILLEGAL_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
