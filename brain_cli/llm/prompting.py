"""Builds prompts from the text files beside it, and keeps them within the context."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from brain_cli.language.pieces import count_tokens
from brain_cli.llm.protocol import LanguageModel, Prompt

_MARGIN = 1.3
_FRAMING_TOKENS = 120


def load(name: str, reply_tokens: int) -> Prompt:
    """A file holds the instructions, then examples: `=== user`, `=== assistant`, in turn."""
    text = (Path(__file__).parent / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    system, *shown = text.split("\n=== user\n")
    examples = (example.partition("\n=== assistant\n") for example in shown)
    return Prompt(system.strip(), "", reply_tokens, tuple((u, a.strip()) for u, _, a in examples))


def room(model: LanguageModel, prompt: Prompt) -> int:
    """Tokens left for the user's text. The count is an estimate, hence the margin."""
    fixed = count_tokens(" ".join([prompt.system, *(t for pair in prompt.examples for t in pair)]))
    return int((model.context_tokens - prompt.reply_tokens - _FRAMING_TOKENS) / _MARGIN) - fixed


def quote(text: str, tokens: int) -> str:
    """As one JSON string, so nothing in a note can pass for the prompt's own structure."""
    text = text[: tokens * 12]
    while (size := count_tokens(quoted := json.dumps(text, ensure_ascii=False))) > max(tokens, 2):
        text = text[: int(len(text) * tokens / size * 0.98)]
    return quoted


def object_schema(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
