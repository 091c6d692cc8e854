"""Makes sense of what models really send."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from brain_cli.errors import BadReplyError

_MOST_STARTS = 50


def without_thinking(reply: str) -> str:
    """The block may be unopened, or cut off before its end."""
    return reply.rpartition("</think>")[2].partition("<think>")[0].lstrip()


def json_object(reply: str, required: Sequence[str]) -> dict[str, Any]:
    """The first object with these keys, whatever prose or fences stand around it."""
    text = without_thinking(reply)
    for start in [match.start() for match in re.finditer(r"\{", text)][:_MOST_STARTS]:
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if all(key in value for key in required):
            found: dict[str, Any] = value
            return found
    raise BadReplyError(f"the reply was not JSON with {' and '.join(required)}")


def listed(reply: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(value := reply.get(key), list):
        raise BadReplyError(f"the reply's {key} was not a list")
    return value


def text_of(item: Any, key: str | None = None, limit: int = 400) -> str:
    """One line of clean text, or nothing if the model put something else there."""
    value = item.get(key) if isinstance(item, dict) else None if key else item
    if not isinstance(value, str):
        return ""
    return " ".join(value.encode(errors="ignore").decode().replace("\0", "").split())[:limit]
