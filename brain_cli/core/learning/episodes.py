"""Records questions with their answers, and finds the one that a verdict is meant for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import DAY, Edge, Episode, Memory, Operation, Origin, local_time
from brain_cli.store.store import Store


def record(store: Store, episode: Episode, origin: Origin = "derived", **more: Any) -> Memory:
    """Called inside a write."""
    previous = store.episodes.newest(1, [episode.scope])
    at = local_time(episode.at)
    node = Memory(episode.id, "episode", episode.answer or "", at, at, question=episode.question)
    node = replace(node, scope=episode.scope, origin=origin, **more)
    store.nodes.insert(node)
    store.episodes.insert(episode)
    store.edges.derive(Edge(before.id, "next", episode.id) for before in previous)
    cited = store.nodes.many(episode.sources).values()
    store.edges.derive(Edge(episode.id, "cites", m.id) for m in cited if m.scope == episode.scope)
    return node


def find(store: Store, prefix: str, scopes: Sequence[str]) -> Episode:
    if not (episode := store.episodes.get(store.nodes.find(prefix, scopes).id)):
        raise NotFoundError(f"{prefix} is not an answer. `brain show questions` lists those.")
    return episode


def last(store: Store, operation: Operation, scopes: Sequence[str] = ()) -> Episode:
    """The user's own last answer, if it is recent enough to be the one that they mean."""
    if not (episode := store.episodes.last_by_user(operation.caller.terminal, scopes)):
        raise NotFoundError("There is no last answer yet. Ask something first, or give an id.")
    if operation.at - episode.at > DAY:
        raise UsageError(
            f"The last answer, to “{episode.question[:60]}”, is more than a day old. "
            f"If you mean it, say so with --episode {store.nodes.short_id(episode.id)}."
        )
    return episode
