"""Removes the last traces of erased memories from the file, and checks that they are gone."""

from __future__ import annotations

import json
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from brain_cli.language import terms
from brain_cli.model import Memory
from brain_cli.store import opening
from brain_cli.store.connection import EACH, each
from brain_cli.store.locks import beside
from brain_cli.store.store import Store

_STATE_KEY = "erasure unfinished"
_WORDY_COLUMNS = ("text", "title", "question", "quotes", "span", "replacement", "reason")


class Leftovers(NamedTuple):
    also_said: list[str]
    """Other memories in which the user wrote the same words."""
    in_file: bool
    """The words are still in the file, and no memory accounts for them."""


def in_journal(store: Store, prefix: str) -> dict[str, str]:
    """The texts of removed nodes whose ids start this way."""
    return dict(
        store.db.rows(
            "SELECT subject, before ->> 'text' FROM changes WHERE entity = 'nodes' "
            "AND action = 'delete' AND subject >= ?1 AND subject < ?1 || '~'",
            [prefix],
        )
    )


def purge(
    store: Store,
    ids: Sequence[str],
    chosen: Sequence[Memory],
    quotes: Sequence[str],
    rare: set[str],
) -> None:
    """Called inside the write that removed the nodes."""
    db, gone = store.db, set(ids)
    refs = {(memory.source, memory.ref) for memory in chosen}
    names = {memory.source for memory in chosen if memory.source} - set(
        db.column("SELECT DISTINCT source FROM nodes WHERE source IS NOT NULL")
    )
    said = set(
        db.column(
            "SELECT id FROM nodes WHERE origin != 'derived' UNION SELECT subject FROM changes "
            "WHERE entity = 'nodes' AND before ->> 'origin' = 'user'"
        )
    )
    doomed = []
    for id_, entity, key, before, after in db.stream(
        "SELECT id, entity, key, coalesce(before, ''), coalesce(after, '') FROM changes"
    ):
        parts = json.loads(key)
        about = gone.intersection(parts) or (entity == "revisions" and _joins(before, gone))
        place = (
            tuple(parts) in refs if entity == "files" else entity == "sources" and parts[0] in names
        )
        derived = before and (entity in ("edges", "revisions") or parts[0] not in said)
        if about or place or (derived and _is_echo(before, after, quotes, rare)):
            doomed.append(id_)
    db.execute(f"DELETE FROM changes WHERE id IN {EACH}", [each(doomed)])
    db.execute_many("DELETE FROM files WHERE source = ? AND ref = ?", refs)
    db.execute(f"DELETE FROM sources WHERE kind != 'folder' AND name IN {EACH}", [each(names)])
    db.execute("DELETE FROM files WHERE source NOT IN (SELECT name FROM sources)")
    for *key, reason in db.rows("SELECT src, type, dst, reason FROM edges WHERE reason NOT NULL"):
        if rare.intersection(terms.key_terms(reason)):
            db.execute("UPDATE edges SET reason = NULL WHERE src = ? AND type = ? AND dst = ?", key)
    for id_, reason in db.rows("SELECT id, reason FROM revisions WHERE reason NOT NULL"):
        if rare.intersection(terms.key_terms(reason)):
            db.execute("UPDATE revisions SET reason = NULL WHERE id = ?", [id_])
    store.decisions.drop(ids)
    store.set_state(_STATE_KEY, True)


def _joins(revision: str, ids: set[str]) -> bool:
    row = json.loads(revision or "{}")
    return not ids.isdisjoint((row.get("target"), row.get("by_id")))


def _is_echo(before: str, after: str, quotes: Sequence[str], rare: set[str]) -> bool:
    """Does a journalled row, such as an earlier insight or a pruned answer, have the words?"""
    rows = [json.loads(row) for row in (before, after) if row]
    words = " ".join(row.get(column) or "" for row in rows for column in _WORDY_COLUMNS)
    return any(q in words for q in quotes) or bool(rare.intersection(terms.key_terms(words)))


def is_unfinished(store: Store) -> bool:
    return bool(store.state(_STATE_KEY))


def scrub(store: Store) -> bool:
    """Deleted words stay in the keyword index, in half-used pages and in the WAL until this.

    False if another process's long read kept the WAL from being emptied.
    """
    opening.remove_backups(store.path)
    with store.write():
        store.db.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
    store.db.execute("VACUUM")
    if store.db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        return False
    with store.write():
        store.db.execute("DELETE FROM state WHERE key = ?", [_STATE_KEY])
    return True


def scrub_and_check(store: Store, quotes: Sequence[str]) -> Leftovers:
    """Closes the store: closing any other handle on its file would drop SQLite's locks."""
    scrubbed = scrub(store)
    holders = {quote: _holders(store, quote) for quote in quotes}
    unaccounted = [quote for quote, ids in holders.items() if not ids]
    if store.encrypted:
        # Its bytes show nothing either way, so check that no page is left over.
        in_file = bool(store.db.value("PRAGMA freelist_count"))
    store.close()
    if not store.encrypted:
        in_file = any(_holds(path, unaccounted) for path in (store.path, beside(store.path, "wal")))
    also_said = sorted({id_ for ids in holders.values() for id_ in ids})
    return Leftovers(also_said, in_file or not scrubbed)


def _holders(store: Store, quote: str) -> list[str]:
    return store.db.column(
        "SELECT id FROM nodes WHERE instr(text, ?1) OR instr(title, ?1) OR instr(question, ?1) "
        "UNION SELECT node FROM versions WHERE instr(text, ?1) "
        "UNION SELECT subject FROM changes WHERE entity = 'nodes' AND action = 'delete' "
        "AND before ->> 'origin' != 'derived' AND instr(before ->> 'text', ?1) LIMIT 5",
        [quote],
    )


def _holds(path: Path, quotes: Sequence[str]) -> bool:
    if not path.exists() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return any(data.find(quote.encode()) >= 0 for quote in quotes)
