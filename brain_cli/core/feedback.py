"""Verdicts on answers. They belong to the question, not to the memories alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from brain_cli.core import episodes
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.model import Episode, Verdict


class Judged(NamedTuple):
    operation: str
    episode: Episode
    changed: list[str]


def give(
    ctx: Context,
    verdict: Verdict,
    episode_id: str | None,
    useful: Sequence[str],
    misleading: Sequence[str],
) -> Judged:
    if verdict not in ("good", "bad"):
        raise UsageError(f"A verdict is good or bad, not {verdict!r}.")
    episode = episodes.find(ctx, episode_id)
    helped, misled = ([_counts_for(ctx, id_) for id_ in ids] for ids in (useful, misleading))
    if set(helped) & set(misled):
        raise UsageError("A memory cannot be both useful and misleading for one question.")
    values = dict.fromkeys(helped, 1) | dict.fromkeys(misled, -1)
    if episode.sources and (verdict == "good" or not misled):
        values.setdefault(episode.sources[0], 1 if verdict == "good" else -1)
    operation = ctx.operation("feedback")
    with ctx.store.write(operation):
        episodes.judge(ctx, episode, verdict, values)
    index_or_warn(ctx, [episode.id])
    return Judged(operation.id, episode, [episode.id, *values])


def _counts_for(ctx: Context, prefix: str) -> str:
    memory = ctx.find(prefix)
    return memory.owner or memory.id
