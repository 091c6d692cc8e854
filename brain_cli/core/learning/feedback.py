"""Verdicts on answers. They belong to the question, not to the memories alone."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.errors import UsageError
from brain_cli.model import Episode, Memory, Operation, Verdict
from brain_cli.store.store import Store


def give(
    store: Store,
    operation: Operation,
    episode: Episode,
    verdict: Verdict,
    useful: Sequence[Memory],
    misleading: Sequence[Memory],
) -> list[str]:
    """Returns the episode and the memories that were judged. A fact counts for its note."""
    helped, misled = ([m.owner or m.id for m in named] for named in (useful, misleading))
    if set(helped) & set(misled):
        raise UsageError("A memory cannot be both useful and misleading for one question.")
    values = dict.fromkeys(helped, 1) | dict.fromkeys(misled, -1)
    if episode.sources and (verdict == "good" or not misled):
        values.setdefault(episode.sources[0], 1 if verdict == "good" else -1)
    with store.write(operation):
        store.judge(episode, verdict, values, operation.at)
    return [episode.id, *values]
