"""Finishes embedding and linking, catches up with a new model, and refreshes `similar` edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from brain_cli.core import embedding, episodes
from brain_cli.core.capture import indexing, similar
from brain_cli.core.context import Context
from brain_cli.core.sleep.night import Night, Work


def plan(night: Night) -> Iterator[Work]:
    ctx, store = night.ctx, night.ctx.store
    waiting = store.pending.queue("index", night.scopes)

    def finish() -> int:
        indexing.index(ctx, waiting)
        return len(waiting)

    yield Work(len(waiting), finish)
    spaces = store.vectors.spaces()
    if len(spaces) > 1 or (spaces and spaces[0].model != ctx.settings.embedding_model):
        yield Work(max(spaces[0].size, 1), lambda: _change_model(ctx))
    elif spaces:
        lacking = store.episodes.lacking_vectors(spaces[0].id)
        yield Work(len(lacking), lambda: episodes.embed_questions(ctx, embedding.current(ctx)))
    changed = store.pending.queue("cluster", night.scopes) if spaces else []
    neighbours = {edge.dst for edge in store.edges.leaving(changed, ["similar"])} - set(changed)
    yield Work(len(neighbours), lambda: _refresh(ctx, sorted(neighbours)))


def _change_model(ctx: Context) -> int:
    """The old vectors serve every search until the new ones are complete."""
    store, embedded = ctx.store, 0
    embedder = embedding.configured(ctx).embedder
    new = embedding.Embedding(embedder, space := embedding.open_space(ctx, embedder))
    while True:
        embedded += embedding.embed_missing(ctx, new, None)
        episodes.embed_questions(ctx, new)
        with store.write():
            if not store.vectors.lacking(space.id):
                store.vectors.keep_only(space.id, embedder.name)
                break
    if not space.active:
        _refresh(ctx, store.nodes.ids(similar.LINKED))
    return embedded


def _refresh(ctx: Context, ids: Sequence[str]) -> int:
    """A new note may be nearer to these than the neighbours they had."""
    near, changed = similar.Neighbours(ctx, embedding.current(ctx), len(ids)), 0
    for number, batch in enumerate(embedding.batches(ids, 64)):
        ctx.progress("Linking", number * 64, len(ids))
        found = {m.id: near.of(m) for m in ctx.store.nodes.many(batch).values()}
        with ctx.store.write():
            changed += sum(similar.replace(ctx.store, id_, edges) for id_, edges in found.items())
    return changed
