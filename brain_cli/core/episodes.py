"""Records questions with their answers, and finds the one that a verdict is meant for."""

from __future__ import annotations

from dataclasses import replace

from brain_cli.core import embedding, revise
from brain_cli.core.capture.notes import Outcome
from brain_cli.core.context import Context
from brain_cli.core.recall.query import without_speakers
from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import (
    DAY,
    Caller,
    Edge,
    Episode,
    EpisodeRecord,
    Memory,
    Origin,
    Verdict,
    local_time,
    new_id,
)


def record(ctx: Context, episode: Episode, origin: Origin = "derived", **more: object) -> Memory:
    """Called inside a write."""
    store = ctx.store
    previous = store.episodes.newest(1, [episode.scope])
    at = local_time(episode.at)
    node = Memory(episode.id, "episode", episode.answer or "", at, at, question=episode.question)
    node = replace(node, scope=episode.scope, origin=origin, **more)  # type: ignore[arg-type]
    store.nodes.insert(node)
    store.episodes.insert(episode)
    store.edges.derive(Edge(before.id, "next", episode.id) for before in previous)
    cited = store.nodes.many(episode.sources).values()
    store.edges.derive(Edge(episode.id, "cites", m.id) for m in cited if m.scope == episode.scope)
    return node


def take_record(ctx: Context, item: EpisodeRecord, source: str | None) -> tuple[Outcome, Memory]:
    """An outside agent's episode. Called inside a write."""
    store, scope = ctx.store, item.scope or ctx.settings.scope
    old = store.nodes.by_ref(source, item.ref) if source and item.ref else None
    if source and not item.ref:
        same = store.nodes.with_text(item.answer, scope)
        old = next((m for m in same if (m.source, m.question) == (source, item.question)), None)
    outcome: Outcome
    if old and old.kind == "episode":
        node = revise.revise(ctx, old, text=item.answer, question=item.question)
        outcome = "unchanged" if node == old else "updated"
    elif old:
        raise UsageError(f"The ref {item.ref} already names a {old.kind}, not an episode.")
    else:
        at = item.at.timestamp() if item.at else ctx.clock()
        episode = Episode(
            new_id(), item.question, item.answer, at, scope, Caller("agent"),
            confidence=item.confidence, tools=item.tools, sources=item.sources,
        )  # fmt: skip
        node = record(ctx, episode, "agent", tags=item.tags, source=source, ref=item.ref)
        outcome = "added"
    if outcome != "unchanged" and (item.verdict or old) and (found := store.episodes.get(node.id)):
        judge(ctx, found, item.verdict, {})
    return outcome, node


def judge(ctx: Context, episode: Episode, verdict: Verdict | None, values: dict[str, int]) -> None:
    """Called inside a write. An accepted answer becomes a memory that can be found."""
    store = ctx.store
    if verdict == "good" and episode.answer and not episode.quotes_note:
        values = {episode.id: 1} | values
    store.episodes.update(episode.id, verdict=verdict, judged_at=ctx.clock() if verdict else None)
    store.episodes.judge(episode.id, {i: values[i] for i in store.nodes.many(values)})
    if node := store.nodes.get(episode.id):
        store.index(node)


def embed_questions(ctx: Context, vectors: embedding.Embedding) -> int:
    """Give a vector to each judged question that has none yet."""
    space = vectors.space or embedding.open_space(ctx, vectors.embedder)
    lacking = ctx.store.episodes.lacking_vectors(space.id)
    for batch in embedding.batches(lacking, 64):
        asked = {episode.id: without_speakers(ctx, episode.question)[1] for episode in batch}
        found = {id_: vectors.embedder.embed_query(question) for id_, question in asked.items()}
        with ctx.store.write():
            for id_, vector in found.items():
                ctx.store.episodes.put_vector(id_, space.id, vector)
    return len(lacking)


def find(ctx: Context, prefix: str | None) -> Episode:
    """The episode with this id or, with none, the user's own last answer."""
    if prefix:
        if not (episode := ctx.store.episodes.get(ctx.find(prefix).id)):
            raise NotFoundError(f"{prefix} is not an answer. `brain show questions` lists those.")
        return episode
    return recent_enough(ctx, ctx.store.episodes.last_by_user(ctx.caller.terminal))


def recent_enough(ctx: Context, episode: Episode | None) -> Episode:
    if not episode:
        raise NotFoundError("There is no last answer yet. Ask something first, or give an id.")
    if ctx.clock() - episode.at > DAY:
        short = ctx.store.nodes.short_id(episode.id)
        raise UsageError(
            f"The last answer, to “{episode.question[:60]}”, is more than a day old. "
            f"If you mean it, say so with --episode {short}."
        )
    return episode
