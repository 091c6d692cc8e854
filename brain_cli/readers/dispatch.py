"""Hands a stream to the reader for its format."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import BinaryIO, cast

from brain_cli.errors import InputError
from brain_cli.model import Item, Skipped
from brain_cli.readers.formats import FORMATS
from brain_cli.readers.source import Source
from brain_cli.readers.strings import clean, quoted

Reader = Callable[[Source], Iterator[Item]]

# Named and not imported, so that a command pays only for the format it reads.
_READERS = {
    "markdown": ("markdown", "read_markdown"),
    "text": ("text", "read_text"),
    "html": ("web_page", "read_html"),
    "pdf": ("pdf", "read_pdf"),
    "csv": ("table", "read_csv"),
    "tsv": ("table", "read_tsv"),
    "json": ("json_file", "read_json"),
    "jsonl": ("json_lines", "read_json_lines"),
    "lines": ("lines", "read_lines"),
    "zip": ("archive", "read_zip"),
}


def read(stream: BinaryIO, name: str, format: str | None) -> Iterator[Item]:
    """Everything in the stream. Bad input is yielded as Skipped, and never raised."""
    source = Source(stream, clean(name))
    try:
        yield from _reader(_true_format(source, format))(source)
    except InputError as error:
        yield Skipped(source.name, clean(str(error)))
    except OSError as error:
        yield Skipped(source.name, clean(f"cannot be read: {error.strerror or error}"))


def _reader(format: str) -> Reader:
    if format not in _READERS:
        raise InputError(f"unknown format {quoted(format)}; use one of {', '.join(FORMATS)}")
    module, function = _READERS[format]
    return cast(Reader, getattr(import_module(f"brain_cli.readers.{module}"), function))


def _true_format(source: Source, format: str | None) -> str:
    if format == "jsonl" and re.match(rb"(?:\xef\xbb\xbf)?\s*+\[\s*+\{", source.peek(at_least=1)):
        return "json"
    return format or _sniff(source.peek())


def _sniff(start: bytes) -> str:
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    if b"{" not in start[:100]:
        return "text"

    from brain_cli.readers.json_lines import starts_as_export

    return "jsonl" if starts_as_export(start) else "text"
