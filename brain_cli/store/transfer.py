"""The JSON Lines export: rows as documents, and documents checked and made rows again."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any, NamedTuple, get_args

from brain_cli.errors import InputError
from brain_cli.language.terms import phrase
from brain_cli.model import (
    Decider,
    Edge,
    EdgeType,
    Effect,
    Kind,
    Memory,
    Origin,
    Revision,
    RevisionState,
    Span,
    Status,
    Version,
    local_time,
)
from brain_cli.store import upgrade
from brain_cli.store.journal import KEYS
from brain_cli.store.pending import Task
from brain_cli.store.store import RANKING_WEIGHTS, Store

VERSION = 2
_KEPT_TASKS: tuple[Task, ...] = ("cluster", "understand")
_NUMBER, _NONE = (int, float), type(None)
_TEXT, _MAYBE_TEXT = (str,), (str, _NONE)
# For each field: its types, or the values it may have, or "time", "id", "texts" or "span".
_SHAPES: dict[str, dict[str, Any]] = {
    "memory": {
        "id": "id", "kind": set(get_args(Kind)), "text": _TEXT, "at": "time", "first_at": "time",
        "origin": set(get_args(Origin)), "status": set(get_args(Status)), "scope": _TEXT,
        "tags": "texts", "aliases": "texts", "strength": _NUMBER,
        **dict.fromkeys(("title", "ref", "source", "superseded_by", "thread"), _MAYBE_TEXT),
        **dict.fromkeys(("speaker", "question", "owner", "current_text"), _MAYBE_TEXT),
    },
    "version": {"text": _TEXT, "title": _MAYBE_TEXT, "at": "time", "until": "time"},
    "episode": {
        "channel": _TEXT, "confidence": (*_NUMBER, _NONE), "model": _MAYBE_TEXT, "tools": "texts",
        "quotes_note": (int,), "sources": "texts", "walked": (list,), "nudge": _NUMBER,
        "verdict": {"good", "bad", None}, "judged_at": (*_NUMBER, _NONE),
        "reinforced": (dict, _NONE), "excerpt": _MAYBE_TEXT, "quotes": (list, _NONE),
    },
    "edge": {
        "src": _TEXT, "type": set(get_args(EdgeType)), "dst": _TEXT, "weight": _NUMBER,
        "reason": _MAYBE_TEXT, "span": _MAYBE_TEXT, "learned": _NUMBER,
        "learned_at": (*_NUMBER, _NONE),
    },
    "revision": {
        "id": "id", "target": _TEXT, "by": _MAYBE_TEXT, "at": _NUMBER, "span": "span",
        "replacement": "span", "effect": set(get_args(Effect)), "reason": _MAYBE_TEXT,
        "decided_by": set(get_args(Decider)), "state": set(get_args(RevisionState)),
        "confidence": (*_NUMBER, _NONE),
    },
    "undone": {"subject": _TEXT, "field": {"status", "state"}, "at": _NUMBER},
    "judgement": {"episode": _TEXT, "node": _TEXT, "value": {1, -1}},
    "source": {"name": _TEXT, "kind": {"folder", "file", "pipe"}, "scope": _TEXT, "tags": "texts"},
    "file": {"source": _TEXT, "ref": _TEXT, "digest": _TEXT},
    "weights": {"learned": (dict,)},
    "forgotten": {"mark": _TEXT},
    "end": {},
}  # fmt: skip
_JSON_COLUMNS = ("tools", "sources", "walked", "reinforced", "tags", "quotes")


class Entry(NamedTuple):
    memory: Memory
    history: list[Version]
    episode: dict[str, Any] | None
    depends_on: tuple[str, ...]
    """The memories that it may quote, so that it can stay out if one was forgotten."""
    pending: tuple[str, ...]
    ids: tuple[str, ...]
    """Its own id, and those that it had in other stores."""
    decided: Mapping[str, float]
    as_read: Mapping[str, Any]


def dump(
    store: Store, memories: Iterable[Memory], views: Sequence[Edge], chosen: set[str] | None
) -> Iterator[dict[str, Any]]:
    """Memories come first and in order, so every later line refers to earlier ones.

    `views` are the edges that show revisions. They are for other programs, and are not read back.
    """
    yield {"brain_export": VERSION}
    sources = set()
    for memory in memories:
        sources.add(memory.source)
        yield _memory_document(store, memory)
    for revision in store.revisions.all():
        if chosen is None or {revision.target, revision.by or revision.target} <= chosen:
            decided = store.decisions.of(revision.id)
            yield {
                "line": "revision",
                **_document("revision", asdict(revision)),
                "decided": decided,
            }
    for edge in views:
        yield {"line": "edge", **_document("edge", asdict(edge)), "view": True}
    for subject, field, at in store.decisions.undone() if chosen is None else ():
        yield {"line": "undone", "subject": subject, "field": field, "at": at}
    keep: dict[str, Callable[[Mapping[str, Any]], bool]] = {
        "edge": lambda row: chosen is None or {row["src"], row["dst"]} <= chosen,
        "judgement": lambda row: chosen is None or {row["episode"], row["node"]} <= chosen,
        "source": lambda row: chosen is None or row["name"] in sources,
        "file": lambda row: chosen is None,
        "forgotten": lambda row: chosen is None,
    }
    with store.db.utils() as db:
        for kind, wanted in keep.items():
            for row in db.table(kind if kind == "forgotten" else f"{kind}s").rows:
                if wanted(row):
                    yield {"line": kind, **_document(kind, row)}
    if learned := store.state(RANKING_WEIGHTS):
        yield {"line": "weights", "learned": learned}
    yield {"line": "end"}


def _document(kind: str, row: Mapping[str, Any]) -> dict[str, Any]:
    def plain(name: str, value: Any) -> Any:
        if isinstance(value, datetime):
            return value.isoformat()
        return json.loads(value) if name in _JSON_COLUMNS and isinstance(value, str) else value

    return {name: plain(name, row.get(name)) for name in _SHAPES[kind]}


def _memory_document(store: Store, memory: Memory) -> dict[str, Any]:
    values = {field.name: getattr(memory, field.name) for field in fields(memory)}
    document = {"line": "memory", **_document("memory", values)}
    if history := store.nodes.versions([memory.id]):
        document["history"] = [_document("version", asdict(version)) for version in history]
    if memory.kind == "episode" and (episode := store.journal.row("episodes", [memory.id])):
        document["episode"] = _document("episode", episode)
        quotes = document["episode"]["quotes"]
        document["episode"]["excerpt"] = quotes[0][1][0] if quotes else None
    for name, value in (
        ("other_ids", store.nodes.other_ids([memory.id])),
        ("decided", store.decisions.of(memory.id)),
        ("as_read", store.nodes.as_read(memory)),
    ):
        if value:
            document[name] = value
    if memory.origin == "derived" or memory.kind == "episode":
        quoted = store.edges.leaving([memory.id], ["derived_from", "cites"])
        document["depends_on"] = sorted({edge.dst for edge in quoted})
    document["pending"] = [task for task in _KEPT_TASKS if store.pending.has(task, memory.id)]
    return document


def _checked(kind: str, document: Any) -> dict[str, Any]:
    if not isinstance(document, Mapping):
        raise InputError(f"its {kind} is not an object")
    return {name: _value(name, document.get(name), shape) for name, shape in _SHAPES[kind].items()}


def _value(name: str, value: Any, shape: Any) -> Any:
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        if shape == "time":
            return local_time(datetime.fromisoformat(value).timestamp())
        if shape == "texts" and isinstance(value, list) and all(isinstance(v, str) for v in value):
            return tuple(value)
        if shape == "span" and (value is None or list(map(type, value)) == [str, str, str, float]):
            return value and Span(*value)
        if shape == "id" and re.fullmatch("[0-9a-z]{16}", value):
            return value
        typed = isinstance(shape, tuple) and isinstance(value, shape)
        fits = typed or (isinstance(shape, set) and value in shape)
        if fits and (not isinstance(value, _NUMBER) or math.fabs(value) < 1e12):
            return value
    except (TypeError, ValueError, OverflowError, OSError):
        pass
    raise InputError(f"its {name} is missing or not valid")


class Parser:
    """Checks one export's lines, of this format or the one before."""

    def __init__(self) -> None:
        self.refused = False
        self._is_format_1 = False
        self._nodes: dict[str, dict[str, Any]] = {}
        self._revising: list[dict[str, Any]] = []

    def parse(self, document: Mapping[str, Any]) -> tuple[str, Any] | None:
        """None for a line with nothing to take yet."""
        if "brain_export" in document:
            self._check_version(document["brain_export"])
        if self.refused or "brain_export" in document or document.get("view"):
            return None
        kind = _value("line", document.get("line"), _SHAPES.keys() - {"version", "episode"})
        row = _checked(kind, document)
        if kind == "edge":
            return self._edge(row)
        if kind == "revision":
            return kind, (Revision(**row), _decided(document))
        if kind != "memory":
            return kind, row
        if self._is_format_1:
            self._nodes[row["id"]] = row | {n: row[n].timestamp() for n in ("at", "first_at")}
        return kind, _entry(row, document)

    def format_1_revisions(self) -> Iterator[Revision]:
        nodes = self._nodes
        marked = (n for n in nodes.values() if n["superseded_by"] or n["status"] == "superseded")
        return upgrade.revisions_of(marked, self._revising, nodes.get)

    def _check_version(self, version: Any) -> None:
        self._is_format_1, self.refused = version == 1, version not in (1, VERSION)
        if self.refused:
            raise InputError(
                f"this export has format {version!r}, and this brain reads up to {VERSION}; "
                "upgrade brain"
            )

    def _edge(self, row: dict[str, Any]) -> tuple[str, Any] | None:
        of_answer = self._nodes.get(row["dst"], {}).get("kind") == "episode"
        stays = row["type"] == "corrects" and (of_answer or not self._is_format_1)
        if row["type"] in upgrade.REVISING and not stays:
            self._revising.append(row)
            return None
        learned_at = row.pop("learned_at")
        row["learned"] = max(-5.0, min(row["learned"], 5.0))
        return "edge", (Edge(**row), learned_at)


