"""The JSON Lines export: rows as documents, and documents checked and made rows again."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any, NamedTuple, get_args

from brain_cli.errors import InputError
from brain_cli.language.terms import phrase
from brain_cli.model import (
    Edge,
    EdgeType,
    Filters,
    Kind,
    Memory,
    Origin,
    Status,
    Version,
    local_time,
)
from brain_cli.store.journal import KEYS
from brain_cli.store.pending import Task
from brain_cli.store.store import Store

VERSION = 1
_SHARED_STATE = "ranking weights"
_KEPT_TASKS: tuple[Task, ...] = ("cluster", "understand")
_NUMBER, _NONE = (int, float), type(None)
_TEXT, _MAYBE_TEXT = (str,), (str, _NONE)
# For each field: its types, or the values it may have, or "time", "id" or "texts".
_SHAPES: dict[str, dict[str, Any]] = {
    "memory": {
        "id": "id", "kind": set(get_args(Kind)), "text": _TEXT, "at": "time", "first_at": "time",
        "origin": set(get_args(Origin)), "status": set(get_args(Status)), "scope": _TEXT,
        "tags": "texts", "aliases": "texts", "strength": _NUMBER,
        **dict.fromkeys(("title", "ref", "source", "superseded_by", "thread"), _MAYBE_TEXT),
        **dict.fromkeys(("speaker", "question", "owner"), _MAYBE_TEXT),
    },
    "version": {"text": _TEXT, "title": _MAYBE_TEXT, "at": "time", "until": "time"},
    "episode": {
        "channel": _TEXT, "confidence": (*_NUMBER, _NONE), "model": _MAYBE_TEXT, "tools": "texts",
        "quotes_note": (int,), "sources": "texts", "walked": (list,), "nudge": _NUMBER,
        "verdict": {"good", "bad", None}, "judged_at": (*_NUMBER, _NONE),
        "reinforced": (dict, _NONE), "excerpt": _MAYBE_TEXT,
    },
    "edge": {
        "src": _TEXT, "type": set(get_args(EdgeType)), "dst": _TEXT, "weight": _NUMBER,
        "reason": _MAYBE_TEXT, "span": _MAYBE_TEXT, "learned": _NUMBER,
        "learned_at": (*_NUMBER, _NONE),
    },
    "judgement": {"episode": _TEXT, "node": _TEXT, "value": {1, -1}},
    "source": {"name": _TEXT, "kind": {"folder", "file", "pipe"}, "scope": _TEXT, "tags": "texts"},
    "file": {"source": _TEXT, "ref": _TEXT, "digest": _TEXT},
    "weights": {"learned": (dict,)},
    "forgotten": {"mark": _TEXT},
    "end": {},
}  # fmt: skip
_JSON_COLUMNS = ("tools", "sources", "walked", "reinforced", "tags")


class Entry(NamedTuple):
    memory: Memory
    history: list[Version]
    episode: dict[str, Any] | None
    depends_on: tuple[str, ...]
    """The memories that it may quote, so that it can stay out if one was forgotten."""
    pending: tuple[str, ...]


def dump(store: Store, chosen: set[str] | None) -> Iterator[dict[str, Any]]:
    """Memories come first and in order, so every later line refers to earlier ones."""
    yield {"brain_export": VERSION}
    memories = (m for m in store.nodes.stream(Filters()) if chosen is None or m.id in chosen)
    sources = set()
    for memory in memories:
        sources.add(memory.source)
        yield _memory_document(store, memory)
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
    if learned := store.state(_SHARED_STATE):
        yield {"line": "weights", "learned": learned}
    yield {"line": "end"}


def _document(kind: str, row: Mapping[str, Any]) -> dict[str, Any]:
    def plain(name: str, value: Any) -> Any:
        if isinstance(value, datetime):
            return value.isoformat()
        return json.loads(value) if name in _JSON_COLUMNS and isinstance(value, str) else value

    return {name: plain(name, row[name]) for name in _SHAPES[kind]}


def _memory_document(store: Store, memory: Memory) -> dict[str, Any]:
    values = {field.name: getattr(memory, field.name) for field in fields(memory)}
    document = {"line": "memory", **_document("memory", values)}
    if history := store.nodes.versions([memory.id]):
        document["history"] = [_document("version", asdict(version)) for version in history]
    if memory.kind == "episode" and (episode := store.journal.row("episodes", [memory.id])):
        document["episode"] = _document("episode", episode)
    if memory.origin == "derived" or memory.kind == "episode":
        quoted = store.edges.leaving([memory.id], ["derived_from", "cites"])
        document["depends_on"] = sorted({edge.dst for edge in quoted})
    document["pending"] = [task for task in _KEPT_TASKS if store.pending.has(task, memory.id)]
    return document


def check_version(header: Mapping[str, Any]) -> None:
    if header["brain_export"] != VERSION:
        raise InputError(
            f"this export has format {header['brain_export']!r}, and this brain reads {VERSION}; "
            "upgrade brain"
        )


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
        if shape == "id" and re.fullmatch("[0-9a-z]{16}", value):
            return value
        typed = isinstance(shape, tuple) and isinstance(value, shape)
        fits = typed or (isinstance(shape, set) and value in shape)
        if fits and (not isinstance(value, _NUMBER) or math.fabs(value) < 1e12):
            return value
    except (TypeError, ValueError, OverflowError, OSError):
        pass
    raise InputError(f"its {name} is missing or not valid")


def parse(document: Mapping[str, Any]) -> tuple[str, Any]:
    kind = _value("line", document.get("line"), _SHAPES.keys() - {"version", "episode"})
    row = _checked(kind, document)
    if kind == "edge":
        learned_at = row.pop("learned_at")
        row["learned"] = max(-5.0, min(row["learned"], 5.0))
        return kind, (Edge(**row), learned_at)
    if kind != "memory":
        return kind, row
    history = _value("history", document.get("history", []), (list,))
    episode = _checked("episode", document.get("episode")) if row["kind"] == "episode" else None
    if episode and not all(len(_value("walked", step, "texts")) == 4 for step in episode["walked"]):
        raise InputError("its walked is not valid")
    return kind, Entry(
        Memory(**row),
        [Version(row["id"], **_checked("version", version)) for version in history],
        episode,
        _value("depends_on", document.get("depends_on", []), "texts"),
        _value("pending", document.get("pending", []), "texts"),
    )


def _row(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: json.dumps(value) if name in _JSON_COLUMNS and value is not None else value
        for name, value in values.items()
    }


def insert(
    store: Store, memory: Memory, entry: Entry, here: Mapping[str, str], *, settled: bool
) -> None:
    """`settled` means that its place among the communities comes with it."""
    store.nodes.insert(memory)
    for version in entry.history:
        row = {"node": memory.id, "until": version.until.timestamp(), "at": version.at.timestamp()}
        store.journal.put("versions", row | {"title": version.title, "text": version.text})
    if episode := entry.episode:
        sources = [here.get(id_, id_) for id_ in episode["sources"]]
        # It was asked on another day or machine, so it is nobody's last answer.
        channel = "batch" if episode["channel"] == "user" else episode["channel"]
        values = episode | {"id": memory.id, "sources": sources, "channel": channel}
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
    if not (theirs and episode and (theirs["judged_at"] or 0) > (episode.judged_at or 0)):
        return False
    store.episodes.update(ours.id, verdict=theirs["verdict"], judged_at=theirs["judged_at"])
    store.episodes.judge(ours.id, {})
    store.index(ours)
    return True


def put_row(
    store: Store, kind: str, row: dict[str, Any], here: Mapping[str, str], *, whole: bool
) -> None:
    """What this store has stands. A source's place is another machine's, so it is not taken."""
    if kind == "forgotten":
        store.sources.mark_forgotten([row["mark"]])
    elif kind == "weights":
        learned = {name: _value(name, value, _NUMBER) for name, value in row["learned"].items()}
        if not store.state(_SHARED_STATE):
            store.set_state(_SHARED_STATE, learned)
    else:
        if kind == "judgement":
            row |= {end: here.get(row[end]) for end in ("episode", "node")}
        key = [row[column] for column in KEYS[f"{kind}s"]]
        arrived = whole or kind != "file" or store.sources.notes_of_file(*key)
        if all(key) and arrived and not store.journal.row(f"{kind}s", key):
            store.journal.insert(f"{kind}s", _row(row))
