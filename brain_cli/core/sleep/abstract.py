"""Turns communities of notes, and recurring questions, into insights.

Leiden runs over a whole scope only when a tenth of it has changed. Until then a new note joins
the community that pulls on it most.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from brain_cli.core.ingest import communities, queue
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep import recurring
from brain_cli.core.sleep.insights import InsightWriter
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.model import Filters, Memory

_DRIFT_TO_RECLUSTER = 0.1
_SAME_COMMUNITY = 0.3
# Times the square root of the notes. Past that, insights are no overview, so the largest win.
_MOST_INSIGHTS_BY_ROOT = 3

Grouping = list[tuple[Memory | None, list[str]]]
"""Each insight that is to be looked at, or None for a new one, with its members."""


def plan(run: SleepRun) -> Iterator[Work]:
    store = run.store
    writer = InsightWriter(run)
    for scope in run.scopes or store.nodes.scopes():
        if changed := store.pending.queue("cluster", [scope]):
            yield from _plan_scope(run, writer, scope, changed)
        yield from recurring.plan(run, writer, scope)
    insights = store.nodes.ids(Filters(kinds=("insight",), scopes=run.scopes))

    def embed() -> int:
        run.indexer.index_or_warn(insights)
        return 0

    def reword() -> int:
        try:
            budget = run.settings.sleep_calls
            return run.queue(model).work_through(plain, partial(writer.reword, model), budget)
        finally:
            embed()

    waiting = store.pending.queue("understand", run.scopes, queue.MOST_ATTEMPTS)
    if (found := run.model()) and (plain := sorted(set(insights).intersection(waiting))):
        model = found
        yield Work(len(plain), reword)
    yield Work(len(store.pending.among("index", insights)), embed).uncounted()


def _plan_scope(
    run: SleepRun, writer: InsightWriter, scope: str, changed: list[str]
) -> Iterator[Work]:
    store = run.store
    of_scope = store.nodes.newest(Filters(kinds=("insight",), scopes=(scope,)))
    insights = {memory.id: memory for memory in of_scope if not memory.question}
    drift_key = f"changes since clustering {scope}"
    drift = (store.state(drift_key) or 0) + len(changed)
    if not insights or drift >= _DRIFT_TO_RECLUSTER * sum(
        store.nodes.count_by_kind(_notes(scope)).values()
    ):
        grouping, drift = _recluster(run, scope, insights), 0
    else:
        grouping = _extend(run, writer, insights, changed)
    touched = set(changed)
    released: list[str] = []
    for number, (old, members) in enumerate(grouping):
        run.reporter.progress("Writing insights", number, len(grouping))
        if old and len(members) < communities.SMALLEST:
            released += writer.members_of(old.id)
            yield run.for_each([old], store.remove)
        elif not old or touched & {old.id, *members} or {*members} != {*writer.members_of(old.id)}:
            yield Work(1, partial(writer.write_community, old, members))

    def finish() -> int:
        with store.write(run.operation):
            store.pending.finish("cluster", [*changed, *released])
            store.set_state(drift_key, drift)
        return len(changed)

    yield Work(1, finish).uncounted()


def _notes(scope: str) -> Filters:
    return Filters(kinds=("note", "correction"), scopes=(scope,))


def _recluster(run: SleepRun, scope: str, insights: dict[str, Memory]) -> Grouping:
    """A community keeps the insight that it shares most members with."""
    store = run.store
    resolver = Resolver(store)
    stale = {m.id for m in resolver.memories(resolver.revised()) if m.status != "current"}
    ids = [id_ for id_ in store.nodes.ids(_notes(scope), archived=False) if id_ not in stale]
    groups = communities.find(ids, store.edges.of_types(communities.EDGE_TYPES))
    del groups[round(_MOST_INSIGHTS_BY_ROOT * len(ids) ** 0.5) :]
    home = {edge.dst: edge.src for edge in store.edges.leaving(insights, ["derived_from"])}
    unclaimed = dict(insights)
    grouping: Grouping = []
    for members in groups:
        votes = Counter(home[id_] for id_ in members if home.get(id_) in unclaimed)
        old = None
        for id_, shared in votes.most_common(1):
            if shared >= _SAME_COMMUNITY * max(len(members), unclaimed[id_].strength):
                old = unclaimed.pop(id_)
        grouping.append((old, members))
    return [*((old, []) for old in unclaimed.values()), *grouping]


def _extend(
    run: SleepRun, writer: InsightWriter, insights: dict[str, Memory], changed: Sequence[str]
) -> Grouping:
    store = run.store
    groups = {id_: writer.members_of(id_) for id_ in changed if id_ in insights}

    def homes(ids: Sequence[str]) -> dict[str, str]:
        edges = store.edges.entering(ids, ["derived_from"])
        return {edge.dst: edge.src for edge in edges if edge.src in insights}

    for note in Resolver(store).memories(store.nodes.many(changed).values()):
        home = homes([note.id]).get(note.id)
        belongs = note.status == "current" and note.kind in _notes(note.scope).kinds
        if belongs and not home:
            edges = store.edges.around(note.id, communities.EDGE_TYPES, 20)
            near = homes([end for edge in edges for end in (edge.src, edge.dst)])
            votes: dict[str, float] = {}
            for edge in edges:
                if other := near.get(edge.src) or near.get(edge.dst):
                    votes[other] = votes.get(other, 0.0) + communities.pull(edge)
            home = max(votes, key=votes.__getitem__, default=None)
        if home:
            members = groups[home] = groups.get(home) or writer.members_of(home)
            if belongs and note.id not in members:
                members.append(note.id)
            elif note.id in members and not belongs:
                members.remove(note.id)
    return [(insights[id_], members) for id_, members in groups.items()]
