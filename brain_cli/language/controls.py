"""A note must not move a terminal's cursor, retitle its window or reverse a line."""

from __future__ import annotations

import json
import re
from typing import Any

_BEYOND_ASCII = "\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_CONTROLS = re.compile(f"[\x00-\x08\x0b-\x1f{_BEYOND_ASCII}]")
# Line splitters break at the last two.
_LEFT_RAW_BY_JSON = re.compile(f"[{_BEYOND_ASCII}\u2028\u2029]")


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def json_line(value: Any) -> str:
    """With the controls escaped, so that it reads back the same."""
    text = json.dumps(value, ensure_ascii=False)
    return _LEFT_RAW_BY_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"
