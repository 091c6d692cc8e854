"""Chooses the embedder that fits the store's vectors, and fills in those that are missing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain_cli.encoders.models import Models
from brain_cli.encoders.protocols import Embedder
from brain_cli.errors import EncoderError, NotReadyError
from brain_cli.language import markup, terms
from brain_cli.model import Passage, Progress, batches
from brain_cli.store.store import Store
from brain_cli.store.vectors import Space

_BATCH = 64
_LONG_PASSAGE_CHARS = 400
_CHARS_FOR_NAMES = 500
_LONGEST_SPEAKER = 3


class Embedding(NamedTuple):
    embedder: Embedder
    space: Space | None
    """None until the embedder's first vector is stored."""


def in_context(passage: Passage, text: str) -> str:
    return f"{passage.heading}: {text}" if passage.heading else text


def as_embedded(passage: Passage) -> str:
    """A quarter of a long passage's tokens are signs and addresses, which say little."""
    words = markup.only_words(passage.text) if len(passage.text) > _LONG_PASSAGE_CHARS else ""
    return in_context(passage, words or passage.text)


def current(store: Store, models: Models) -> Embedding:
    """The store's own model, while it can be had: a new one takes over once it has caught up."""
    spaces = store.vectors.spaces()
    if spaces and spaces[0].model != models.embedding_model:
        try:
            embedder = models.embedder(spaces[0].model)
            if embedder.fingerprint == spaces[0].fingerprint:
                return Embedding(embedder, spaces[0])
        except NotReadyError:
            raise
        except EncoderError:
            pass
    return configured(store, models)


def configured(store: Store, models: Models) -> Embedding:
    embedder = models.embedder()
    same = (s for s in store.vectors.spaces() if s.fingerprint == embedder.fingerprint)
    return Embedding(embedder, next(same, None))


def open_space(store: Store, embedding: Embedding) -> Space:
    if embedding.space:
        return embedding.space
    with store.write():
        return store.vectors.open_space(embedding.embedder.name, embedding.embedder.fingerprint)


def embed_missing(
    store: Store, embedding: Embedding, among: Sequence[int] | None, progress: Progress
) -> int:
    """Each batch is committed, so an interrupted run resumes where it stopped."""
    space = open_space(store, embedding)
    missing = store.vectors.lacking(space.id, among)
    for number, batch in enumerate(batches(missing, _BATCH)):
        progress("Embedding", number * _BATCH, len(missing))
        if passages := store.keywords.passages(batch):
            vectors = embedding.embedder.embed_passages([as_embedded(p) for p in passages])
            with store.write():
                ids = (passage.id for passage in passages)
                store.vectors.put(space.id, dict(zip(ids, vectors, strict=True)))
    return len(missing)


def embed_questions(store: Store, embedding: Embedding) -> int:
    """Give a vector to each judged question that has none yet."""
    space = open_space(store, embedding)
    lacking = store.episodes.lacking_vectors(space.id)
    for batch in batches(lacking, _BATCH):
        asked = {episode.id: without_speakers(store, episode.question)[1] for episode in batch}
        found = {id_: embedding.embedder.embed_query(question) for id_, question in asked.items()}
        with store.write():
            for id_, vector in found.items():
                store.episodes.put_vector(id_, space.id, vector)
    return len(lacking)


def without_speakers(store: Store, text: str) -> tuple[tuple[str, ...], str]:
    """A speaker's name draws a question's vector toward every turn that greets them."""
    words = list(re.finditer(r"[\w'’]+", text[:_CHARS_FOR_NAMES]))
    spans = [
        (first.start(), last.end())
        for index, first in enumerate(words)
        for last in reversed(words[index : index + _LONGEST_SPEAKER])
    ]
    phrases = {span: terms.phrase(text[span[0] : span[1]]) for span in spans}
    known = store.names.speakers(phrases.values())
    named = {span: phrase for span, phrase in phrases.items() if phrase in known}
    rest = text
    for start, stop in named:
        rest = rest[:start] + "\0" * (stop - start) + rest[stop:]
    rest = rest.replace("\0", "")
    return tuple(dict.fromkeys(named.values())), rest if terms.key_terms(rest) else text
