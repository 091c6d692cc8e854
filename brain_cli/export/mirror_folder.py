"""A folder with a Markdown copy of each of some notes. It touches only the files that it wrote."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from brain_cli.errors import BrainError
from brain_cli.export import markdown
from brain_cli.export.atomic import atomic_file
from brain_cli.export.names import label
from brain_cli.export.vault_paths import safe_name
from brain_cli.model import MIRROR_MARK, Memory, digest


class _Copy(NamedTuple):
    name: str
    of: str
    """A digest of the memory, so that one which has not changed is not written again."""
    written: str
    """A digest of the file, which tells whether somebody has edited it."""


class MirrorFolder:
    def __init__(self, folder: Path, owner: str) -> None:
        """`owner` tells this store's copies from another's in the same folder."""
        self._folder, self._list = folder, folder / f"{MIRROR_MARK}-{owner}.json"
        try:
            rows = json.loads(self._list.read_bytes()) if self._list.exists() else {}
            self.copies = {
                id_: _Copy(Path(name).name, *rest) for id_, (name, *rest) in rows.items()
            }
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise BrainError(f"The mirror's list {self._list} cannot be read: {error}") from error

    def out_of_date(self, notes: Mapping[str, Memory]) -> list[str]:
        return [
            id_
            for id_ in {**self.copies, **notes}
            if not ((copy := self.copies.get(id_)) and id_ in notes and copy.of == _of(notes[id_]))
            or not (self._folder / copy.name).exists()
        ]

    def update(
        self,
        ids: Collection[str],
        notes: Mapping[str, Memory],
        warn: Callable[[str], None],
        *,
        force: bool,
    ) -> int:
        """Writes or removes each. Without `force`, a copy that was edited is left as it is."""
        changed = 0
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                for id_ in ids:
                    changed += self._update(id_, notes.get(id_), warn, force=force)
            finally:
                with atomic_file(self._list) as draft:
                    draft.write_text(json.dumps(self.copies))
        except OSError as error:
            raise BrainError(
                f"The mirror {self._folder} cannot be written: {error.strerror}"
            ) from error
        return changed

    def _update(
        self, id_: str, note: Memory | None, warn: Callable[[str], None], *, force: bool
    ) -> bool:
        if (old := self.copies.get(id_)) and (file := self._folder / old.name).exists():
            if not force and _digest(file.read_bytes()) != old.written:
                warn(f"{file} was edited, so it is kept as it is. Remove it to have a new copy.")
                return False
            file.unlink()
        self.copies.pop(id_, None)
        if note:
            words = safe_name(label(note).rstrip("…"))
            name = f"{note.first_at:%Y-%m-%d} {words} {safe_name(id_[:8])}.md"
            content = markdown.page(note, {})
            self.copies[id_] = _Copy(name, _of(note), _digest(content))
            (self._folder / name).touch(mode=0o600)
            (self._folder / name).write_bytes(content)
        return True


def _of(note: Memory) -> str:
    return digest(repr(note))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
