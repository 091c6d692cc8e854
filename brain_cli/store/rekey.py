"""Encrypts, decrypts or changes the passphrase, by a verified copy that then takes its place."""

from __future__ import annotations

import os
from contextlib import nullcontext
from pathlib import Path

from brain_cli.errors import StoreError
from brain_cli.store import opening
from brain_cli.store.connection import Connection
from brain_cli.store.locks import StoreLock, beside
from brain_cli.store.store import Store
from brain_cli.termination import cleaning_up

_SECONDS_TO_WAIT = 15
_BLOCK = 1 << 20


def rekey(store: Store, new: str | None) -> None:
    """Closes the store. None decrypts it."""
    path, old = store.path, store.db.passphrase
    store.check_writable()
    store.close()
    lock, draft = StoreLock(path), beside(path, "draft")
    try:
        lock.take(_SECONDS_TO_WAIT)
        with cleaning_up(lambda: opening.remove_file(draft)):
            _copy(path, old, opening.fresh_file(draft), new)
            # Windows will not replace a file that is open, so there the old one is only deleted.
            with path.open("rb+") if os.name == "posix" else nullcontext() as replaced:
                opening.put_in_place(draft, path)
                if replaced:
                    _wipe(replaced.fileno())
        if new:
            opening.remove_backups(path)
    except OSError as error:
        raise StoreError(f"{path} could not be rewritten: {error.strerror}.") from error
    finally:
        lock.release()


def _copy(path: Path, old: str | None, draft: Path, new: str | None) -> None:
    source = Connection(path, old)
    try:
        if source.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError("Another program is reading the store. Close it and try again.")
        source.execute("ATTACH DATABASE ? AS draft KEY ?", [str(draft), new or ""])
        source.execute("SELECT sqlcipher_export('draft')")
        for pragma in ("application_id", "user_version"):
            source.execute(f"PRAGMA draft.{pragma} = {source.value(f'PRAGMA main.{pragma}')}")
        source.execute("DETACH DATABASE draft")
        expected = _contents(source)
    finally:
        source.close()
    copy = Connection(draft, new)
    try:
        if copy.value("PRAGMA integrity_check") != "ok" or _contents(copy) != expected:
            raise StoreError("The new copy did not match the store, so nothing was changed.")
        copy.execute("PRAGMA journal_mode = WAL")
    finally:
        copy.close()


def _contents(connection: Connection) -> dict[str, int]:
    """A checksum of each table's rows, whatever their order."""
    tables = connection.column(
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 "
        "AND name NOT LIKE 'sqlite%'"
    )
    return {t: sum(map(hash, connection.stream(f'SELECT * FROM "{t}"'))) for t in tables}


def _wipe(descriptor: int) -> None:
    """Overwrite the old file's blocks, unless a hard link keeps it as somebody's backup."""
    status = os.fstat(descriptor)
    if status.st_nlink == 0:
        for offset in range(0, status.st_size, _BLOCK):
            os.pwrite(descriptor, bytes(min(_BLOCK, status.st_size - offset)), offset)
        os.fsync(descriptor)
