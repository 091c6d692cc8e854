"""PDF: the text layer, as one note."""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from brain_cli.errors import InputError
from brain_cli.model import Item, Notice, Record
from brain_cli.readers.limits import MAX_NOTE_CHARS
from brain_cli.readers.source import Source
from brain_cli.readers.strings import TOO_LONG, note_text
from brain_cli.readers.text import date_in_name

if TYPE_CHECKING:
    from pypdf import PageObject

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)[-\xad\u2010] ?\n([^\W\d_]+)")


def read_pdf(source: Source) -> Iterator[Item]:
    texts: list[str] = []
    damaged = length = 0
    for page in _pages(source.whole()):
        text = _page_text(page)
        if text is None:
            damaged += 1
        elif text:
            texts.append(text)
            length += len(text)
        if length > MAX_NOTE_CHARS:
            raise InputError(TOO_LONG)
    if not texts:
        raise InputError(
            "the PDF's pages are damaged"
            if damaged
            else "the PDF has no text layer; if it is a scan, run OCR on it first"
        )
    if damaged:
        yield Notice(source.name, f"damaged pages are left out: {damaged}")
    yield Record(
        note_text(_rejoined("\n\n".join(texts))), title=source.stem, at=date_in_name(source)
    )


def _rejoined(text: str) -> str:
    """A word that the layout broke is whole again. It keeps a hyphen that it has elsewhere."""
    hyphenated = set(re.findall(r"\b\w++-\w+", text.lower()))

    def whole(match: re.Match[str]) -> str:
        is_compound = f"{match[1]}-{match[2]}".lower() in hyphenated or not match[2].islower()
        return f"{match[1]}{'-' * is_compound}{match[2]}"

    return _BROKEN_WORD.sub(whole, text).replace("\xad", "")


def _pages(data: bytes) -> list[PageObject]:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    _silence_pypdf()
    try:
        return list(PdfReader(io.BytesIO(data)).pages)
    except FileNotDecryptedError as error:
        raise InputError("the PDF needs a password; save a copy without one") from error
    except Exception as error:  # pypdf raises every kind of error for a damaged file.
        raise InputError("not a PDF, or a damaged one") from error


def _page_text(page: PageObject) -> str | None:
    """None for a damaged page."""
    try:
        text = page.extract_text()
    except Exception:  # noqa: BLE001 - pypdf raises every kind of error for a damaged page.
        return None
    # A search for "find" would miss a word that is set with the fi ligature.
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text).strip()


@cache
def _silence_pypdf() -> None:
    """With no handler, its remarks on every small repair would be printed."""
    import logging

    logger = logging.getLogger("pypdf")
    logger.addHandler(logging.NullHandler())
    logger.propagate = False
