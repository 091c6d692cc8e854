"""Settles what two stores each did to one memory. For each field, the later decision holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import corrections
from brain_cli.model import Filters, Memory, Operation, Version, local_time, merged
from brain_cli.store.decisions import tag_field
from brain_cli.store.store import Store
from brain_cli.store.transfer import Entry


def note(store: Store, ours: Memory, entry: Entry) -> bool:
    """The text that loses becomes history. Returns whether the note changed."""
    theirs, history = entry.memory, store.nodes.versions([ours.id])
    here, there = _times(store.decisions.of(ours.id), history), _times(entry.decided, entry.history)

    def is_theirs(field: str) -> bool:
        return there.get(field, 0.0) > here.get(field, 0.0)

    values: dict[str, Any] = {
        n: getattr(theirs, n) for n in ("text", "title", "status") if is_theirs(n)
    }
    our_tags, their_tags, decided = set(ours.tags), set(theirs.tags), {*here, *there}
    values["tags"] = tuple(
        tag
        for tag in merged(ours.tags, theirs.tags)
        if tag in (their_tags if is_theirs(tag_field(tag)) else our_tags)
        or tag_field(tag) not in decided
    )
    known = {
        text.strip() for text in (ours.text, values.get("text", ""), *(v.text for v in history))
    }
    ended = local_time(here["text"]) if "text" in here else ours.first_at
    for version in (*entry.history, Version(ours.id, theirs.text, theirs.title, theirs.at, ended)):
        if version.text.strip() not in known:
            lost = replace(ours, text=version.text, title=version.title, at=version.at)
            store.nodes.keep_version(lost, version.until)
    until = local_time(max(there.get("text", 0.0), there.get("title", 0.0), ours.at.timestamp()))
    at = (theirs if is_theirs("at") else ours).at if "at" in decided else max(ours.at, theirs.at)
    new = change.update(store, ours, until, at=at, **values)
    store.decisions.put(
        ours.id, here | {field: there[field] for field in there if is_theirs(field)}
    )
    return new != ours


def _times(decided: Mapping[str, float], history: Sequence[Version]) -> dict[str, float]:
    """A note from format 1 has only its history to say when its words changed."""
    changed = max((version.until.timestamp() for version in history), default=None)
    return {**dict.fromkeys(("text", "title") if changed else (), changed or 0.0), **decided}


def take_back(store: Store, operation: Operation, subject: str, field: str, at: float) -> None:
    """The other store undid this memory or revision. Here it stays as history."""
    memory = store.nodes.by_any_id([subject])
    subject = memory.id if memory else subject
    if at > store.decisions.of(subject).get(field, 0.0):
        if memory:
            change.update(store, memory, operation.time, status="archived")
        elif revision := store.revisions.get(subject):
            store.revisions.put(replace(revision, state="dismissed"))
        store.decisions.put(subject, {field: at})


def open_conflicts(store: Store, arrived: set[str], exported: set[str]) -> None:
    """Each store corrected one fact without knowing of the other. The later is read meanwhile."""
    own = set(store.nodes.ids(Filters(kinds=("correction",)))) - exported
    resolver = Resolver(store)
    for earlier in (
        resolver.many(store.nodes.many(own | arrived).values()) if own and arrived else ()
    ):
        loser, winner = earlier.memory, resolver.latest(earlier).memory
        apart = {loser.id, winner.id} & own and {loser.id, winner.id} & arrived
        differ = corrections.substance(loser.text) != corrections.substance(winner.text)
        if apart and differ and resolver.is_displaced(earlier, winner):
            change.revise(
                store, loser.id, winner.id, winner.first_at.timestamp(), state="proposed",
                reason="It was corrected differently in two stores.",
            )  # fmt: skip
