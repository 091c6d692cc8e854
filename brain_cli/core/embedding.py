"""Chooses the embedder that fits the store's vectors, and fills in those that are missing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from brain_cli.errors import EncoderError

if TYPE_CHECKING:
    from brain_cli.core.context import Context
    from brain_cli.encoders.protocols import Embedder
    from brain_cli.model import Passage
    from brain_cli.store.vectors import Space

_BATCH = 64
_T = TypeVar("_T")


class Embedding(NamedTuple):
    embedder: Embedder
    space: Space | None
    """None until the embedder's first vector is stored."""


def batches(items: Sequence[_T], size: int) -> Iterator[Sequence[_T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_context(passage: Passage, text: str | None = None) -> str:
    text = passage.text if text is None else text
    return f"{passage.heading}: {text}" if passage.heading else text


def current(ctx: Context) -> Embedding:
    """The store's own model, while it can be had: a new one takes over once it has caught up."""
    spaces = ctx.store.vectors.spaces()
    if spaces and spaces[0].model != ctx.settings.embedding_model:
        try:
            embedder = ctx.encoders.embedder(spaces[0].model)
            if embedder.fingerprint == spaces[0].fingerprint:
                return Embedding(embedder, spaces[0])
        except EncoderError:
            pass
    return configured(ctx)


def configured(ctx: Context) -> Embedding:
    embedder = ctx.encoders.embedder(ctx.settings.embedding_model)
    same = (s for s in ctx.store.vectors.spaces() if s.fingerprint == embedder.fingerprint)
    return Embedding(embedder, next(same, None))


def open_space(ctx: Context, embedder: Embedder) -> Space:
    with ctx.store.write():
        return ctx.store.vectors.open_space(embedder.name, embedder.fingerprint)


def embed_missing(ctx: Context, embedding: Embedding, among: Sequence[int] | None) -> int:
    """Each batch is committed, so an interrupted run resumes where it stopped."""
    store, embedder = ctx.store, embedding.embedder
    space = embedding.space or open_space(ctx, embedder)
    missing = store.vectors.lacking(space.id, among)
    for number, batch in enumerate(batches(missing, _BATCH)):
        ctx.progress("Embedding", number * _BATCH, len(missing))
        if passages := store.keywords.passages(batch):
            vectors = embedder.embed_passages([in_context(passage) for passage in passages])
            with store.write():
                ids = (passage.id for passage in passages)
                store.vectors.put(space.id, dict(zip(ids, vectors, strict=True)))
    return len(missing)
