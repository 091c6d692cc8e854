"""Keeps word of a failed scheduled sleep beside the store, which it may not have opened."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path


def _path(db: Path) -> Path:
    return db.with_name(f"{db.name}-failed-night")


def record(db: Path, why: str | None) -> None:
    """None says that it went well."""
    with suppress(OSError):
        if why is None:
            _path(db).unlink(missing_ok=True)
        else:
            _path(db).touch(mode=0o600)
            _path(db).write_text(why, encoding="utf-8")


def take(db: Path) -> str | None:
    """Why the last night failed, once."""
    try:
        why = _path(db).read_text(encoding="utf-8")
    except OSError:
        return None
    record(db, None)
    return why
