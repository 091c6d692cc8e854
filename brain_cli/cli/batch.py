"""`--batch`: one JSON object in, one JSON document out, a line at a time."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from brain_cli.cli.invocation import Invocation
from brain_cli.errors import BrainError, InputError, UsageError

_LONGEST_LINE = 8_000_000


class Line:
    def __init__(self, raw: bytes) -> None:
        if len(raw) > _LONGEST_LINE:
            raise InputError(f"it is over the limit of {_LONGEST_LINE:,} bytes")
        try:
            self._fields = json.loads(raw.decode("utf-8-sig"))
            json.dumps(self._fields, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            raise InputError("it is not valid JSON in UTF-8") from None
        if not isinstance(self._fields, dict):
            raise InputError("it is not a JSON object")

    def text(self, name: str) -> str:
        if not isinstance(value := self._fields.get(name), str) or not value:
            raise InputError(f'it needs "{name}", as a string')
        return value

    def texts(self, name: str) -> list[str]:
        values = self._fields.get(name) or []
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise InputError(f'"{name}" must be a list of strings')
        return values


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    while raw := stream.readline(_LONGEST_LINE + 1):
        rest = raw
        while len(rest) > _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = stream.readline(_LONGEST_LINE + 1)
        yield raw


def run(cli: Invocation, given: object, handle: Callable[[Line], Any]) -> None:
    """`given` is the command's own argument, which a batch must not have."""
    if given:
        raise UsageError("With --batch, the input is standard input. Give no argument.")
    for number, raw in enumerate(_lines(cli.stdin()), 1):
        if not raw.strip():
            continue
        try:
            cli.out.document(handle(Line(raw)))
        except BrainError as error:
            cli.out.document({"error": f"line {number}: {error}"})
            cli.status = 1
