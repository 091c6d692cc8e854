"""Works through the notes that wait for the language model, within a budget of calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from brain_cli.core.ingest.indexing import Indexer
from brain_cli.core.ingest.understand import MOST_CALLS, understand
from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import PROFILE_KINDS, SAID_KINDS, Edge, Filters, Memory, Operation, Reporter
from brain_cli.store.locks import beside
from brain_cli.store.store import Store

MOST_ATTEMPTS = 3
_MOST_IN_BACKGROUND = 10
_SECONDS_RECENT = 60


class ModelQueue:
    def __init__(
        self, store: Store, model: LanguageModel, indexer: Indexer, reporter: Reporter
    ) -> None:
        self._store = store
        self._model = model
        self._indexer = indexer
        self._reporter = reporter

    def work_through(
        self, ids: Sequence[str], work: Callable[[Memory], object], most_calls: float
    ) -> int:
        """One bad reply holds up only its own memory. A model that is down stops the queue."""
        store, done = self._store, 0
        for number, id_ in enumerate(ids):
            if self._model.usage.calls + MOST_CALLS > most_calls:
                break
            memory = store.nodes.get(id_)
            if not memory or not store.pending.has("understand", id_):
                continue
            self._reporter.progress(f"Asking {self._model.name}", number, len(ids))
            try:
                work(memory)
                done += 1
            except LanguageModelError as error:
                own_fault = isinstance(error, BadReplyError)
                with store.write():
                    store.pending.put_off("understand", [id_], str(error), blame=own_fault)
                if not own_fault:
                    raise
                self._reporter.warn(f"{store.nodes.short_id(id_)} stays pending: {error}.")
        return done

    def understand(self, note: Memory, operation: Operation) -> list[Edge]:
        nodes = self._store.nodes
        links = understand(self._store, self._model, note, operation)
        traits = nodes.ids(Filters(kinds=PROFILE_KINDS))
        self._indexer.index_or_warn([*(fact.id for fact in nodes.facts_of(note.id)), *traits])
        return links

    def understand_now(self, ids: Sequence[str], operation: Operation) -> list[Edge]:
        """For `add --wait` and the warm process, where a model that is down is only a warning."""
        links: list[Edge] = []
        try:
            self.work_through(
                ids, lambda note: links.extend(self.understand(note, operation)), float("inf")
            )
        except LanguageModelError as error:
            self._reporter.warn(
                f"{error}. Your words are saved, and `brain sleep` links them later."
            )
        return links

    def understand_in_background(self, id_: str, begin: Callable[[], Operation]) -> None:
        """One worker at a time links the latest few notes, so a loop of adds starts no crowd."""
        from filelock import FileLock, Timeout

        store, tried = self._store, set[str]()
        note = store.nodes.get(id_)
        latest = Filters(kinds=SAID_KINDS, scopes=(note.scope,) if note else ())
        since = begin().at - _SECONDS_RECENT
        with suppress(Timeout), FileLock(beside(store.path, "linking"), timeout=0, mode=0o600):
            while note and len(tried) < _MOST_IN_BACKGROUND:
                tried.add(note.id)
                self.understand_now([note.id], begin())
                if store.pending.has("understand", note.id):
                    break
                others = reversed(store.nodes.newest(latest, _MOST_IN_BACKGROUND))
                waiting = (m for m in others if store.pending.has("understand", m.id))
                note = next(
                    (m for m in waiting if m.at.timestamp() > since and m.id not in tried), None
                )
