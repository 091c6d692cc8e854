"""Hands a stream to the reader for its format."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from brain_cli.errors import InputError
from brain_cli.model import Item, Skipped
from brain_cli.readers.archive import read_zip
from brain_cli.readers.formats import FORMATS
from brain_cli.readers.json_file import read_json
from brain_cli.readers.json_lines import read_json_lines, starts_as_export
from brain_cli.readers.lines import read_lines
from brain_cli.readers.markdown import read_markdown
from brain_cli.readers.pdf import read_pdf
from brain_cli.readers.source import Source
from brain_cli.readers.strings import clean, quoted
from brain_cli.readers.table import read_csv, read_tsv
from brain_cli.readers.text import read_text
from brain_cli.readers.web_page import read_html

_READERS: dict[str, Callable[[Source], Iterator[Item]]] = {
    "markdown": read_markdown,
    "text": read_text,
    "html": read_html,
    "pdf": read_pdf,
    "csv": read_csv,
    "tsv": read_tsv,
    "json": read_json,
    "jsonl": read_json_lines,
    "lines": read_lines,
    "zip": lambda source: read_zip(source, read),
}


def read(stream: BinaryIO, name: str, format: str | None) -> Iterator[Item]:
    """Everything in the stream. Bad input is yielded as Skipped, and never raised."""
    source = Source(stream, clean(name))
    try:
        format = format or _sniff(source.peek())
        if format not in _READERS:
            raise InputError(f"unknown format {quoted(format)}; use one of {', '.join(FORMATS)}")
        yield from _READERS[format](source)
    except InputError as error:
        yield Skipped(source.name, clean(str(error)))
    except OSError as error:
        yield Skipped(source.name, clean(f"cannot be read: {error.strerror or error}"))


def _sniff(start: bytes) -> str:
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    return "jsonl" if starts_as_export(start) else "text"
