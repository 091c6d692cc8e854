"""What `show` shows. Every memory here has been through the resolver."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import get_args

from brain_cli.core.admin import subjects, today
from brain_cli.core.admin.undo import LOGGED
from brain_cli.core.learning import profile
from brain_cli.core.recall import spelling
from brain_cli.core.revisions import todos
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import spans, statements, terms
from brain_cli.model import (
    SAID_KINDS,
    EdgeType,
    Episode,
    Filters,
    Memory,
    Revision,
    Source,
    Span,
    local_time,
)
from brain_cli.results import Conflict, Details, Link, LogEntry, Overview, Said, Today, Todo, Trait
from brain_cli.store.pending import Task
from brain_cli.store.store import Store

_TREND_LENGTH = 30
_RECENT_QUESTIONS = 50
_JOURNAL_DAYS = 7


class Views:
    def __init__(self, store: Store, now: float) -> None:
        self._store = store
        self._now = now
        self._resolver = Resolver(store)

    def short_id(self, id_: str) -> str:
        return self._store.nodes.short_id(id_)

    def memories(self, ids: Iterable[str]) -> dict[str, Memory]:
        return {m.id: m for m in self._resolver.memories(self._store.nodes.many(ids).values())}

    def matching(self, prefix: str, limit: int) -> list[Memory]:
        return self._resolver.memories(self._store.nodes.matching(prefix, limit))

    def newest(self, filters: Filters, limit: int = -1) -> list[Memory]:
        return self._resolver.memories(self._store.nodes.newest(filters, limit))

    def superseded_by(self, id_: str) -> list[str]:
        revised = self.memories(r.target for r in self._store.revisions.touching([id_]))
        return [memory.id for memory in revised.values() if memory.superseded_by == id_]

    def episode(self, id_: str) -> Episode | None:
        return self._store.episodes.get(id_)

    def questions(self, filters: Filters, limit: int) -> list[Episode]:
        nodes = self._store.nodes.newest(replace(filters, kinds=("episode",)), limit)
        return [episode for node in nodes if (episode := self.episode(node.id))]

    def tags(self, filters: Filters) -> dict[str, int]:
        return self._store.nodes.tags(filters)

    def titles(self, start: str, limit: int) -> list[str]:
        return self._store.nodes.titles(start, limit)

    def suggestion(self, query: str, scopes: tuple[str, ...]) -> str | None:
        return spelling.suggestion(self._store, query, scopes)

    def journal(self, filters: Filters) -> list[Memory]:
        """Oldest first. With no dates in the filters, the last seven days."""
        if not (filters.since or filters.until):
            first = local_time(self._now).date() - timedelta(_JOURNAL_DAYS - 1)
            filters = replace(filters, since=datetime.combine(first, time.min).astimezone())
        # With its scopes named, the query can use the index of times.
        scopes = filters.scopes or tuple(self._store.nodes.scopes())
        found = self.newest(replace(filters, kinds=filters.kinds or SAID_KINDS, scopes=scopes))
        return [
            m
            for m in reversed(found)
            if m.status != "archived" and (filters.kinds or m.origin != "derived")
        ]

    def scopes_in_use(self) -> list[str]:
        nodes = self._store.nodes
        return [scope for scope in nodes.scopes() if nodes.any_in([scope], said=True)]

    def sources(self, scopes: Sequence[str]) -> list[tuple[Source, int]]:
        """Each with its count of notes."""
        known, counts = self._store.sources.all(), self._store.sources.note_counts()
        return [(s, counts.get(s.name, 0)) for s in known if not scopes or s.scope in scopes]

    def overview(self, filters: Filters, embedding_model: str, *, has_llm: bool) -> Overview:
        store = self._store
        tasks: list[Task] = ["index", "understand"] if has_llm else ["index"]
        pending, reasons = store.pending.count(tasks), store.pending.reasons(tasks)
        spaces = store.vectors.spaces()
        if spaces and spaces[0].model != embedding_model:
            done = sum(space.size for space in spaces if space.model == embedding_model)
            left = max(spaces[0].size - done, 0)
            reasons[f"passages to embed with {embedding_model}"] = left
            pending += left
        sleeps = [
            op for op in store.journal.recent(365, ["sleep"]) if op.report and not op.undone_by
        ]
        checks = ((op.report or {})["check"] for op in reversed(sleeps))
        edges = Counter(store.edges.count_by_type(filters.scopes))
        revised = [m for m in self._resolver.revised() if m.scope in (filters.scopes or [m.scope])]
        edges.update(edge.type for edge in self._resolver.edges(revised))
        return Overview(
            store.nodes.count_by_kind(filters),
            dict(edges.most_common()),
            store.nodes.scopes(),
            pending,
            reasons,
            self.unread(),
            sleeps[0].at if sleeps else None,
            [c["after" if c["kept"] else "before"] for c in checks if c["questions"]][
                -_TREND_LENGTH:
            ],
        )

    def unread(self) -> int:
        """How many notes sleep has still to read."""
        return self._store.pending.count(["read"])

    def todos(self, filters: Filters) -> list[Todo]:
        return todos.still_open(self._store, self._resolver, self._store.agenda.tasks(filters))

    def today(self, filters: Filters) -> Today:
        conflicts = self.conflicts(filters.scopes)
        return today.page(self._store, self._resolver, filters, self._now, conflicts)

    def about(self, name: str, filters: Filters, limit: int) -> list[Said]:
        return subjects.about(self._store, self._resolver, name, filters, limit)

    def details(self, memory: Memory) -> Details:
        history = self._store.nodes.versions([memory.id])
        resolved = self._resolver.of(memory).memory
        return Details(resolved, self.links(memory.id), history, self.episode(memory.id))

    def links(self, id_: str, most: int = -1) -> list[Link]:
        edges = self._store.edges.around(id_, get_args(EdgeType), most)
        edges += self._resolver.edges(self._store.nodes.many([id_]).values())
        others = self.memories(edge.dst if edge.src == id_ else edge.src for edge in edges)
        links = (
            Link(edge, "out" if edge.src == id_ else "in", others[other])
            for edge in edges
            if (other := edge.dst if edge.src == id_ else edge.src) in others
        )
        return sorted(
            links, key=lambda link: (link.direction != "out", link.edge.type, -link.weight)
        )

    def conflicts(self, scopes: Sequence[str]) -> list[Conflict]:
        proposed = self._store.revisions.in_state("proposed")
        sides = self.memories(end for r in proposed for end in (r.target, r.by) if end)
        found = (
            _conflict(revision, sides[revision.target], sides[revision.by])
            for revision in self._resolver.conflicts()
            if revision.by and (not scopes or sides[revision.target].scope in scopes)
        )
        return sorted(found, key=lambda conflict: conflict.newer.at, reverse=True)

    def profile(self, scopes: Sequence[str]) -> list[Trait]:
        return [
            Trait(trait, profile.strength(trait, self._now), list(self.memories(evidence).values()))
            for trait in profile.traits(self._store, scopes, self._now)
            for evidence in [
                (e.dst for e in self._store.edges.leaving([trait.id], ["derived_from"]))
            ]
        ]

    def topics(self, scopes: Sequence[str]) -> list[str]:
        """The words that recent questions share."""
        asked = Counter(
            word
            for episode in self._store.episodes.newest(_RECENT_QUESTIONS, scopes)
            for word in dict.fromkeys(terms.content_words(episode.question))
            if len(word) > 2
        )
        return [word for word, count in asked.most_common(8) if count > 1]

    def log(self, limit: int) -> list[LogEntry]:
        journal = self._store.journal
        return [
            LogEntry(operation, count, self.memories([first or ""]).get(first or ""))
            for operation in journal.recent(limit, LOGGED)
            for count, first in [journal.subjects(operation.id)]
        ]

    def learned_factors(self) -> list[float]:
        """What feedback has multiplied each edge's weight by, for those it has touched."""
        return sorted(math.exp(edge.learned) for edge, _ in self._store.edges.learned())


def _conflict(revision: Revision, older: Memory, newer: Memory) -> Conflict:
    def words(memory: Memory, span: Span | None) -> str:
        if not (place := span and spans.locate(span, memory.text)):
            return memory.reading
        return statements.sentences_around(memory.text, place).of(memory.text)

    was, now = revision.span, revision.replacement
    return Conflict(
        revision.id, older, newer, revision.reason, words(older, was), words(newer, now),
        (was.exact, now.exact) if was and now else None,
    )  # fmt: skip
