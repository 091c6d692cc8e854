"""What the core needs from a language model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol


@dataclass
class Usage:
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    """In US dollars, if the model's price is known."""


class Prompt(NamedTuple):
    system: str
    user: str
    reply_tokens: int
    examples: tuple[tuple[str, str], ...] = ()


class LanguageModel(Protocol):
    """Its methods raise LanguageModelError."""

    name: str
    context_tokens: int
    usage: Usage

    def warm_up(self) -> None:
        """Start any slow loading, and return at once."""

    def stream(self, prompt: Prompt, on_text: Callable[[str], None]) -> None: ...

    def structured(self, prompt: Prompt, schema: Mapping[str, Any]) -> dict[str, Any]:
        """A JSON object with every key that the schema requires. Their values are unchecked."""
