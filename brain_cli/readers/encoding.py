"""Turns bytes into text. chardet names the encoding."""

import re
from collections.abc import Generator

from brain_cli.errors import InputError
from brain_cli.model import Notice
from brain_cli.readers.strings import clean

_SAMPLE_CHARS = 8192
# Bell, backspace and escape are left out: captured terminal output has them.
_NOT_TEXT = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")


def encoding_of(data: bytes) -> str:
    """Of the encodings still in use. The library names none for terminal output."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)
    return (found["encoding"] or "utf-8").lower()


def decode(data: bytes) -> str:
    """Text with Unix line ends, or InputError for binary data."""
    return decode_with_doubt(data)[0]


def decode_noting(data: bytes, where: str) -> Generator[Notice, None, str]:
    """As `decode`, yielding a notice if the encoding is a guess."""
    text, doubt = decode_with_doubt(data)
    if doubt:
        yield Notice(where, doubt)
    return text


def decode_with_doubt(data: bytes) -> tuple[str, str | None]:
    """The text, and what is uncertain about it."""
    encoding = encoding_of(data)
    text = data.decode(encoding, "replace").lstrip("\ufeff")
    sample = text[:_SAMPLE_CHARS]
    # One stray NUL in a sentence or more is damage, not a sign of another format.
    if len(_NOT_TEXT.findall(sample)) > len(sample) // 50 + (len(sample) > 40):
        raise InputError("binary data, not text")
    doubt = None
    if not (encoding.startswith("utf") or text.isascii()):
        doubt = f"not UTF-8, so read as {encoding}; if letters look wrong, save it as UTF-8"
    elif "\ufffd" in text:
        doubt = "some bytes are damaged, and appear as \ufffd"
    return clean(text), doubt
