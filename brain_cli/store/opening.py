"""Opens a store file, making it if need be, and refuses one that is not ours to change."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from brain_cli.durability import sync_folder
from brain_cli.errors import PassphraseError, StoreError
from brain_cli.store import schema
from brain_cli.store.connection import SECONDS_TO_WAIT, Connection, UnreadableError
from brain_cli.store.locks import StoreLock, beside

_PAGE_BYTES = 4096

AskPassphrase = Callable[[], str | None]


def connect(
    path: Path, passphrase: AskPassphrase, *, create: bool
) -> tuple[Connection, StoreLock | None]:
    """Without `create`, a store that does not exist reads as an empty one."""
    try:
        return _connect(path, passphrase, create)
    except OSError as error:
        raise StoreError(
            f"The store {path} cannot be opened: {error.strerror}. Name another with --db."
        ) from error


def _connect(
    path: Path, passphrase: AskPassphrase, create: bool
) -> tuple[Connection, StoreLock | None]:
    if path.exists() and not path.is_file():
        raise StoreError(f"{path} is not a file. Name the store itself with --db.")
    if _is_missing(path) and not create:
        connection = Connection(path, query="?mode=memory")
        schema.migrate(connection)
        return connection, None
    if path.exists() and not _is_writable(path):
        # Reading a WAL file otherwise leaves two more files beside it.
        query = "?mode=ro" if beside(path, "wal").exists() else "?immutable=1"
        connection = _recognise(path, passphrase, query)
        return _upgraded_copy(connection, query) if _is_old(connection) else connection, None
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = StoreLock(path)
    try:
        if lock.take(SECONDS_TO_WAIT, while_needed=lambda: _is_missing(path)):
            _create(path)
        lock.share()
        # Left by a command that was killed, and perhaps not encrypted.
        remove_file(beside(path, "draft"))
        return _upgraded(_recognise(path, passphrase, "?mode=rw")), lock
    except BaseException:
        lock.release()
        raise


def _is_missing(path: Path) -> bool:
    return not path.exists() or path.stat().st_size == 0


def _is_writable(path: Path) -> bool:
    permitted = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return permitted and bool(path.stat().st_mode & 0o200)


def fresh_file(path: Path) -> Path:
    """An empty file that only its owner can read, with no log left from an earlier one."""
    remove_file(path)
    path.touch(mode=0o600)
    return path


def remove_file(path: Path) -> None:
    for leftover in (path, *(beside(path, ending) for ending in ("wal", "shm", "journal"))):
        leftover.unlink(missing_ok=True)


def remove_backups(path: Path) -> None:
    """The copies that migrations made, which would keep what is erased or encrypted later."""
    for file in path.parent.iterdir() if path.exists() else ():
        if file.name.startswith(f"{path.name}-format-"):
            file.unlink()


def put_in_place(draft: Path, path: Path) -> None:
    """The caller holds the lock alone, and has closed both files."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    for ending in ("wal", "shm"):
        beside(path, ending).unlink(missing_ok=True)
    draft.replace(path)
    sync_folder(path.parent)


def _create(path: Path) -> None:
    draft = fresh_file(beside(path, "draft"))
    connection = Connection(draft)
    try:
        schema.migrate(connection)
        connection.execute("PRAGMA journal_mode = WAL")
    finally:
        connection.close()
    put_in_place(draft, path)


def _recognise(path: Path, passphrase: AskPassphrase, query: str) -> Connection:
    try:
        return _checked(Connection(path, query=query))
    except UnreadableError:
        if path.stat().st_size % _PAGE_BYTES:
            raise
    if not (secret := passphrase()):
        raise PassphraseError(
            f"The store {path} is encrypted (or is not a brain store). Give its passphrase in "
            "BRAIN_PASSPHRASE, or set passphrase_command, or run this in a terminal."
        )
    try:
        return _checked(Connection(path, secret, query=query))
    except UnreadableError:
        raise PassphraseError(f"That passphrase does not open {path}. Try again.") from None


def _checked(connection: Connection) -> Connection:
    path = connection.path
    try:
        if connection.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise StoreError(f"{path} is another program's database. Name another with --db.")
        version = connection.value("PRAGMA user_version")
        if version > schema.FORMAT:
            raise StoreError(
                f"{path} has format {version}, and this brain reads up to {schema.FORMAT}. "
                "Upgrade brain to open it."
            )
    except BaseException:
        connection.close()
        raise
    return connection


def _is_old(connection: Connection) -> bool:
    return bool(connection.value("PRAGMA user_version") < schema.FORMAT)


def _upgraded(connection: Connection) -> Connection:
    if _is_old(connection):
        from filelock import FileLock

        with ExitStack() as on_failure, FileLock(beside(connection.path, "upgrade")):
            on_failure.callback(connection.close)
            if _is_old(connection):
                backup = f"format-{connection.value('PRAGMA user_version')}.backup"
                copy_to(connection, fresh_file(beside(connection.path, backup)))
                schema.migrate(connection)
            on_failure.pop_all()
    return connection


def _upgraded_copy(old: Connection, query: str) -> Connection:
    """In memory, for a file that cannot be written. It cannot be written either."""
    with closing(old):
        copy = Connection(old.path, old.passphrase, query="?mode=memory")
        address = old.path.absolute().as_uri() + query
        copy.execute("ATTACH ? AS old KEY ?", [address, old.passphrase or ""])
        copy.execute("SELECT sqlcipher_export('main', 'old')")
        copy.execute("DETACH old")
        copy.execute(f"PRAGMA user_version = {old.value('PRAGMA user_version')}")
    schema.migrate(copy)
    copy.refuses_writes = True
    return copy


def copy_to(connection: Connection, target: Path) -> None:
    """A consistent copy, encrypted if the store is, while others go on writing."""
    connection.execute("VACUUM INTO ?", [str(target)])
    copy = Connection(target, connection.passphrase)
    try:
        copy.execute("PRAGMA journal_mode = WAL")
    finally:
        copy.close()