def _entry(row: Mapping[str, Any], document: Mapping[str, Any]) -> Entry:
    """The store keeps none of what the resolver says of a memory."""
    history = _value("history", document.get("history", []), (list,))
    stored: dict[str, Any] = {"superseded_by": None, "current_text": None}
    stored["status"] = "archived" if row["status"] == "archived" else "current"
    return Entry(
        Memory(**{**row, **stored}),
        [Version(row["id"], **_checked("version", version)) for version in history],
        _episode(document.get("episode")) if row["kind"] == "episode" else None,
        _value("depends_on", document.get("depends_on", []), "texts"),
        _value("pending", document.get("pending", []), "texts"),
        (row["id"], *_value("other_ids", document.get("other_ids", []), "texts")),
        _decided(document),
        {
            name: _value(name, value, _SHAPES["memory"][name])
            for name, value in _value("as_read", document.get("as_read", {}), (dict,)).items()
            if name in ("tags", "title", "status")
        },
    )


def _episode(document: Any) -> dict[str, Any]:
    episode = _checked("episode", document)
    if not all(len(_value("walked", step, "texts")) == 4 for step in episode["walked"]):
        raise InputError("its walked is not valid")
    quotes = upgrade.quotes_of(episode.pop("excerpt"), episode["sources"])
    for quote in episode["quotes"] or ():
        if not (
            isinstance(quote, list) and len(quote) == 3 and isinstance(quote[0], str) and quote[1]
        ):
            raise InputError("its quotes are not valid")
        for span in quote[1:]:
            _value("quotes", span, "span")
    return episode | {"quotes": episode["quotes"] or quotes}


