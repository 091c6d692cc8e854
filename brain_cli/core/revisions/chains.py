"""Which revisions are in force, and how a chain of them outlives one of its links."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from brain_cli.language import statements
from brain_cli.model import Memory, Revision, revision_id


def in_force(memories: Mapping[str, Memory], revisions: Sequence[Revision]) -> list[Revision]:
    """An archived memory overrules nothing, but what overruled it still does."""
    applied = [revision for revision in revisions if revision.state == "applied"]
    known = {revision.id for revision in revisions}
    archived = {memory.id for memory in memories.values() if memory.status == "archived"}
    applied += (bridge for bridge in bridges(applied, archived) if bridge.id not in known)
    return _without_cycles(
        revision
        for revision in applied
        if revision.target in memories
        if revision.by is None or (revision.by in memories and revision.by not in archived)
    )


def bridges(revisions: Iterable[Revision], leaving: Iterable[str]) -> list[Revision]:
    """New revisions that join the two sides of each memory that is leaving a chain."""
    gone = set(leaving)
    applied = [revision for revision in revisions if revision.state == "applied"]
    of: dict[str, list[Revision]] = defaultdict(list)
    for revision in applied:
        if revision.effect == "replaces" and revision.by:
            of[revision.target].append(revision)
    found: dict[str, Revision] = {}
    waiting = [revision for revision in applied if revision.target not in gone]
    for earlier in waiting:
        for later in of[earlier.by] if earlier.by and earlier.by in gone else ():
            if (bridge := _bridge(earlier, later)) and bridge.id not in found:
                found[bridge.id] = bridge
                waiting.append(bridge)
    return [bridge for bridge in found.values() if bridge.by not in gone]


def _bridge(earlier: Revision, later: Revision) -> Revision | None:
    """None if the later one is about other words than those that made the earlier one."""
    said, hit = earlier.replacement, later.span
    covers = not hit or bool(said and said.exact in hit.exact)
    if hit and said:
        touches = covers or hit.exact in said.exact
    else:
        touches = not hit or len(statements.split(hit.prefix + hit.exact + hit.suffix)) == 1
    if not touches or earlier.target == later.by:
        return None
    at = max(earlier.at, later.at)
    return replace(
        earlier,
        id=revision_id(earlier.target, later.by, at, earlier.span),
        by=later.by,
        at=at,
        replacement=later.replacement if said and covers else None,
        reason=None,
    )


def _without_cycles(revisions: Iterable[Revision]) -> list[Revision]:
    """Of two memories that replace each other, the later word holds. The newest comes first."""
    kept: list[Revision] = []
    successors: dict[str, list[str]] = defaultdict(list)
    authors: set[str] = set()
    for revision in sorted(revisions, key=lambda r: (r.at, r.id), reverse=True):
        if revision.effect == "replaces" and revision.by:
            in_a_chain = revision.target in authors or revision.target == revision.by
            if in_a_chain and _leads_to(successors, revision.by, revision.target):
                continue
            if revision.replacement or not revision.span:
                successors[revision.target].append(revision.by)
                authors.add(revision.by)
        kept.append(revision)
    return kept


def _leads_to(successors: Mapping[str, Sequence[str]], start: str, end: str) -> bool:
    seen, frontier = {start}, {start}
    while frontier := {to for id_ in frontier for to in successors.get(id_, ())} - seen:
        seen |= frontier
    return end in seen
