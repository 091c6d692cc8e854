"""What the phases of one sleep share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from brain_cli.config import Settings
from brain_cli.core.ingest.indexing import Indexer
from brain_cli.core.ingest.queue import ModelQueue
from brain_cli.encoders.models import Models
from brain_cli.errors import LanguageModelError
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import Memory, Operation, Reporter
from brain_cli.results import Check
from brain_cli.store.store import Store

_T = TypeVar("_T")


class Work(NamedTuple):
    """Part of a phase's plan. A dry run adds up `planned`; a real one calls `do`."""

    planned: int
    do: Callable[[], int]
    """Returns how many things it changed."""
    counted: bool = True

    def uncounted(self) -> Work:
        """Bookkeeping, which the report leaves out."""
        return self._replace(counted=False)


@dataclass
class SleepRun:
    store: Store
    models: Models
    llm: LanguageModel | None
    settings: Settings
    reporter: Reporter
    operation: Operation
    scopes: tuple[str, ...]
    """Empty for all of them."""
    is_dry: bool
    learned: list[str] = field(default_factory=list)
    insights: list[Memory] = field(default_factory=list)
    check: Check = field(default_factory=Check)
    model_is_down: bool = False
    has_read: bool = False

    @property
    def now(self) -> float:
        return self.operation.at

    @property
    def indexer(self) -> Indexer:
        return Indexer(self.store, self.models, self.reporter)

    def queue(self, model: LanguageModel) -> ModelQueue:
        return ModelQueue(self.store, model, self.indexer, self.reporter)

    def for_each(self, items: Sequence[_T], write: Callable[[_T], object]) -> Work:
        """Work that is one transaction and calls no model."""

        def do() -> int:
            with self.store.write(self.operation):
                for item in items:
                    write(item)
            return len(items)

        return Work(len(items), do)

    def model(self) -> LanguageModel | None:
        """The language model, while it works and the budget lasts."""
        model = self.llm
        affordable = model and model.usage.calls < self.settings.sleep_calls
        return model if affordable and not self.model_is_down else None

    def note_failure(self, error: Exception) -> None:
        self.model_is_down = self.model_is_down or isinstance(error, LanguageModelError)


Phase = Callable[[SleepRun], Iterator[Work]]
