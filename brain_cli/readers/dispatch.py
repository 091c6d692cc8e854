"""Hands a stream to the reader for its format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import BinaryIO, cast

from brain_cli.errors import InputError
from brain_cli.model import Item, Skipped
from brain_cli.readers.encoding import encoding_of
from brain_cli.readers.formats import FORMATS, TABLE, format_of, recognised
from brain_cli.readers.source import STANDARD_INPUT, Place, Source
from brain_cli.readers.strings import clean, quoted

Reader = Callable[[Source], Iterator[Item]]
_STRUCTURED = re.compile(r'\s*(?:<[?!a-zA-Z]|\{\\rtf|[\[\s]*\{\s*"|BEGIN:V[A-Z]+\n|bplist)')


def read(
    stream: BinaryIO, name: str, format: str | None, place: Place | None = None
) -> Iterator[Item]:
    """Everything in the stream. Bad input is yielded as Skipped, and never raised.

    With no format, its name and its start decide.
    """
    source = Source(stream, clean(name), place)
    try:
        yield from _reader(_true_format(source, format))(source)
    except InputError as error:
        yield Skipped(source.name, clean(str(error)))
    except OSError as error:
        yield Skipped(source.name, clean(f"cannot be read: {error.strerror or error}"))


def _reader(format: str) -> Reader:
    if format not in TABLE:
        raise InputError(f"unknown format {quoted(format)}; use one of {', '.join(FORMATS)}")
    module, _, function = TABLE[format].reader.partition(".")
    return cast(Reader, getattr(import_module(f"brain_cli.readers.{module}"), function))


def _true_format(source: Source, stated: str | None) -> str:
    format = stated or format_of(PurePath(source.name))
    if format == "jsonl" and re.match(rb"(?:\xef\xbb\xbf)?\s*+\[\s*+\{", source.peek(at_least=1)):
        return "json"
    if format and (
        stated not in (None, "json") or not any(format in f.among for f in TABLE.values())
    ):
        return format
    data = source.peek()
    start = clean(data.decode(encoding_of(data), "replace").lstrip("\ufeff"))
    return recognised(start, format) or _of_unknown_ending(source, start)


def _of_unknown_ending(source: Source, start: str) -> str:
    if "{" in start[:100]:
        from brain_cli.readers.json_lines import starts_as_export

        if starts_as_export(source.peek()):
            return "jsonl"
    if source.name != STANDARD_INPUT and _STRUCTURED.match(start):
        raise InputError("markup of a kind that is not known; --format text keeps it as it is")
    return "text"
