"""The user's word on a proposed revision, and what such words teach about the reader's chances."""

from __future__ import annotations

from dataclasses import replace

from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import NotFoundError
from brain_cli.model import Choice, Operation
from brain_cli.store.store import Store

# As much as eight decisions on even chances, so that a few do not swing it.
_PRIOR_WEIGHT = 2.0
_MOST_SHIFT = 2.0


def settle(store: Store, operation: Operation, id_: str, choice: Choice) -> None:
    with store.write(operation):
        revision = store.revisions.get(id_)
        if not (revision and revision.by and revision.state == "proposed"):
            raise NotFoundError("That conflict has been settled already.")
        older, newer = store.nodes.find(revision.target), store.nodes.find(revision.by)
        resolver = Resolver(store)
        is_displaced = resolver.is_displaced(resolver.of(older), newer)
        holds = choice == "newer" and not is_displaced
        state = "applied" if holds else "dismissed"
        store.revisions.put(replace(revision, state=state, decided_by="user"))  # type: ignore[arg-type]
        store.pending.add(older.id, ["cluster"])
        if choice == "older" and revision.replacement:
            change.revise(store, newer.id, older.id, operation.at, revision.replacement)
        elif choice == "older":
            change.supersede(store, newer, older, operation.at)


def shift(store: Store) -> float:
    """What to add to the reader's logits: one Newton step toward the user's decisions."""
    rated = [r for r in store.revisions.rated() if r.effect == "replaces"]
    by_user = {
        (r.target, r.by)
        for r in store.revisions.of(r.target for r in rated)
        if r.state == "applied" and r.decided_by == "user"
    }
    decided = [
        (r.confidence or 0.0, (r.target, r.by) in by_user)
        for r in rated
        if r.state == "dismissed" or r.decided_by == "user"
    ]
    surprise = sum(was_right - chance for chance, was_right in decided)
    weight = _PRIOR_WEIGHT + sum(chance * (1 - chance) for chance, _ in decided)
    return max(-_MOST_SHIFT, min(surprise / weight, _MOST_SHIFT))
