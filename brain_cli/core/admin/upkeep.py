"""What the command line needs for looking after a store, beyond the public methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brain_cli.core.admin.schedule import Schedule
from brain_cli.core.ingest.indexing import Indexer
from brain_cli.encoders.models import Models
from brain_cli.llm.protocol import LanguageModel, Usage
from brain_cli.model import Choice, Edge, Memory, Operation, Reporter
from brain_cli.results import Finding
from brain_cli.store.store import Store

if TYPE_CHECKING:
    from brain_cli.core.ingest.queue import ModelQueue


class Upkeep:
    def __init__(
        self,
        store: Store,
        models: Models,
        llm: LanguageModel | None,
        indexer: Indexer,
        reporter: Reporter,
        begin: Callable[[str], Operation],
    ) -> None:
        self._store = store
        self._models = models
        self._llm = llm
        self._reporter = reporter
        self._begin = begin
        self._indexer = indexer

    @property
    def passphrase(self) -> str | None:
        return self._store.db.passphrase

    @property
    def usage(self) -> Usage:
        return self._llm.usage if self._llm else Usage()

    @property
    def schedule(self) -> Schedule:
        return Schedule(self._store, self._begin("sleep").at)

    @property
    def is_behind(self) -> bool:
        return self._indexer.is_behind

    def catch_up(self) -> None:
        self._indexer.catch_up()

    def examine(self) -> list[Finding]:
        from brain_cli.core.admin import doctor

        return list(doctor.examine(self._store, self._models, self._llm))

    def repair(self) -> None:
        from brain_cli.store import erasure, health

        health.rebuild(self._store)
        if erasure.is_unfinished(self._store):
            erasure.scrub(self._store)
        self._indexer.index_or_warn(self._store.pending.queue("index"))

    def rekey(self, passphrase: str | None) -> None:
        """Closes the store. None decrypts it."""
        from brain_cli.store.rekey import rekey

        rekey(self._store, passphrase)

    def file_to_edit(self, note: Memory) -> Path | None:
        """Refuses a memory that is not the user's to edit."""
        from brain_cli.core.revisions import edit

        return edit.file_of(self._store, edit.editable(note))

    def settle(self, conflict: str, choice: Choice) -> str:
        """Returns the operation's id."""
        from brain_cli.core.revisions import review

        review.settle(self._store, operation := self._begin("review"), conflict, choice)
        return operation.id

    def understand(self, ids: Sequence[str], operation: Operation) -> list[Edge]:
        if not (queue := self._queue()):
            self._reporter.warn("--wait has no language model to wait for. See `brain config`.")
        return queue.understand_now(ids, operation) if queue else []

    def understand_in_background(self, id_: str) -> None:
        if queue := self._queue():
            queue.understand_in_background(id_, lambda: self._begin("link"))

    def _queue(self) -> ModelQueue | None:
        from brain_cli.core.ingest.queue import ModelQueue

        if not self._llm:
            return None
        return ModelQueue(self._store, self._llm, self._indexer, self._reporter)
