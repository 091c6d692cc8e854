"""The work that follows a commit: vectors, then edges. What cannot be done stays pending."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from brain_cli.core.ingest import embedding, links, similar
from brain_cli.core.ingest.mentions import Mentions
from brain_cli.encoders.models import Models
from brain_cli.errors import EncoderError, NotReadyError
from brain_cli.model import Memory, Reporter, batches
from brain_cli.store.locks import beside
from brain_cli.store.store import Store

_BATCH = 32
_SECONDS_BETWEEN_LOOKS = 0.2


class Indexer:
    def __init__(self, store: Store, models: Models, reporter: Reporter) -> None:
        self._store = store
        self._models = models
        self._reporter = reporter

    def index_or_warn(self, ids: Iterable[str]) -> None:
        try:
            self.index(self._store.pending.among("index", dict.fromkeys(ids)))
        except NotReadyError:
            pass
        except EncoderError as error:
            self._reporter.warn(
                f"{error}. Your words are saved and found by keyword; `brain sleep` tries again."
            )

    @property
    def is_behind(self) -> bool:
        """Are there notes that came while the embedder was not to be had?"""
        return self._store.is_writable and bool(self._store.pending.put_off_earlier("index", 1))

    def catch_up(self) -> None:
        """Index those notes if it now is, or wait for the process that is doing so."""
        if not self.is_behind:
            return None
        from filelock import FileLock, Timeout

        store = self._store
        try:
            embedding.current(store, self._models)
        except EncoderError as error:
            with store.write():
                waiting = store.pending.put_off_earlier("index")
                store.pending.put_off("index", waiting, str(error), blame=False)
            return None
        while True:
            lock = FileLock(beside(store.path, "indexing"), _SECONDS_BETWEEN_LOOKS, 0o600)
            with suppress(Timeout), lock:
                return self.index_or_warn(store.pending.put_off_earlier("index"))
            self._reporter.progress("Embedding in the background", 0, None)

    def index(self, ids: Sequence[str]) -> None:
        if not ids:
            return
        store, progress = self._store, self._reporter.progress
        try:
            passages = store.keywords.all_passage_ids(ids)
            embedding.embed_missing(
                store, embedding.current(store, self._models), passages, progress
            )
        except EncoderError as error:
            self._link(ids, None)
            with store.write():
                store.pending.put_off("index", ids, str(error), blame=False)
            raise
        # Looked up again, because the first vector opens the space.
        vectors = embedding.current(store, self._models)
        self._link(ids, vectors)
        embedding.embed_questions(store, vectors)

    def _link(self, ids: Sequence[str], vectors: embedding.Embedding | None) -> None:
        store = self._store
        mentions = Mentions(store)
        near = similar.Neighbours(store, vectors, len(ids)) if vectors else None
        for number, batch in enumerate(batches(ids, _BATCH)):
            self._reporter.progress("Linking", number * _BATCH, len(ids))
            linked = {edge.src for edge in store.edges.leaving(batch, ["similar"])}
            notes = [
                m
                for m in store.nodes.many(batch).values()
                if _takes_links(m) and m.id not in linked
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
                if vectors and vectors.space:
                    store.pending.finish("index", _embedded(store, vectors.space.id, batch))


def _embedded(store: Store, space: int, ids: Sequence[str]) -> list[str]:
    """One that another command has changed meanwhile has new passages, and stays pending."""
    lacking = store.vectors.lacking(space, store.keywords.all_passage_ids(ids))
    changed = {passage.node for passage in store.keywords.passages(lacking)}
    return [id_ for id_ in ids if id_ not in changed]


def _takes_links(memory: Memory) -> bool:
    return memory.origin != "derived" and memory.kind != "episode"
