"""A named stream of bytes, read within the limits."""

import io
from collections.abc import Iterator
from pathlib import PurePath
from typing import BinaryIO

from brain_cli.errors import InputError
from brain_cli.readers.limits import MAX_FILE_BYTES, MEGABYTE

STANDARD_INPUT = "standard input"
_CHUNK_BYTES = 65_536


class Source:
    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name = name
        self._stream = stream
        self._peeked = b""

    @property
    def stem(self) -> str | None:
        return None if self.name == STANDARD_INPUT else PurePath(self.name).stem.strip() or None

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
        too_large = InputError(
            f"larger than the limit of {limit // MEGABYTE} MB for its format; split it"
        )
        if self._size_on_disk() > limit:
            raise too_large
        buffer = io.BytesIO()
        for chunk in self.chunks():
            buffer.write(chunk)
            if buffer.tell() > limit:
                raise too_large
        return buffer.getvalue()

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
