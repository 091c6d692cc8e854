"""Checks that the store's tables agree, and rebuilds the derived ones."""

from __future__ import annotations

from brain_cli.errors import StoreError
from brain_cli.model import Filters
from brain_cli.store.schema import KEYWORD_TABLES
from brain_cli.store.store import Store

_NO_NODE = "NOT IN (SELECT id FROM nodes)"
# Rows that should not exist, each of which repair deletes.
_STRAYS = {
    "edges to nothing": ("edges", f"src {_NO_NODE} OR dst {_NO_NODE}"),
    "facts of no note": ("nodes", f"kind = 'fact' AND owner {_NO_NODE}"),
    "passages that are not their note's words": (
        "passages",
        "NOT EXISTS (SELECT 1 FROM nodes n WHERE n.id = node AND instr(n.text, passages.text))",
    ),
    "vectors of no passage or model": (
        "vectors",
        "passage NOT IN (SELECT id FROM passages) OR space NOT IN (SELECT id FROM spaces)",
    ),
    "vectors of no question": ("question_vectors", f"episode {_NO_NODE}"),
    "episodes with no node": ("episodes", f"id {_NO_NODE}"),
    "verdicts on nothing": ("judgements", f"node {_NO_NODE} OR episode {_NO_NODE}"),
    "revisions of or by nothing": (
        "revisions",
        f"target {_NO_NODE} OR (by_id NOT NULL AND by_id {_NO_NODE})",
    ),
    "names of nothing": ("names", f"node {_NO_NODE}"),
    "to-dos and days of nothing": ("agenda", f"node {_NO_NODE}"),
    "pending work for nothing": ("pending", f"node {_NO_NODE}"),
}
_GAPS = {
    "notes with no passages": (
        "nodes",
        "kind NOT IN ('entity', 'episode') AND id NOT IN (SELECT node FROM passages)",
    ),
    "passages missing from the keyword index": (
        "passages",
        "id NOT IN (SELECT rowid FROM keywords)",
    ),
    "keyword entries of no passage": ("keywords", "rowid NOT IN (SELECT id FROM passages)"),
    "passages with no vector and none pending": (
        "passages",
        "id NOT IN (SELECT passage FROM vectors) "
        "AND node NOT IN (SELECT node FROM pending WHERE task = 'index')",
    ),
    "models whose count of vectors is wrong": (
        "spaces",
        "size != (SELECT count(*) FROM vectors WHERE space = spaces.id)",
    ),
}


def file_faults(store: Store) -> list[str]:
    try:
        return [fault for fault in store.db.column("PRAGMA integrity_check(5)") if fault != "ok"]
    except StoreError as error:
        return [str(error)]


def disagreements(store: Store) -> list[str]:
    checks = _STRAYS | _GAPS
    with store.reading(), store.db.utils() as db:
        counts = {name: db[table].count_where(where) for name, (table, where) in checks.items()}
        counts["passages on which the vectors and their index differ"] = sum(
            len(set(index.passages()) ^ set(store.vectors.passages(space.id)))
            for space in store.vectors.spaces()
            if (index := store.vectors.index(space))
        )
    return [f"{count} {name}" for name, count in counts.items() if count]


def rebuild(store: Store) -> None:
    """One transaction, so the old index serves until the new one is whole.

    Vectors of passages that are still right are kept; the rest is left pending.
    """
    db = store.db
    with store.write():
        for table, where in [*_STRAYS.values()] * 2:
            db.execute(f"DELETE FROM {table} WHERE {where}")
        for table in ("vocabulary", "keywords"):
            db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in KEYWORD_TABLES:
            db.execute(statement)
        db.execute("REINDEX")
        db.execute(
            "UPDATE spaces SET size = (SELECT count(*) FROM vectors WHERE space = spaces.id)"
        )
        for space in store.vectors.spaces():
            if space.centre:
                store.vectors.build_index(space.id)
        for id_ in store.nodes.ids(Filters()):
            if (memory := store.nodes.get(id_)) and store.is_searchable(memory):
                store.keywords.index(memory)
                store.pending.add(id_, ["index"])
