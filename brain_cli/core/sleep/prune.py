"""Keeps the graph bounded. It removes only what is derived; a note is at most archived."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from brain_cli.core.admin.undo import KEPT_DAYS
from brain_cli.core.learning import profile
from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.model import DAY, PROFILE_KINDS, Filters, batches
from brain_cli.store import erasure

_WEAKEST_EDGE = 0.25


def plan(run: SleepRun) -> Iterator[Work]:
    store = run.store
    long_ago = run.now - KEPT_DAYS * DAY
    weak = [
        edge
        for edge, _ in store.edges.learned()
        if edge.type in ("similar", "mentions", "related") and not run.scopes
        if edge.learned < 0 and edge.strength < _WEAKEST_EDGE
    ]
    yield run.for_each(weak, store.edges.remove)
    traits = store.nodes.newest(Filters(kinds=PROFILE_KINDS, scopes=run.scopes))
    faded = [
        trait.id
        for trait in Resolver(store).memories(traits)
        if trait.status == "current" and profile.strength(trait, run.now) < profile.FADED
    ]
    unwanted = [*store.episodes.unjudged_before(long_ago, run.scopes), *faded]
    for batch in batches([*unwanted, *store.edges.unmentioned_entities()], 200):
        yield run.for_each(batch, partial(_remove, run))
    if days := run.settings.archive_after_days:
        unused = store.nodes.unused_since(run.now - days * DAY, run.scopes)
        for batch in batches(unused, 200):
            yield run.for_each(batch, partial(_archive, run))

    def tidy() -> int:
        with store.write():
            store.journal.drop_before(long_ago)
        if erasure.is_unfinished(store):
            erasure.scrub(store)
        return 0

    yield Work(
        int(store.journal.reaches_before(long_ago) or erasure.is_unfinished(store)), tidy
    ).uncounted()


def _remove(run: SleepRun, id_: str) -> None:
    """It may have been judged since it was listed."""
    memory, episode = run.store.nodes.get(id_), run.store.episodes.get(id_)
    if memory and not (episode and episode.verdict):
        run.store.remove(memory)


def _archive(run: SleepRun, id_: str) -> None:
    if note := run.store.nodes.get(id_):
        change.update(run.store, note, run.operation.time, status="archived")
