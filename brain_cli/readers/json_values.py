"""Tells what a parsed JSON value is: a conversation or a record."""

import json
from collections.abc import Iterable

from brain_cli.model import Item, Skipped
from brain_cli.readers.chatgpt import is_chatgpt, read_chatgpt
from brain_cli.readers.claude import is_claude, read_claude
from brain_cli.readers.field_names import field_positions
from brain_cli.readers.records import record_from
from brain_cli.readers.strings import quoted

# Hand-written JSON often has a real tab inside a string.
DECODER = json.JSONDecoder(strict=False)


def items_from(value: object, where: str) -> Iterable[Item]:
    if not isinstance(value, dict):
        return [Skipped(where, f'expected an object like {{"text": "..."}}, found {quoted(value)}')]
    if is_chatgpt(value):
        return read_chatgpt(value, where)
    if is_claude(value):
        return read_claude(value, where)
    values = list(value.values())
    fields = {field: values[index] for field, index in field_positions(tuple(value)).items()}
    return [record_from(fields, where)]


def json_problem(error: ValueError | RecursionError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return "the JSON has a number with too many digits"
