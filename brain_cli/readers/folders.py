"""Lists the files of a folder that can be read as notes."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING

from brain_cli.errors import InputError
from brain_cli.model import MIRROR_MARK, LeftOut, Skipped
from brain_cli.readers.companions import is_companion
from brain_cli.readers.encoding import decode
from brain_cli.readers.formats import TABLE, format_of
from brain_cli.readers.limits import MAX_NESTING, MAX_NOTE_BYTES
from brain_cli.readers.source import start_of
from brain_cli.readers.strings import clean

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    IgnoreRules = tuple[tuple[Path, GitIgnoreSpec], ...]

_LOGSEQ_COPIES = (("logseq", "bak"), ("logseq", "version-files"))


def walk(folder: Path) -> Iterator[Path | Skipped | LeftOut]:
    """Files of known formats, depth first and sorted by name. The others are counted."""
    return _Walk(folder).inside(folder, rules=(), depth=0)


def is_private(path: PurePath) -> bool:
    """Whether the path's last part is hidden, or is a program's own copy of the notes."""
    return path.name.startswith((".", "__MACOSX")) or path.parts[-2:] in _LOGSEQ_COPIES


def of_unknown_format(path: PurePath) -> LeftOut:
    return LeftOut(f"{clean(path.suffix.lower())} files" if path.suffix else "files with no ending")


def _is_a_mailbox(path: Path) -> bool:
    """Thunderbird gives its mailboxes no ending."""
    return not path.suffix and bool(
        re.match(TABLE["mbox"].starts, start_of(path, 300).decode("latin-1"))
    )


def _start(path: PurePosixPath) -> bytes | None:
    return start_of(Path(path), 65_536) if os.path.exists(path) else None  # noqa: PTH110 - never raises


class _Walk:
    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._visited: set[str] = set()

    def inside(
        self, folder: Path, rules: IgnoreRules, depth: int
    ) -> Iterator[Path | Skipped | LeftOut]:
        real = os.path.realpath(folder)
        if real in self._visited:
            return
        self._visited.add(real)
        if depth > MAX_NESTING:
            yield _skipped(folder, f"more than {MAX_NESTING} folders deep")
            return
        try:
            paths = sorted(folder.iterdir(), key=lambda path: path.name)
            rules = (*_own_rules(folder), *rules)
        except (OSError, InputError) as error:
            yield _unreadable(folder, error)
            return
        if depth and any(path.name.startswith(MIRROR_MARK) for path in paths):
            return
        for path in paths:
            if not is_private(path):
                yield from self._entry(path, rules, depth)

    def _entry(
        self, path: Path, rules: IgnoreRules, depth: int
    ) -> Iterator[Path | Skipped | LeftOut]:
        try:
            if path.is_symlink() and self._leads_back(path):
                return
            mode = path.stat().st_mode
        except OSError as error:
            # A dangling link may be a folder on a disk that is not mounted.
            if (format_of(path) or not path.suffix) and not _is_ignored(path, rules):
                yield _unreadable(path, error)
            return
        if stat.S_ISDIR(mode):
            if not _is_ignored(path, rules, is_folder=True):
                yield from self.inside(path, rules, depth + 1)
        elif _is_ignored(path, rules) or is_companion(PurePosixPath(path), _start):
            return
        elif format_of(path) or _is_a_mailbox(path):
            yield path if stat.S_ISREG(mode) else _skipped(path, "not a regular file")
        else:
            yield of_unknown_format(path)

    def _leads_back(self, link: Path) -> bool:
        """Whether a link points into the folder or above it, which would repeat its notes."""
        target = Path(os.path.realpath(link))
        return target.is_relative_to(self._root) or self._root.is_relative_to(target)


def _own_rules(folder: Path) -> IgnoreRules:
    file = folder / ".gitignore"
    if not file.is_file():
        return ()

    from pathspec import GitIgnoreSpec

    try:
        with file.open("rb") as stream:
            lines = decode(stream.read(MAX_NOTE_BYTES)).split("\n")
    except (OSError, InputError) as error:
        # Going on without the rules would take in what the user meant to keep out.
        raise InputError("its .gitignore is not readable text") from error
    return ((folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))),)


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed pattern, where pathspec raises."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: Path, rules: IgnoreRules, *, is_folder: bool = False) -> bool:
    """The nearest .gitignore that mentions the path decides."""
    for folder, spec in rules:
        relative = path.relative_to(folder).as_posix() + ("/" if is_folder else "")
        if (ignored := spec.check_file(relative).include) is not None:
            return ignored
    return False


def _unreadable(path: Path, error: Exception) -> Skipped:
    return _skipped(path, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def _skipped(path: Path, reason: str) -> Skipped:
    return Skipped(clean(str(path)), clean(reason))
