"""A document that is a zip of XML files, as Word's and EPUB's are."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile, ZipFile

from bs4 import BeautifulSoup
from bs4.element import Tag

from brain_cli.errors import InputError
from brain_cli.readers.limits import MAX_FILE_BYTES, MAX_PACKAGE_TEXT_BYTES, MEGABYTE
from brain_cli.readers.source import Source
from brain_cli.readers.strings import one_line

_TEXT_PARTS = (".xml", ".rels", ".html", ".xhtml", ".htm", ".opf", ".ncx")


@contextmanager
def opened(source: Source, what: str) -> Iterator[ZipFile]:
    source.check_size(MAX_FILE_BYTES)
    try:
        with ZipFile(source.seekable()) as package:
            parts = package.infolist()
            text = sum(p.file_size for p in parts if p.filename.lower().endswith(_TEXT_PARTS))
            if text > MAX_PACKAGE_TEXT_BYTES or sum(p.file_size for p in parts) > MAX_FILE_BYTES:
                limit = MAX_PACKAGE_TEXT_BYTES // MEGABYTE
                raise InputError(f"it unpacks to more than the limit of {limit} MB of text")
            yield package
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        RuntimeError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(f"not {what}, or one that is damaged or needs a password") from error


def xml(package: ZipFile, name: str) -> BeautifulSoup:
    """Empty if there is no such part."""
    return BeautifulSoup(package.read(name) if name in package.namelist() else b"", "xml")


def text_of(parent: Tag, name: str) -> str:
    found = parent.find(name)
    return one_line(found.get_text()) if found else ""
