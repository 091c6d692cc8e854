"""JSON Lines: a record on each line, or brain's own export."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from brain_cli.errors import InputError
from brain_cli.model import ExportLine, Item, Skipped
from brain_cli.readers.encoding import decode
from brain_cli.readers.json_values import DECODER, items_from, json_problem
from brain_cli.readers.lines import numbered_lines
from brain_cli.readers.source import Source
from brain_cli.readers.strings import FENCE, clean

_EXPORT_KEY = "brain_export"
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


def read_json_lines(source: Source) -> Iterator[Item]:
    is_export: bool | None = None

    def is_limited() -> bool:
        """A line of an export holds a note's whole history."""
        return not is_export

    for line in numbered_lines(source, is_limited):
        if not isinstance(line, tuple):
            yield line
            continue
        number, text = line
        where = source.line(number)
        items: Iterable[Item]
        try:
            value = DECODER.decode(text)
            if is_export is None:
                is_export = _is_export_header(value)
            items = [_export_line(value, text, where)] if is_export else items_from(value, where)
        except (ValueError, RecursionError) as error:
            items = [] if FENCE.fullmatch(text) else [Skipped(where, json_problem(error))]
        yield from items


def starts_as_export(start: bytes) -> bool:
    return _is_export_header(_first_line(start)[0])


def starts_as_json_lines(start: bytes) -> bool:
    value, rest = _first_line(start)
    return _is_export_header(value) or (isinstance(value, dict) and bool(rest.strip()))


def _first_line(start: bytes) -> tuple[object, str]:
    """The value on the first line, or None if it is not JSON; and the text after it."""
    try:
        line, _, rest = decode(start).lstrip().partition("\n")
        return DECODER.decode(line), rest
    except (InputError, ValueError, RecursionError):
        return None, ""


def _is_export_header(value: object) -> bool:
    return isinstance(value, dict) and _EXPORT_KEY in value


def _export_line(value: object, text: str, where: str) -> ExportLine | Skipped:
    if not isinstance(value, dict):
        return Skipped(where, "a line of an export must be a JSON object")
    return ExportLine(where, _cleaned(value) if _UNSTORABLE_ESCAPE.search(text) else value)


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {clean(key): _cleaned(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_cleaned(inner) for inner in value]
    return clean(value) if isinstance(value, str) else value
