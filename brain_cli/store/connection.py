"""One SQLite connection. Its faults become StoreErrors here, and nowhere else."""

from __future__ import annotations

import importlib.util
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlcipher3

from brain_cli.errors import StoreError

if TYPE_CHECKING:
    import sqlite_utils

SECONDS_TO_WAIT = 120
Parameters = Sequence[Any] | Mapping[str, Any]
Row = tuple[Any, ...]

# An `IN (?)` list of one is planned differently, and a long one has a limit.
EACH = "(SELECT value FROM json_each(?))"


class UnreadableError(StoreError):
    """Not SQLite, or encrypted with another key: SQLite cannot tell which."""


def each(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


def quoted(text: str) -> str:
    """A string literal, for the pragmas that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def _explain(path: Path, error: Exception) -> StoreError:
    name = getattr(error, "sqlite_errorname", "") + " " + str(error)
    if "NOTADB" in name or "not a database" in name:
        return UnreadableError(f"{path} is not a brain store. Name another file with --db.")
    explanations = {
        ("FULL", "disk is full"): "cannot grow: the disk is full. Free some space and try again",
        ("READONLY", "readonly"): "is read-only. Make it and its folder writable, or use --db",
        ("CORRUPT", "malformed"): "is damaged. Run `brain doctor`, or restore a backup",
        ("BUSY", "locked"): f"has been busy for {SECONDS_TO_WAIT} seconds. Try again",
        ("CANTOPEN", "unable to open"): "cannot be opened. Check its folder and permissions",
        ("IOERR", "I/O error"): "cannot be read or written. Check the disk and its free space",
    }
    for signs, explanation in explanations.items():
        if any(sign in name for sign in signs):
            return StoreError(f"The store {path} {explanation}.")
    return StoreError(f"The store {path} failed: {error}. Run `brain doctor`.")


class Connection:
    def __init__(self, path: Path, passphrase: str | None = None, *, query: str = "") -> None:
        self.path = path
        self.passphrase = passphrase
        self.refuses_writes = False
        with self.explained():
            self._raw = sqlcipher3.connect(
                path.absolute().as_uri() + query,
                uri=True,
                isolation_level=None,
                timeout=SECONDS_TO_WAIT,
                check_same_thread=False,
            )
        try:
            self._configure()
        except StoreError:
            self.close()
            raise

    def _configure(self) -> None:
        self.execute("PRAGMA cipher_log_level = NONE")
        if self.passphrase:
            self.execute(f"PRAGMA key = {quoted(self.passphrase)}")
        for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON"):
            self.execute(f"PRAGMA {pragma}")
        self.execute("PRAGMA journal_size_limit = 16777216")
        # By path, because importing sqlite_vec imports numpy.
        package = importlib.util.find_spec("sqlite_vec")
        if not package or not package.origin:
            raise StoreError("The sqlite-vec package is missing. Install brain again.")
        with self.explained():
            self._raw.enable_load_extension(True)
            self._raw.load_extension(str(Path(package.origin).with_name("vec0")))
            self._raw.enable_load_extension(False)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlcipher3.Error as error:
            raise _explain(self.path, error) from error

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        try:
            found: list[Row] = self._raw.execute(sql, parameters).fetchall()
        except sqlcipher3.Error as error:
            raise _explain(self.path, error) from error
        return found

    execute = rows

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def stream(self, sql: str, parameters: Parameters = ()) -> Iterator[Row]:
        with self.explained():
            yield from self._raw.execute(sql, parameters)

    def records(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        with self.explained():
            cursor = self._raw.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.explained():
            self._raw.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """A writer takes the lock first: upgrading a read fails at once instead of waiting."""
        if self._raw.in_transaction:
            yield
            return
        if write and self.refuses_writes:
            raise _explain(self.path, PermissionError("readonly"))
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.execute("COMMIT")
        finally:
            if self._raw.in_transaction:
                self.execute("ROLLBACK")

    @contextmanager
    def utils(self) -> Iterator[sqlite_utils.Database]:
        """sqlite-utils over this connection. It is slow to import, so daily work avoids it."""
        import sqlite_utils

        with self.explained():
            yield sqlite_utils.Database(self._raw, execute_plugins=False)

    def close(self) -> None:
        self._raw.close()
