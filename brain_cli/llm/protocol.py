"""What the core needs from a language model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol


@dataclass
class Usage:
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    """In US dollars, if the model's price is known."""

    def since(self, before: Usage) -> Usage:
        cost = self.cost and self.cost - (before.cost or 0.0)
        return Usage(self.calls - before.calls, self.tokens - before.tokens, cost)


class Prompt(NamedTuple):
    system: str
    user: str
    reply_tokens: int
    examples: tuple[tuple[str, str], ...] = ()


class Tool(NamedTuple):
    """Something that the model may ask for before it replies."""

    name: str
    description: str
    parameters: Mapping[str, str]
    """The meaning of each. `run` is given them in this order, as strings."""
    run: Callable[..., str]


class LanguageModel(Protocol):
    """Its methods and properties raise LanguageModelError."""

    name: str
    usage: Usage
    last_sent: str
    """The messages of the last request, as they left."""

    @property
    def host(self) -> str: ...

    @property
    def context_tokens(self) -> int: ...

    @property
    def is_small(self) -> bool:
        """It is known to have only a few billion parameters."""

    def masked(self, part: str, whole: str) -> str:
        """Part of a text as it may be sent. Secrets are hidden from a model elsewhere."""

    def warm_up(self) -> None:
        """Start any slow loading, and return at once."""

    def reply(
        self, prompt: Prompt, on_text: Callable[[str], None], tools: Sequence[Tool] = ()
    ) -> str:
        """A whole reply. `on_text` is given all of it so far, each time that it grows."""

    def structured(self, prompt: Prompt, schema: Mapping[str, Any]) -> dict[str, Any]:
        """A JSON object with every key that the schema requires. Their values are unchecked."""
