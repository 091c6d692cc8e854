"""The edges that a note states itself: its place in a thread, and its links."""

from __future__ import annotations

import posixpath
import unicodedata

from brain_cli import readers
from brain_cli.language import terms
from brain_cli.model import Edge, Memory
from brain_cli.store.store import Store

_MOST_LINKS = 200
_MOST_NAMESAKES = 20
# These are ordinary words in a question, not somebody's name.
_ROLES = frozenset({"user", "human", "assistant", "system", "tool", "ai", "bot"})


def link_thread(store: Store, turn: Memory) -> None:
    # A question that names an assistant is usually about it, not about what it said.
    named = turn.origin != "assistant" and turn.speaker
    if named and not set(terms.words(named)) <= _ROLES | terms.STOP_WORDS:
        store.names.add(turn.id, turn.scope, "speaker", [terms.phrase(named)])
    if turn.thread:
        before, after = store.nodes.thread_neighbours(turn)
        if before and after:
            store.edges.underive([Edge(before, "next", after)])
        pairs = ((before, turn.id), (turn.id, after))
        store.edges.derive(Edge(src, "next", dst) for src, dst in pairs if src and dst)


def link_files(store: Store, note: Memory) -> None:
    """Resolve this note's links, and those of earlier notes that were waiting for it."""
    folder = posixpath.dirname(note.ref or "")
    targets = (
        posixpath.normpath(posixpath.join(folder, target)) if target.startswith(".") else target
        for target in readers.find_links(note.text)[:_MOST_LINKS]
    )
    store.names.add(note.id, note.scope, "wanted", map(_key, targets))
    own_names = _names_of(note)
    store.names.add(note.id, note.scope, "file", own_names)
    _resolve(store, note)
    waiting = [id_ for id_ in store.names.wanting(own_names, note.scope) if id_ != note.id]
    if any(len(store.names.bearers(name, note.scope, "file", 2)) > 1 for name in own_names):
        for other in store.nodes.many(waiting).values():
            _resolve(store, other)
    else:
        store.edges.derive(Edge(other, "links", note.id) for other in waiting)


def _resolve(store: Store, note: Memory) -> None:
    found = {_target(store, note, name) for name in store.names.wanted_by(note.id)}
    old = store.edges.leaving([note.id], ["links"])
    store.edges.underive(edge for edge in old if edge.dst not in found)
    store.edges.derive(Edge(note.id, "links", dst) for dst in found if dst and dst != note.id)


def _target(store: Store, note: Memory, name: str) -> str | None:
    """Among namesakes: a file of that name in the same source, the nearest first."""
    bearers = store.names.bearers(name, note.scope, "file", _MOST_NAMESAKES)
    if len(bearers) < 2:
        return next(iter(bearers), None)

    def distance(other: Memory) -> tuple[bool, bool, bool, int, str]:
        ref = other.ref or ""
        return (
            other.source != note.source,
            name not in _path_names(ref),
            posixpath.dirname(ref) != posixpath.dirname(note.ref or ""),
            len(ref),
            ref,
        )

    return min(store.nodes.many(bearers).values(), key=distance).id


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip(" /")


def _path_names(ref: str) -> list[str]:
    """`a/b/c.md` answers to `a/b/c`, `b/c` and `c`."""
    stem, ending = posixpath.splitext(ref)
    parts = _key(stem if ending.lower() in (".md", ".markdown") else ref).split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))] if ending else []


def _names_of(note: Memory) -> set[str]:
    spoken = [] if note.thread else [note.title or "", *note.aliases]
    return {*_path_names(note.ref or ""), *map(_key, spoken)} - {""}
