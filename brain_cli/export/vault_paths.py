"""Give each memory a path in a vault that is safe, unique and portable."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

from brain_cli.export.names import document_path, label
from brain_cli.model import Kind, Memory

_FOLDERS: dict[Kind, str] = {
    "correction": "Corrections",
    "preference": "Profile",
    "profile": "Profile",
    "insight": "Insights",
}
# What Windows forbids in a name, what ends a wikilink's target, and what cannot be encoded.
_UNSAFE = re.compile(r'[<>:"/\\|?*#^\[\]\x00-\x1f\x7f-\x9f\ud800-\udfff]')
_DEVICE = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.I)
# Both leave room for an id, an ending and the vault's own path within Windows' 260 characters.
_NAME_BYTES = 160
_PATH_CHARACTERS = 180


def assign_paths(memories: Sequence[Memory]) -> dict[str, PurePosixPath]:
    """Each memory's path below the vault, without the `.md`."""
    vault = _Vault()
    return {memory.id: vault.claim(memory) for memory in sorted(memories, key=_precedence)}


def _precedence(memory: Memory) -> tuple[bool, bool, bool, bool, float, str]:
    """The name goes first to the note that the user's own wikilinks are likely to mean."""
    path = document_path(memory)
    return (
        path is None,
        path is not None and safe_name(path.stem) != path.stem,
        memory.kind == "insight",
        memory.status != "current",
        memory.first_at.timestamp(),
        memory.id,
    )


class _Vault:
    """The names given out so far, compared as a case-insensitive file system would."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._names: set[str] = set()
        self._folders: dict[str, PurePosixPath] = {}

    def claim(self, memory: Memory) -> PurePosixPath:
        original = document_path(memory)
        if original:
            name = safe_name(original.stem)
            folder = self._folder(_safe_folders(original, name))
        else:
            name = safe_name(label(memory).rstrip("…"))
            folder = self._folder([_FOLDERS.get(memory.kind, "Notes")])
        mark = safe_name(memory.id[:6])
        numbered = (f"{name} {mark} {number}" for number in itertools.count(2))
        paths = (folder / each for each in itertools.chain([name, f"{name} {mark}"], numbered))
        path = next(path for path in paths if self._is_free(path, invented=not original))
        self._paths.add(_folded(str(path)))
        self._names.add(_folded(path.name))
        return path

    def _is_free(self, path: PurePosixPath, *, invented: bool) -> bool:
        # Obsidian finds [[name]] in any folder, so a name of ours must not shadow the user's.
        if invented:
            return _folded(path.name) not in self._names
        return _folded(str(path)) not in self._paths

    def _folder(self, parts: Sequence[str]) -> PurePosixPath:
        folder = PurePosixPath()
        for part in parts:
            folder = self._folders.setdefault(_folded(str(folder / part)), folder / part)
        return folder


def _safe_folders(original: PurePosixPath, name: str) -> list[str]:
    parts = [safe_name(part) for part in original.parent.parts if part.strip("/. ")]
    while parts and len("/".join([*parts, name])) > _PATH_CHARACTERS:
        parts.pop()
    return parts


def safe_name(words: str) -> str:
    name = re.sub(" +", " ", _UNSAFE.sub(" ", words)) if _UNSAFE.search(words) else words
    # A leading dot hides a file from Obsidian; Windows drops a trailing dot or space.
    name = name.lstrip(". ").encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    # Otherwise a folder could clash with a note, and [[a.md]] would lead to `a.md`, not `a.md.md`.
    name = re.sub(r"(?i)\.(md)$", r" \1", name)
    return _DEVICE.sub(r"\1_", name) or "Untitled"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
