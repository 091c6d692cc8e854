"""A named stream of bytes, read within the limits."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

from brain_cli.errors import InputError
from brain_cli.readers.limits import MAX_FILE_BYTES, MAX_NOTE_BYTES, MEGABYTE

if TYPE_CHECKING:
    import zipfile

Place: TypeAlias = "Path | zipfile.Path"

STANDARD_INPUT = "standard input"
_CHUNK_BYTES = 65_536


def start_of(file: Place, size: int = MAX_NOTE_BYTES) -> bytes:
    """Nothing, if it is not a file that can be read."""
    try:
        if file.is_file():
            with file.open("rb") as stream:
                return stream.read(size)
    except Exception:  # noqa: BLE001 - a damaged zip raises every kind of error.
        return b""
    return b""


def folder_of(place: Place) -> Place:
    return cast("Place", place.parent)


class Source:
    def __init__(self, stream: BinaryIO, name: str, place: Place | None = None) -> None:
        self.place = place
        self.name = name
        self._stream = stream
        self._peeked = b""

    @property
    def stem(self) -> str | None:
        return None if self.name == STANDARD_INPUT else PurePath(self.name).stem.strip() or None

    def beside(self, name: str) -> bytes:
        return start_of(folder_of(self.place) / name) if self.place else b""

    def line(self, number: int) -> str:
        return f"{self.name}:{number}"

    def peek(self, at_least: int = _CHUNK_BYTES) -> bytes:
        """The start of the input, which is still there to be read afterwards."""
        while len(self._peeked) < at_least and (chunk := self._available()):
            self._peeked += chunk
        return self._peeked

    def chunks(self) -> Iterator[bytes]:
        """The bytes as they arrive, never waiting for a buffer to fill."""
        peeked, self._peeked = self._peeked, b""
        if peeked:
            yield peeked
        while chunk := self._available():
            yield chunk

    def whole(self, limit: int = MAX_FILE_BYTES) -> bytes:
        self.check_size(limit)
        buffer = io.BytesIO()
        for chunk in self.chunks():
            buffer.write(chunk)
            self.check_size(limit, buffer.tell())
        return buffer.getvalue()

    def check_size(self, limit: int, size: int | None = None) -> None:
        if (size or self._size_on_disk()) > limit:
            raise InputError(
                f"larger than the limit of {limit // MEGABYTE:,} MB for its format; split it"
            )

    def seekable(self) -> BinaryIO:
        """A pipe is held in memory, since a temporary file would leave private text on disk."""
        return self._stream if self._stream.seekable() else io.BytesIO(self.whole())

    def _available(self) -> bytes:
        read = getattr(self._stream, "read1", self._stream.read)
        return read(_CHUNK_BYTES) or b""

    def _size_on_disk(self) -> int:
        """Zero when it is not known."""
        if not isinstance(self._stream, io.BufferedReader) or not self._stream.seekable():
            return 0
        position = self._stream.tell()
        size = self._stream.seek(0, io.SEEK_END)
        self._stream.seek(position)
        return size - position