def _decided(document: Mapping[str, Any]) -> dict[str, float]:
    times = _value("decided", document.get("decided", {}), (dict,))
    return {field: _value("decided", at, _NUMBER) for field, at in times.items()}


def _row(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: json.dumps(value, ensure_ascii=False)
        if name in _JSON_COLUMNS and value is not None
        else value
        for name, value in values.items()
    }


def insert(
    store: Store, memory: Memory, entry: Entry, here: Mapping[str, str], *, settled: bool
) -> None:
    """`settled` means that its place among the communities comes with it."""
    store.nodes.insert(memory)
    store.decisions.drop([memory.id])
    store.decisions.put(memory.id, entry.decided)
    for version in entry.history:
        row = {"node": memory.id, "until": version.until.timestamp(), "at": version.at.timestamp()}
        store.journal.put("versions", row | {"title": version.title, "text": version.text})
    if episode := entry.episode:
        sources = [here.get(id_, id_) for id_ in episode["sources"]]
        # It was asked on another day or machine, so it is nobody's last answer.
        channel = "batch" if episode["channel"] == "user" else episode["channel"]
        values = episode | {"id": memory.id, "sources": sources, "channel": channel}
        values["quotes"] = [[here.get(id_, id_), *spans] for id_, *spans in episode["quotes"]]
        store.journal.insert("episodes", _row(values))
    if memory.kind == "entity":
        store.names.add(memory.id, memory.scope, "entity", [phrase(memory.text)])
    store.index(memory)
    if "understand" not in entry.pending:
        store.pending.finish("understand", [memory.id])
    elif memory.kind == "insight":
        store.pending.add(memory.id, ["understand"])
    if settled and "cluster" not in entry.pending:
        store.pending.finish("cluster", [memory.id])


