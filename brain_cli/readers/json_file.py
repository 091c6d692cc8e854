"""JSON: a record, a list of records, or a chat export."""

import json
import re
from collections.abc import Generator, Iterator

from brain_cli.errors import InputError
from brain_cli.model import Item, Skipped
from brain_cli.readers.claude import is_claude
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.field_names import field_positions
from brain_cli.readers.json_lines import read_json_lines, starts_as_json_lines
from brain_cli.readers.json_values import DECODER, items_from, json_problem
from brain_cli.readers.source import Source
from brain_cli.readers.strings import unfenced

_NOT_SPACE = re.compile(r"\S|\Z")
_NOT_SEPARATOR = re.compile(r"[^\s,]|\Z")


def read_json(source: Source) -> Iterator[Item]:
    if starts_as_json_lines(source.peek()):
        yield from read_json_lines(source)
        return
    text = unfenced((yield from decode_noting(source.whole(), source.name)))
    if not text or text.isspace():
        raise InputError("the file is empty")
    line, counted = 1, 0
    try:
        for position, value in _values(text):
            line += text.count("\n", counted, position)
            counted = position
            for record in _unwrapped(value):
                yield from items_from(record, source.line(line))
    except (ValueError, RecursionError) as error:
        where = source.line(error.lineno if isinstance(error, json.JSONDecodeError) else line)
        yield Skipped(where, f"{json_problem(error)}; nothing after it was read")


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each value with its position. A list is parsed an item at a time, since chats are huge."""
    position = _next(_NOT_SPACE, text, 0)
    while position < len(text):
        if text[position] == "[":
            end = yield from _list_items(text, position + 1)
        else:
            value, end = DECODER.raw_decode(text, position)
            yield position, value
        position = _next(_NOT_SPACE, text, end)


def _list_items(text: str, position: int) -> Generator[tuple[int, object], None, int]:
    while not text.startswith("]", position := _next(_NOT_SEPARATOR, text, position)):
        value, end = DECODER.raw_decode(text, position)
        yield position, value
        position = end
    return position + 1


def _next(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.search(text, position)
    return match.start() if match else len(text)


def _unwrapped(value: object) -> list[object]:
    """The records of {"notes": [...]}, whatever the key is, or else the value itself."""
    if not isinstance(value, dict) or is_claude(value):
        return [value]
    values, positions = list(value.values()), field_positions(tuple(value))
    own_words = (values[positions[field]] for field in ("text", "question") if field in positions)
    lists = [item for item in values if isinstance(item, list) and item and _is_note(item[0])]
    if len(lists) != 1 or any(isinstance(words, str) for words in own_words):
        return [value]
    return lists[0]


def _is_note(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    fields = field_positions(tuple(value))
    return "text" in fields or "question" in fields or "mapping" in value or is_claude(value)
