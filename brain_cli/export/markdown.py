"""A Markdown vault: a file for each memory, with its links in the front matter."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

import yaml

from brain_cli.export.atomic import atomic_folder
from brain_cli.export.vault_paths import assign_paths
from brain_cli.model import DEFAULT_SCOPE, SAID_KINDS, EdgeType, Memory, Snapshot

# Every note has many of these edges, which would bury the ones that say more.
_UNWRITTEN_EDGES: frozenset[EdgeType] = frozenset({"similar", "mentions"})
_NEVER_WRAP = 1 << 30


def write_vault(snapshot: Snapshot, folder: Path) -> int:
    """Write what the user said, and the insights, as a new folder. Returns the count of files."""
    memories = [memory for memory in snapshot.memories if _is_for_reading(memory)]
    paths = assign_paths(memories)
    links = _links(snapshot, paths)
    with atomic_folder(folder) as vault:
        for memory in memories:
            file = vault / f"{paths[memory.id]}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(page(memory, links.get(memory.id, {})))
    return len(memories)


def page(memory: Memory, links: Mapping[str, Sequence[str]]) -> bytes:
    return (_front_matter(memory, links) + memory.reading).encode(errors="replace")


def _is_for_reading(memory: Memory) -> bool:
    return memory.kind in SAID_KINDS or (memory.kind == "insight" and memory.status == "current")


def _links(
    snapshot: Snapshot, paths: Mapping[str, PurePosixPath]
) -> dict[str, dict[str, list[str]]]:
    """Each memory's wikilinks, by the property that holds them."""
    related = [
        (edge.src, str(edge.type), edge.dst)
        for edge in snapshot.edges
        if edge.type not in _UNWRITTEN_EDGES
    ]
    related += [
        (memory.id, "superseded_by", memory.superseded_by)
        for memory in snapshot.memories
        if memory.superseded_by
    ]
    links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for source, relation, target in dict.fromkeys(related):
        if source in paths and target in paths:
            links[source][relation].append(_wikilink(paths[target]))
    return links


def _wikilink(path: PurePosixPath) -> str:
    return f"[[{path}|{path.name}]]" if path.parent.name else f"[[{path}]]"


def _front_matter(memory: Memory, links: Mapping[str, Sequence[str]]) -> str:
    properties = {
        "id": memory.id,
        "kind": memory.kind,
        "title": memory.title,
        "date": memory.at.isoformat(timespec="seconds"),
        # Obsidian rejects a tag that has a space in it.
        "tags": ["-".join(tag.split()) for tag in memory.tags],
        "aliases": list(memory.aliases),
        "status": memory.status if memory.status != "current" else None,
        "origin": memory.origin if memory.origin != "user" else None,
        "scope": memory.scope if memory.scope != DEFAULT_SCOPE else None,
        "source": memory.source,
        "thread": memory.thread,
        "speaker": memory.speaker,
        "question": memory.question,
        "as_written": memory.text if memory.current_text is not None else None,
        **links,
    }
    given = {name: value for name, value in properties.items() if value}
    text = yaml.safe_dump(given, allow_unicode=True, sort_keys=False, width=_NEVER_WRAP)
    return f"---\n{text}---\n"