def put_verdict(store: Store, ours: Memory, entry: Entry) -> bool:
    """The later verdict on an episode that both stores have."""
    theirs, episode = entry.episode, store.episodes.get(ours.id)
    if not theirs or not episode:
        return False
    there = entry.decided.get("verdict", theirs["judged_at"] or 0)
    if there <= store.decisions.of(ours.id).get("verdict", episode.judged_at or 0):
        return False
    store.episodes.update(ours.id, verdict=theirs["verdict"], judged_at=theirs["judged_at"])
    store.decisions.put(ours.id, {"verdict": there})
    store.episodes.judge(ours.id, {})
    store.index(ours)
    return True


def _is_only_elsewhere(store: Store, source: str, ref: str) -> bool:
    """A folder that is synced here too must not take a file that it never had for a removed one."""
    known = store.journal.row("sources", [source])
    return bool(store.sources.notes_of_file(source, ref)) and not (known and known["place"])


def put_row(
    store: Store, kind: str, row: dict[str, Any], here: Mapping[str, str], *, whole: bool
) -> None:
    """What this store has stands. A source's place is another machine's, so it is not taken."""
    if kind == "forgotten":
        store.sources.mark_forgotten([row["mark"]])
    elif kind == "weights":
        learned = {name: _value(name, value, _NUMBER) for name, value in row["learned"].items()}
        if not store.state(RANKING_WEIGHTS):
            store.set_state(RANKING_WEIGHTS, learned)
    else:
        if kind == "judgement":
            row |= {end: here.get(row[end]) for end in ("episode", "node")}
        key = [row[column] for column in KEYS[f"{kind}s"]]
        arrived = whole or kind != "file" or _is_only_elsewhere(store, *key)
        if all(key) and arrived and not store.journal.row(f"{kind}s", key):
            store.journal.insert(f"{kind}s", _row(row))
