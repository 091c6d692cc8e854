"""The schema and its migrations. A release's migration never changes; a later one is added."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from brain_cli.store.connection import Connection

if TYPE_CHECKING:
    from sqlite_utils import Database, Migrations

APPLICATION_ID = 0x4252_414E  # "BRAN"
FORMAT = 2
KEYWORD_TABLES = (
    "CREATE VIRTUAL TABLE keywords USING fts5"
    "(labels, body, content='', contentless_delete=1, tokenize=\"ascii tokenchars '+#'\")",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(keywords, row)",
)


def migrations() -> Migrations:
    from sqlite_utils import Migrations

    steps = Migrations("brain")
    steps()(_first_format)
    steps()(_second_format)
    return steps


def migrate(connection: Connection) -> None:
    """Commits whole or not at all. Pending steps are listed under the lock, so none races."""
    with connection.transaction(), connection.utils() as db:
        was = connection.value("PRAGMA user_version")
        migrations().apply(db)
        if was == 1:
            from brain_cli.store import upgrade

            upgrade.index_again(connection)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")


def _create(db: Database, name: str, key: str | tuple[str, ...], /, **columns: Any) -> None:
    """A type in a list may be NULL."""
    types = {c: kind[0] if isinstance(kind, list) else kind for c, kind in columns.items()}
    required = {c for c, kind in columns.items() if not isinstance(kind, list)}
    db.table(name).create(types, pk=key, not_null=required, strict=True)


def _first_format(db: Database) -> None:
    table = partial(_create, db)
    # fmt: off
    table("nodes", "id", id=str, kind=str, scope=str, origin=str, status=str,
          superseded_by=[str], owner=[str], at=float, first_at=float, strength=float,
          source=[str], ref=[str], thread=[str], speaker=[str], digest=str, tags=str,
          aliases=str, title=[str], question=[str], text=str)
    table("versions", ("node", "until"), node=str, until=float, at=float, title=[str], text=str)
    table("episodes", "id", id=str, channel=str, terminal=[str], confidence=[float],
          model=[str], tools=str, quotes_note=int, sources=str, walked=str, verdict=[str],
          judged_at=[float], nudge=float, reinforced=[str], excerpt=[str])
    table("judgements", ("episode", "node"), episode=str, node=str, value=int)
    table("sources", "name", name=str, kind=str, place=[str], scope=str, tags=str,
          synced_at=[float])
    table("files", ("source", "ref"), source=str, ref=str, digest=str)
    table("state", "key", key=str, value=str)
    table("forgotten", "mark", mark=str)
    table("operations", "id", id=str, kind=str, at=float, channel=str, terminal=[str],
          undone_by=[str], report=[str])
    table("changes", "id", id=int, operation=str, action=str, entity=str, key=str,
          subject=str, before=[str], after=[str])
    table("pending", ("task", "node"), task=str, node=str, attempts=int, reason=[str])
    table("spaces", "id", id=int, model=str, fingerprint=str, active=int, size=int,
          centre=[bytes], centred_size=int)
    # fmt: on
    for statement in (*_FIRST_FORMAT_SQL.split(";"), *KEYWORD_TABLES):
        db.execute(statement)


def _second_format(db: Database) -> None:
    from brain_cli.store import upgrade

    table = partial(_create, db)
    # fmt: off
    table("revisions", "id", id=str, target=str, by_id=[str], at=float, span=[str],
          replacement=[str], effect=str, decided_by=str, state=str, reason=[str],
          confidence=[float])
    table("decisions", ("subject", "field"), subject=str, field=str, at=float)
    table("other_ids", "id", id=str, node=str)
    table("signs", ("space", "block"), space=int, block=int, offsets=bytes, factors=bytes,
          bits=bytes)
    # fmt: on
    for statement in _SECOND_FORMAT_ADDS.split(";"):
        db.execute(statement)
    upgrade.rewrite_rows(db)
    db.execute(
        "INSERT INTO pending SELECT 'read', id, 0, NULL FROM nodes WHERE thread IS NULL "
        "AND kind IN ('note', 'preference', 'profile') AND origin IN ('user', 'agent')"
    )
    for statement in _SECOND_FORMAT_DROPS.split(";"):
        db.execute(statement)


# What sqlite-utils cannot declare: WITHOUT ROWID, AUTOINCREMENT, partial indexes.
_FIRST_FORMAT_SQL = """
CREATE TABLE edges (
    src TEXT NOT NULL, type TEXT NOT NULL, dst TEXT NOT NULL, weight REAL NOT NULL,
    reason TEXT, span TEXT, learned REAL NOT NULL, learned_at REAL,
    PRIMARY KEY (src, type, dst)
) STRICT, WITHOUT ROWID;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    node TEXT NOT NULL, owner TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL
) STRICT;
CREATE TABLE vectors (
    space INTEGER NOT NULL, passage INTEGER NOT NULL, vector BLOB NOT NULL,
    PRIMARY KEY (space, passage)
) STRICT, WITHOUT ROWID;
CREATE TABLE question_vectors (
    episode TEXT NOT NULL, space INTEGER NOT NULL, vector BLOB NOT NULL,
    PRIMARY KEY (episode, space)
) STRICT, WITHOUT ROWID;
CREATE TABLE names (
    name TEXT NOT NULL, scope TEXT NOT NULL, role TEXT NOT NULL, node TEXT NOT NULL,
    PRIMARY KEY (name, role, scope, node)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX nodes_by_ref ON nodes (source, ref) WHERE source IS NOT NULL;
CREATE INDEX nodes_by_digest ON nodes (digest);
CREATE INDEX nodes_by_kind ON nodes (kind, scope, at);
CREATE INDEX nodes_by_thread ON nodes (thread, source, first_at) WHERE thread IS NOT NULL;
CREATE INDEX nodes_by_successor ON nodes (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX nodes_by_owner ON nodes (owner) WHERE owner IS NOT NULL;
CREATE INDEX nodes_by_tags ON nodes (tags) WHERE tags != '[]';
CREATE INDEX edges_by_dst ON edges (dst, type);
CREATE INDEX edges_learned ON edges (learned_at) WHERE learned != 0;
CREATE INDEX episodes_judged ON episodes (judged_at) WHERE verdict IS NOT NULL;
CREATE INDEX judgements_by_node ON judgements (node);
CREATE INDEX passages_by_node ON passages (node);
CREATE INDEX passages_by_owner ON passages (owner);
CREATE INDEX nodes_by_time ON nodes (scope, at);
CREATE INDEX names_by_node ON names (node);
CREATE INDEX changes_by_operation ON changes (operation)
"""
_SECOND_FORMAT_ADDS = """
ALTER TABLE nodes ADD COLUMN as_read TEXT;
ALTER TABLE episodes ADD COLUMN quotes TEXT NOT NULL DEFAULT '[]';
DROP INDEX nodes_by_ref;
CREATE UNIQUE INDEX nodes_by_ref ON nodes (source, ref, scope) WHERE source IS NOT NULL;
CREATE INDEX revisions_by_target ON revisions (target);
CREATE INDEX revisions_by_author ON revisions (by_id) WHERE by_id IS NOT NULL;
CREATE TABLE agenda (
    node TEXT NOT NULL, kind TEXT NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    day TEXT, key TEXT NOT NULL, PRIMARY KEY (node, kind, start)
) STRICT, WITHOUT ROWID;
CREATE INDEX agenda_by_day ON agenda (kind, day);
CREATE INDEX agenda_by_key ON agenda (kind, key);
CREATE INDEX other_ids_by_node ON other_ids (node)
"""
_SECOND_FORMAT_DROPS = """
DROP INDEX nodes_by_successor;
ALTER TABLE nodes DROP COLUMN superseded_by;
ALTER TABLE edges DROP COLUMN span;
ALTER TABLE episodes DROP COLUMN excerpt
"""
