"""JSON Lines: a record on each line, or brain's own export."""

import json
import re
from collections.abc import Iterator
from typing import Any

from brain_cli.errors import InputError
from brain_cli.model import ExportLine, Item, Skipped
from brain_cli.readers.encoding import decode
from brain_cli.readers.lines import numbered_lines
from brain_cli.readers.records import record_from_json
from brain_cli.readers.source import Source
from brain_cli.readers.strings import clean

_EXPORT_KEY = "brain_export"
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|000[dD]|[dD][89a-fA-F])|\\r")

# Hand-written JSON often has a real tab inside a string.
DECODER = json.JSONDecoder(strict=False)


def read_json_lines(source: Source) -> Iterator[Item]:
    is_export: bool | None = None
    for line in numbered_lines(source):
        if not isinstance(line, tuple):
            yield line
            continue
        number, text = line
        where = source.line(number)
        try:
            value = DECODER.decode(text)
            if is_export is None:
                is_export = _is_export_header(value)
            item = _export_line(value, text, where) if is_export else record_from_json(value, where)
        except (ValueError, RecursionError) as error:
            item = Skipped(where, json_problem(error))
        yield item


def starts_as_export(start: bytes) -> bool:
    try:
        return _is_export_header(DECODER.decode(decode(start).lstrip().partition("\n")[0]))
    except (InputError, ValueError, RecursionError):
        return False


def json_problem(error: ValueError | RecursionError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return "the JSON has a number with too many digits"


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
