"""Splits a stream into lines as they arrive, in bounded memory."""

import codecs
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from brain_cli.errors import InputError
from brain_cli.model import Item, Notice, Record, Skipped
from brain_cli.readers.encoding import decode_with_doubt, encoding_of
from brain_cli.readers.limits import MAX_FILE_BYTES, MAX_LINE_BYTES, MEGABYTE
from brain_cli.readers.source import Source
from brain_cli.readers.strings import note_text, without_colours

_ENOUGH_TO_TELL_ENCODING = 64


def read_lines(source: Source) -> Iterator[Item]:
    """A note for each line that is not blank."""
    for line in numbered_lines(source):
        if not isinstance(line, tuple):
            yield line
            continue
        number, text = line
        try:
            yield Record(note_text(without_colours(text).strip()))
        except InputError as error:
            yield Skipped(source.line(number), str(error))


def numbered_lines(
    source: Source, is_limited: Callable[[], bool] = lambda: True
) -> Iterator[tuple[int, str] | Skipped | Notice]:
    """Each line that is not blank, decoded by itself so that one cannot spoil another."""
    warned = False

    def limit() -> float:
        return MAX_LINE_BYTES if is_limited() else math.inf

    for number, data in enumerate(_split(as_utf8(source.chunks()), limit), 1):
        try:
            text, doubt = _decode_line(data, limit())
        except InputError as error:
            yield Skipped(source.line(number), str(error))
            continue
        if doubt and not warned:
            warned = True
            yield Notice(source.line(number), doubt)
        if text and not text.isspace():
            yield number, text


def _decode_line(data: bytes, limit: float) -> tuple[str, str | None]:
    if len(data) > limit:
        raise InputError(f"the line is longer than the limit of {MAX_LINE_BYTES // MEGABYTE} MB")
    return (
        (data.decode(), None) if data.isascii() and b"\0" not in data else decode_with_doubt(data)
    )


def as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 and UTF-32 become UTF-8, in which a line end is one byte. All else passes through."""
    start = b""
    for chunk in chunks:
        start += chunk
        if len(start) >= _ENOUGH_TO_TELL_ENCODING or (b"\n" in start and b"\0" not in start):
            break
    encoding = encoding_of(start[: len(start) // 4 * 4])
    everything = chain([start], chunks)
    if not encoding.startswith(("utf-16", "utf-32")):
        return everything
    return (text.encode() for text in codecs.iterdecode(everything, encoding, "replace"))


def _split(chunks: Iterable[bytes], limit: Callable[[], float]) -> Iterator[bytes]:
    """Lines without their ends. One that is too long is cut off a little past the limit."""
    line = bytearray()
    after_return, passed_over = False, 0
    for chunk in chunks:
        passed_over = passed_over + len(chunk) if len(line) > limit() else 0
        if passed_over > MAX_FILE_BYTES:
            raise InputError(
                f"a line runs past the limit of {MAX_FILE_BYTES // MEGABYTE} MB, so reading stopped"
            )
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        for piece in rest.splitlines(keepends=True):
            if len(line) <= limit():
                line += piece.rstrip(b"\r\n")
            if piece.endswith((b"\n", b"\r")):
                yield bytes(line)
                line.clear()
    if line:
        yield bytes(line)
