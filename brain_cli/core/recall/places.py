"""Where a hit's words are: in its file as that is now, or else in its note."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from brain_cli import readers
from brain_cli.core.revisions import edit
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import InputError
from brain_cli.model import Memory
from brain_cli.store.store import Store


def locate(store: Store, memory: Memory, start: int) -> tuple[Path | None, int]:
    """The file, if it is a text file, and the line of this offset into the note's text."""
    text, line = memory.text, memory.text.count("\n", 0, start) + 1
    if not (path := edit.file_of(store, memory)):
        return None, line
    with suppress(OSError, InputError), path.open("rb") as file:
        saved = "\n".join(readers.decode(file.read(4 * readers.MAX_NOTE_CHARS)).split("\r\n"))
        # The note may lack the file's front matter, but the two end alike.
        rest = text[start:]
        found = saved.rfind(rest) if rest in saved else saved.find(rest.partition("\n")[0])
        line = saved.count("\n", 0, found) + 1 if found >= 0 else line
    return path, line


def lines(store: Store, memory: Memory, first: int, last: int | None) -> list[str]:
    """They are counted as the file's are, though the note may lack its front matter."""
    start = memory.text.rstrip().rfind("\n") + 1
    shift = locate(store, memory, start)[1] - memory.text.count("\n", 0, start)
    own = Resolver(store).of(memory).reading.text.removesuffix("\n").split("\n")
    return own[max(first - shift, 0) : None if last is None else max(last - shift + 1, 0)]
