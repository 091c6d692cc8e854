"""Short ways to spell the values that exports take."""

from datetime import UTC, datetime

from brain_cli.model import Memory


def memory(id, text="Some words.", kind="note", day=1, **fields):
    at = datetime(2026, 3, day, 12, tzinfo=UTC)
    return Memory(id=id, kind=kind, text=text, at=at, first_at=at, **fields)
