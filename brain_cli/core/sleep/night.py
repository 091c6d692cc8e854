"""What the phases of one sleep share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from brain_cli.core.context import Context
from brain_cli.errors import LanguageModelError
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import Memory, Operation

_T = TypeVar("_T")


class Check(NamedTuple):
    questions: int = 0
    before: float | None = None
    after: float | None = None
    kept: bool = True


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
class Night:
    ctx: Context
    operation: Operation
    scopes: tuple[str, ...]
    """Empty for all of them."""
    learned: list[str] = field(default_factory=list)
    insights: list[Memory] = field(default_factory=list)
    check: Check = field(default_factory=Check)
    model_is_down: bool = False

    def for_each(self, items: Sequence[_T], write: Callable[[_T], object]) -> Work:
        """Work that is one transaction and calls no model."""

        def do() -> int:
            with self.ctx.store.write(self.operation):
                for item in items:
                    write(item)
            return len(items)

        return Work(len(items), do)

    def model(self) -> LanguageModel | None:
        """The language model, while it works and the budget lasts."""
        model = self.ctx.llm
        affordable = model and model.usage.calls < self.ctx.settings.sleep_calls
        return model if affordable and not self.model_is_down else None

    def note_failure(self, error: Exception) -> None:
        self.model_is_down = self.model_is_down or isinstance(error, LanguageModelError)


Phase = Callable[[Night], Iterator[Work]]
