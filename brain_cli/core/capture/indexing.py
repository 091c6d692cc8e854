"""The work that follows a commit: vectors, then edges. What cannot be done stays pending."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.core import embedding, episodes
from brain_cli.core.capture import links, similar
from brain_cli.core.capture.mentions import Mentions
from brain_cli.core.context import Context
from brain_cli.errors import EncoderError
from brain_cli.model import Memory

_BATCH = 32


def index_or_warn(ctx: Context, ids: Sequence[str]) -> None:
    try:
        index(ctx, ctx.store.pending.among("index", dict.fromkeys(ids)))
    except EncoderError as error:
        ctx.warn(f"{error}. Your words are saved and found by keyword; `brain sleep` tries again.")


def index(ctx: Context, ids: Sequence[str]) -> None:
    if not ids:
        return
    try:
        passages = [id_ for own in ctx.store.keywords.passage_ids(ids).values() for id_ in own]
        embedding.embed_missing(ctx, embedding.current(ctx), passages)
    except EncoderError as error:
        _link(ctx, ids, None)
        with ctx.store.write():
            ctx.store.pending.put_off("index", ids, str(error), blame=False)
        raise
    # Looked up again, because the first vector opens the space.
    vectors = embedding.current(ctx)
    _link(ctx, ids, vectors)
    episodes.embed_questions(ctx, vectors)


def _link(ctx: Context, ids: Sequence[str], vectors: embedding.Embedding | None) -> None:
    store = ctx.store
    mentions = Mentions(ctx)
    near = similar.Neighbours(ctx, vectors, len(ids)) if vectors else None
    for number, batch in enumerate(embedding.batches(ids, _BATCH)):
        ctx.progress("Linking", number * _BATCH, len(ids))
        linked = {edge.src for edge in store.edges.leaving(batch, ["similar"])}
        notes = [
            m for m in store.nodes.many(batch).values() if _takes_links(m) and m.id not in linked
        ]
        neighbours = [near.of(note) for note in notes] if near else []
        with store.write():
            # Read again under the lock, in case a note was erased or edited meanwhile.
            for note in filter(_takes_links, store.nodes.many(batch).values()):
                store.names.drop(note.id)
                links.link_thread(store, note)
                links.link_files(store, note)
                mentions.link(note)
            for note, edges in zip(notes, neighbours, strict=False):
                similar.replace(store, note.id, edges)
            if vectors:
                store.pending.finish("index", batch)


def _takes_links(memory: Memory) -> bool:
    return memory.origin != "derived" and memory.kind != "episode"
