"""Stores a correction, with the edges and the verdict that give it effect."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from brain_cli.core import episodes, revise
from brain_cli.core.capture.add import checked_text
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context
from brain_cli.core.correcting.reading import Reading, read
from brain_cli.errors import UsageError
from brain_cli.language import cues
from brain_cli.model import SAID_KINDS, Edge, Episode, Memory, new_id


class Corrected(NamedTuple):
    operation: str
    correction: Memory
    episode: str | None
    reading: Reading

    @property
    def superseded(self) -> list[str]:
        effect, target, _ = self.reading
        return [target.id] if target and effect == "replaces" else []


def correct(ctx: Context, text: str, episode_id: str | None, memory_id: str | None) -> Corrected:
    text = checked_text(text, "correction")
    if episode_id and memory_id:
        raise UsageError("Give an episode or a memory to correct, not both.")
    if cues.only_objects(text):
        raise UsageError("That does not say what is right. Say it, or run `brain feedback bad`.")
    store, operation = ctx.store, ctx.operation("correct")
    with store.write(operation):
        episode, answered = _subject(ctx, episode_id, memory_id)
        reading = read(ctx, text, episode, answered)
        correction = store.add(_memory(ctx, text, episode, reading))
        if reading.target:
            _overrule(ctx, correction, reading, reading.target)
        if episode and reading.effect != "apart":
            store.edges.put(Edge(correction.id, "corrects", episode.id))
            episodes.judge(ctx, episode, "bad", _verdicts(ctx, correction, reading))
    index_or_warn(ctx, [correction.id, *([episode.id] if episode else [])])
    return Corrected(operation.id, correction, episode.id if episode else None, reading)


def _subject(
    ctx: Context, episode_id: str | None, memory_id: str | None
) -> tuple[Episode | None, list[Memory]]:
    """The answer being corrected, if any, and the memories that now stand behind it."""
    store = ctx.store
    named = ctx.find(memory_id) if memory_id else None
    if named and named.kind != "episode":
        target = store.nodes.get(named.owner) if named.owner else named
        if not target or target.kind not in SAID_KINDS:
            raise UsageError(f"An {named.kind} is derived. Correct the notes that it came from.")
        return None, [ctx.latest(target)]
    episode = episodes.find(ctx, named.id if named else episode_id)
    earlier = store.nodes.many(e.src for e in store.edges.entering([episode.id], ["corrects"]))
    replacing = [memory for memory in earlier.values() if not _bases(ctx, memory)]
    source = store.nodes.get(episode.sources[0]) if episode.sources else None
    if not (target := max(replacing, key=lambda memory: memory.at, default=source)):
        return episode, []
    joined = store.edges.entering([m.id for m in ctx.lineage(ctx.latest(target))], ["corrects"])
    shown = store.nodes.many(e.src for e in joined if e.src in (*episode.sources, *earlier))
    additions = (memory for memory in shown.values() if memory.status == "current")
    return episode, [ctx.latest(target), *sorted(additions, key=lambda m: m.at, reverse=True)]


def _bases(ctx: Context, correction: Memory) -> list[Edge]:
    """Its edges to the memories whose answers it joins."""
    edges = ctx.store.edges.leaving([correction.id], ["corrects"])
    return [edge for edge in edges if not ctx.store.episodes.get(edge.dst)]


def _memory(ctx: Context, text: str, episode: Episode | None, reading: Reading) -> Memory:
    effect, target, _ = reading
    now, about = ctx.now(), episode or target
    return Memory(
        new_id(), "correction", text, now, now,
        scope=target.scope if target else episode.scope if episode else ctx.settings.scope,
        question=about.question if about and effect != "apart" else None,
        tags=target.tags if target and effect != "sets_aside" else (),
        origin="agent" if ctx.caller.channel == "agent" else "user",
    )  # fmt: skip


def _overrule(ctx: Context, correction: Memory, reading: Reading, target: Memory) -> None:
    store, (effect, _, span) = ctx.store, reading
    if effect == "replaces":
        # What replaces an addition joins the same answer.
        for edge in _bases(ctx, target):
            store.edges.put(replace(edge, src=correction.id))
        revise.replace(ctx, target, correction)
    if effect in ("replaces_part", "amends"):
        store.edges.put(Edge(correction.id, "replaces", target.id, span=span))
        store.pending.add(target.id, ["cluster"])
    if effect in ("adds", "amends"):
        store.edges.put(Edge(correction.id, "corrects", target.id, reason="adds to it", span=span))
    if effect == "outranks" and target.kind == "episode":
        store.supersede(target, Edge(correction.id, "replaces", target.id))


def _verdicts(ctx: Context, correction: Memory, reading: Reading) -> dict[str, int]:
    if bases := _bases(ctx, correction):
        return {edge.dst: 1 for edge in bases}
    wrong = reading.target if reading.effect in ("sets_aside", "outranks") else None
    return {correction.id: 1} | ({wrong.id: -1} if wrong else {})
