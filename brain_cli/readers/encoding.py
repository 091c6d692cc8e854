"""Works out how bytes spell their text."""

import codecs
import re
import unicodedata
from collections.abc import Generator

from brain_cli.errors import InputError
from brain_cli.model import Notice
from brain_cli.readers.code_pages import guess_code_page
from brain_cli.readers.strings import clean

_SAMPLE_BYTES = 8192
# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Bell, backspace and escape are left out: captured terminal output has them.
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_PLAIN_ASCII = re.compile(rb"[\0\t\n\r -~]*")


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
    encoding = wide_encoding(data)
    if encoding is None and _is_binary(data[:_SAMPLE_BYTES]):
        raise InputError("binary data, not text")
    try:
        text, doubt = data.decode(encoding or "utf-8"), None
    except UnicodeDecodeError:
        text, doubt = _salvage(data, encoding)
    if encoding and _is_binary(text[:_SAMPLE_BYTES].encode()):
        raise InputError("binary data, not text")
    return clean(text.lstrip("\ufeff")), doubt


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32 with its byte order, if the data starts like either."""
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_BYTES]
    if b"\0" not in sample:
        return None
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    # Any two ASCII letters make a Chinese character, so a stray NUL proves nothing.
    if _PLAIN_ASCII.fullmatch(sample) and max(even, odd) * 5 < len(sample):
        return None
    encoding = "utf-16-be" if even > odd else "utf-16-le"
    return encoding if _reads_as_text(sample, encoding) else None


def _reads_as_text(sample: bytes, encoding: str) -> bool:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeDecodeError:
        return False
    # Emoji may be newer than Python's tables, so only the first plane is checked.
    letters = {char for char in text if char <= "\uffff" and not char.isspace()}
    return len(text) > 1 and not {"Cc", "Cn", "Co"} & set(map(unicodedata.category, letters))


def _is_binary(sample: bytes) -> bool:
    controls = len(_CONTROL.findall(sample))
    # One stray NUL in a sentence or more is damage, not a sign of another format.
    nuls_allowed = len(sample) // 100 + (len(sample) > 40)
    return sample.count(0) > nuls_allowed or controls > max(2, len(sample) // 25)


def _salvage(data: bytes, encoding: str | None) -> tuple[str, str]:
    text = data.decode(encoding or "utf-8", "replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    if encoding or sound >= 2 * damaged or data.startswith(codecs.BOM_UTF8):
        return text, "some bytes are damaged, and appear as \ufffd"
    page = guess_code_page(data)
    doubt = f"not UTF-8, so read as {page}; if letters look wrong, save it as UTF-8"
    return data.decode(page, "replace"), doubt
