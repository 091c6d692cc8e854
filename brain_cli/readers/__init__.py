"""Turns bytes into values, with a file for each format. Parsers are imported on first use."""

from brain_cli.readers.dispatch import read
from brain_cli.readers.encoding import decode
from brain_cli.readers.folders import walk
from brain_cli.readers.formats import FORMATS, format_of, is_document, is_keyed_document
from brain_cli.readers.limits import MAX_FILE_BYTES, MAX_NOTE_CHARS
from brain_cli.readers.markup import find_links, find_tags
from brain_cli.readers.relative_times import parse_time
from brain_cli.readers.source import STANDARD_INPUT

__all__ = [
    "FORMATS",
    "MAX_FILE_BYTES",
    "MAX_NOTE_CHARS",
    "STANDARD_INPUT",
    "decode",
    "find_links",
    "find_tags",
    "format_of",
    "is_document",
    "is_keyed_document",
    "parse_time",
    "read",
    "walk",
]
