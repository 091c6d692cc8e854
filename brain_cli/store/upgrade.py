"""Reads format 1, which kept revisions as edges and statuses, for its stores and its exports."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from brain_cli.language import corrections, spans, statements, terms, values
from brain_cli.model import Decider, Filters, Quote, Range, Revision, Span, digest
from brain_cli.store.connection import Connection
from brain_cli.store.journal import Journal
from brain_cli.store.keywords import Keywords
from brain_cli.store.nodes import Nodes
from brain_cli.store.revisions import revision_row
from brain_cli.store.vectors import Vectors

if TYPE_CHECKING:
    from sqlite_utils import Database

Row = dict[str, Any]
REVISING = ("replaces", "corrects", "contradicts")
_USERS_REASONS = ("adds to it", "edited since", "a newer word on")
_LONGEST_BARE_VALUE = 4


def revisions_of(
    marked: Iterable[Row], edges: Sequence[Row], nodes: Callable[[str], Row | None]
) -> Iterator[Revision]:
    """`marked` are the superseded nodes. For a whole note they count, whatever the edges say."""
    joined = Counter((edge["src"], edge["dst"]) for edge in edges if edge["span"])
    for node in marked:
        edge = {"src": node["superseded_by"], "type": "replaces", "dst": node["id"]}
        whole = _revision(edge | {"span": None, "reason": None}, nodes, amends=False)
        yield whole or _marked_superseded(node)
    for edge in edges:
        partial = edge["type"] != "replaces" or edge["span"]
        in_force = partial or (nodes(edge["dst"]) or {}).get("superseded_by") == edge["src"]
        amends = joined[edge["src"], edge["dst"]] > 1
        if in_force and (revision := _revision(edge, nodes, amends=amends)):
            yield revision


def _revision(edge: Row, nodes: Callable[[str], Row | None], *, amends: bool) -> Revision | None:
    """None for an edge that stays an edge, or that says nothing more than another.

    `amends` means that both a `replaces` and a `corrects` edge join the two: one value changed.
    """
    type_, words, reason = edge["type"], edge["span"], edge["reason"]
    old, new = nodes(edge["dst"]), nodes(edge["src"])
    if not old or not new or (type_ == "corrects" and (amends or old["kind"] == "episode")):
        return None
    by_model = reason and not reason.startswith(_USERS_REASONS)
    decider: Decider = "language model" if by_model or type_ == "contradicts" else "user"
    span = spans.select_words(old["text"], words) if words else None
    replacement = None
    if type_ == "replaces" and new["kind"] == "correction":
        span, replacement = _substitution(old, new["text"], span, amends=amends)
    return Revision(
        _id(edge["src"], type_, edge["dst"]), edge["dst"], edge["src"],
        max(new["first_at"], old["first_at"]), span, replacement,
        "adds" if type_ == "corrects" else "replaces", decider,
        "proposed" if type_ == "contradicts" else "applied", reason,
    )  # fmt: skip


def _marked_superseded(node: Row) -> Revision:
    return Revision(_id("", "replaces", node["id"]), node["id"], None, node["at"])


def quotes_of(excerpt: str | None, sources: Sequence[str]) -> list[Quote]:
    return [Quote(sources[0], Span(excerpt))] if excerpt and sources else []


def _id(src: str, type_: str, dst: str) -> str:
    return digest("format 1", src, type_, dst)


def _substitution(
    old: Row, correction: str, span: Span | None, *, amends: bool
) -> tuple[Span | None, Span | None]:
    """A bare value takes the place of the only other one, so that the note reads naturally."""
    text, value = old["text"], corrections.bare_value(correction)
    is_bare = len(terms.words(value.of(correction))) <= _LONGEST_BARE_VALUE
    stale = spans.locate(span, text) if span else Range(0, len(text))
    held = values.places(text, stale) if stale else []
    given = [shape for shape, _ in values.places(correction, value)]
    one_statement = span or len(statements.split(text)) == 1
    if is_bare and one_statement and len(held) == 1 and given == [held[0][0]]:
        span, amends = spans.select(text, held[0][1]), True
    if not span and old["kind"] == "note":
        span = Span(text)  # Words that an edit brings later are not overruled.
    said = value if amends else corrections.assertion(correction)
    in_place = said.of(correction) and (amends or not is_bare)
    return span, spans.select(correction, said) if in_place else None


def rewrite_rows(db: Database) -> None:
    """Turns the store's rows, and those in its undo history, into format 2's."""
    nodes, pairs = _nodes_ever(db), _amending_pairs(db)

    def convert(edge: Row) -> Revision | None:
        return _revision(edge, nodes, amends=(edge["src"], edge["dst"]) in pairs)

    marked = list(
        db.query("SELECT * FROM nodes WHERE status = 'superseded' OR superseded_by NOT NULL")
    )
    edges = list(db.query(f"SELECT * FROM edges WHERE type IN {REVISING}"))
    revisions = list(revisions_of(marked, edges, nodes))
    db.table("revisions").insert_all(map(revision_row, revisions), replace=True)
    _rewrite_journal(db, nodes, convert)
    _keep_user_edits(db)
    for row in list(db.query("SELECT id, excerpt, sources FROM episodes WHERE excerpt NOT NULL")):
        quotes = json.dumps(
            quotes_of(row["excerpt"], json.loads(row["sources"])), ensure_ascii=False
        )
        db.execute("UPDATE episodes SET quotes = ? WHERE id = ?", [quotes, row["id"]])
    db.execute(
        f"DELETE FROM edges WHERE type IN {REVISING} "
        "AND NOT (type = 'corrects' AND dst IN (SELECT id FROM episodes))"
    )
    db.execute("UPDATE nodes SET status = 'current' WHERE status = 'superseded'")


def _nodes_ever(db: Database) -> Callable[[str], Row | None]:
    """Looks a node up in the store, or else among those that an undo took out."""
    removed = db.query("SELECT * FROM changes WHERE entity = 'nodes' AND action = 'delete'")
    undone = {change["subject"]: json.loads(change["before"]) for change in removed}
    return lambda id_: next(db.query("SELECT * FROM nodes WHERE id = ?", [id_]), undone.get(id_))


def _amending_pairs(db: Database) -> set[tuple[str, str]]:
    edges = (
        "SELECT src, type, dst FROM edges WHERE span NOT NULL UNION SELECT before ->> 'src', "
        "before ->> 'type', before ->> 'dst' FROM changes WHERE entity = 'edges' "
        "AND action = 'delete' AND before ->> 'span' NOT NULL"
    )
    return set(db.execute(f"SELECT src, dst FROM ({edges}) GROUP BY 1, 2 HAVING count(*) > 1"))


def _rewrite_journal(
    db: Database, nodes: Callable[[str], Row | None], convert: Callable[[Row], Revision | None]
) -> None:
    chosen = "SELECT * FROM changes WHERE entity IN ('edges', 'nodes', 'episodes') "
    for change in list(db.query(chosen + "AND (before NOT NULL OR entity = 'edges')")):
        key, (before, after) = json.loads(change["key"]), _payloads(change)
        target = nodes(key[-1]) if change["entity"] != "episodes" else None
        revising = change["entity"] == "edges" and key[1] in REVISING
        if revising and not (key[1] == "corrects" and target and target["kind"] == "episode"):
            revision = convert(before) if change["action"] == "delete" else None
            rewritten = _revision_change(change["action"], _id(*key), revision)
        elif target and _only_marks_superseded(before, after):
            action = "insert" if after["status"] == "superseded" else "delete"
            rewritten = _revision_change(action, (mark := _marked_superseded(target)).id, mark)
        else:
            rewritten = {"before": _current(before), "after": _current(after)}
            if change["action"] == "update" and rewritten["before"] == rewritten["after"]:
                rewritten = {}
        if rewritten:
            assignments = ", ".join(f"{column} = :{column}" for column in rewritten)
            db.execute(f"UPDATE changes SET {assignments} WHERE id = :id", change | rewritten)
        else:
            db.execute("DELETE FROM changes WHERE id = ?", [change["id"]])


def _payloads(change: Row) -> tuple[Row, Row]:
    return json.loads(change["before"] or "{}"), json.loads(change["after"] or "{}")


def _only_marks_superseded(before: Row, after: Row) -> bool:
    statuses = {before.get("status"), after.get("status")}
    return after.keys() == {"status"} and statuses == {"current", "superseded"}


def _revision_change(action: str, id_: str, revision: Revision | None) -> Row:
    """Empty if there is nothing to take back."""
    if action == "update" or (action == "delete" and not revision):
        return {}
    row = json.dumps(revision_row(revision)) if revision and action == "delete" else None
    return {"action": action, "entity": "revisions", "key": json.dumps([id_]), "subject": id_,
            "before": row, "after": None}  # fmt: skip


def _current(row: Row) -> str | None:
    """A journalled row, with format 2's columns."""
    kept = {k: v for k, v in row.items() if k not in ("superseded_by", "span", "excerpt")}
    if kept.get("status") == "superseded":
        kept["status"] = "current"
    if "excerpt" in row and "sources" in row:
        quotes = quotes_of(row["excerpt"], json.loads(row["sources"]))
        kept["quotes"] = json.dumps(quotes, ensure_ascii=False)
    return json.dumps(kept, ensure_ascii=False) if kept else None


