"""Removes the last traces of erased memories from the file, and checks that they are gone."""

from __future__ import annotations

import json
import mmap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from brain_cli.language import terms
from brain_cli.model import Memory
from brain_cli.store import opening
from brain_cli.store.connection import EACH, each
from brain_cli.store.locks import beside
from brain_cli.store.store import Store

_STATE_KEY = "erasure unfinished"
# Fewer bytes than this turn up in a vector by chance.
_SHORTEST_SOUGHT = 6
_WORDY_COLUMNS = ("text", "title", "question", "quotes", "span", "replacement", "reason")


class Words(NamedTuple):
    """What the erased notes of one scope said."""

    quotes: Sequence[str]
    terms: set[str]
    rare: set[str]
    """The terms that nothing else the user said there has."""

    def is_quoted_in(self, text: str) -> bool:
        said = f" {terms.phrase(text)} "
        return any(f" {terms.phrase(quote)} " in said for quote in self.quotes)

    def telling(self, has: set[str]) -> set[str]:
        """The rare terms among these. A short one may be chance, unless another term is shared."""
        alone = len(has & self.terms) < 2
        return {term for term in has & self.rare if len(term) > 3 or not (alone or term.isalpha())}


class Leftovers(NamedTuple):
    also_said: list[str]
    """Other memories in which the user wrote the same words."""
    in_file: bool
    """The words are still in the file, and no memory accounts for them."""


def in_journal(store: Store, prefix: str) -> dict[str, tuple[str, str]]:
    """The scope and text of each removed node whose id starts this way."""
    rows = store.db.rows(
        "SELECT subject, before ->> 'scope', before ->> 'text' FROM changes WHERE entity = 'nodes' "
        "AND action = 'delete' AND subject >= ?1 AND subject < ?1 || '~'",
        [prefix],
    )
    return {id_: (scope, text) for id_, scope, text in rows}


def purge(
    store: Store,
    ids: Sequence[str],
    chosen: Sequence[Memory],
    named_sources: Sequence[str],
    words: Mapping[str, Words],
) -> None:
    """Called inside the write that removed the nodes."""
    db, gone = store.db, set(ids)
    refs, names = _places(store, ids, chosen, named_sources)
    scopes: dict[str, str] = dict(db.rows("SELECT id, scope FROM nodes"))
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
        place = (entity == "files" and tuple(parts) in refs) or (
            entity in ("files", "sources") and parts[0] in names
        )
        derived = before and (entity in ("edges", "revisions") or parts[0] not in said)
        if about or place or (derived and _is_echo(before, after, scopes.get(parts[0]), words)):
            doomed.append(id_)
    db.execute(f"DELETE FROM changes WHERE id IN {EACH}", [each(doomed)])
    db.execute_many("DELETE FROM files WHERE source = ? AND ref = ?", refs)
    db.execute(f"DELETE FROM sources WHERE name IN {EACH}", [each(names)])
    db.execute("DELETE FROM files WHERE source NOT IN (SELECT name FROM sources)")
    for table, key in (("edges", "src, type, dst"), ("revisions", "target, id")):
        for *row, reason in db.rows(f"SELECT {key}, reason FROM {table} WHERE reason NOT NULL"):
            if (own := words.get(scopes.get(row[0], ""))) and own.telling(
                {*terms.key_terms(reason)}
            ):
                marks = ", ".join("?" * len(row))
                db.execute(f"UPDATE {table} SET reason = NULL WHERE ({key}) = ({marks})", row)
    store.decisions.drop(ids)
    store.set_state(_STATE_KEY, True)


def _places(
    store: Store, ids: Sequence[str], chosen: Sequence[Memory], named_sources: Sequence[str]
) -> tuple[set[tuple[str, str]], set[str]]:
    """The files and the sources that the nodes ever had, and that hold nothing else."""
    rows = store.db.rows(
        "SELECT before ->> 'source', before ->> 'ref' FROM changes "
        f"WHERE entity = 'nodes' AND subject IN {EACH}",
        [each(ids)],
    )
    rows += ((memory.source, memory.ref) for memory in chosen)
    sources = {source for source, _ in rows if source}
    files = {
        (name, file)
        for source, ref in rows
        for name in ([source] if source else sources)
        for file in ({ref, ref.partition("#")[0]} if ref else ())
    }
    in_use = store.db.column("SELECT DISTINCT source FROM nodes WHERE source IS NOT NULL")
    watched = (s.name for s in store.sources.all() if s.kind == "folder")
    return (
        {file for file in files if not store.sources.notes_of_file(*file)},
        sources.difference(in_use, (name for name in watched if name not in named_sources)),
    )


def _joins(revision: str, ids: set[str]) -> bool:
    row = json.loads(revision or "{}")
    return not ids.isdisjoint((row.get("target"), row.get("by_id")))


def _is_echo(before: str, after: str, scope: str | None, words: Mapping[str, Words]) -> bool:
    """Does a journalled row, such as an earlier insight or a pruned answer, have the words?"""
    rows = [json.loads(row) for row in (before, after) if row]
    text = " ".join(row.get(column) or "" for row in rows for column in _WORDY_COLUMNS)
    return any(
        own.is_quoted_in(text) or own.telling(set(terms.key_terms(text)))
        for name, own in words.items()
        if text.strip() and rows[0].get("scope", scope) in (name, None)
    )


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
    unaccounted = [q for q, ids in holders.items() if not ids and len(q) >= _SHORTEST_SOUGHT]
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
        "OR instr(ref, ?1) OR instr(tags, ?1) "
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