def _keep_user_edits(db: Database) -> None:
    """Tags and titles that `brain edit` set on a synced note must outlast the next sync."""
    edits = db.query(
        "SELECT c.* FROM changes c JOIN operations o ON o.id = c.operation WHERE o.kind = 'edit' "
        "AND o.undone_by IS NULL AND entity = 'nodes' AND action = 'update' ORDER BY c.id DESC"
    )
    as_read: dict[str, Row] = {}
    for change in edits:
        before = json.loads(change["before"])
        kept = {name: before[name] for name in ("title", "status") if name in before}
        kept |= {"tags": json.loads(before["tags"])} if "tags" in before else {}
        as_read.setdefault(change["subject"], {}).update(kept)
    for id_, kept in as_read.items():
        sql = "UPDATE nodes SET as_read = ? WHERE id = ? AND source NOT NULL"
        db.execute(sql, [json.dumps(kept, ensure_ascii=False), id_])


def index_again(db: Connection) -> None:
    """Passages stay as they were split, so that each keeps its vector.

    Format 1 indexed neither the names of files nor the parts of identifiers, and kept the signs of
    a large space in a vec0 table.
    """
    keywords = Keywords(db, vectors := Vectors(db))
    for memory in Nodes(db, Journal(db)).stream(Filters()):
        keywords.index_terms_again(memory)
    for space in vectors.spaces():
        if space.centre:
            db.execute(f"DROP TABLE IF EXISTS signs_{space.id}")
            vectors.build_index(space.id)
