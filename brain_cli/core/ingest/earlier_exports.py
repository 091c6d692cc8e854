"""Finds the note that an earlier export of the same notes gave, under another name."""

from __future__ import annotations

from brain_cli.language import terms
from brain_cli.model import Memory, Record, digest, new_id
from brain_cli.store.store import Store

_MOST_TWINS = 20
_CHARS_COMPARED = 20_000
_ZIPS = (".zip", ".textpack")


class EarlierExports:
    """For one import. A note moves to the export that had it last."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken: set[str] = set()
        self._zips: dict[str, list[str]] = {}
        self._threads: dict[tuple[str, str], dict[str, str]] = {}

    def find(self, record: Record, source: str, scope: str) -> Memory | None:
        if record.key:
            old = self._by_key(record, record.key, scope)
        elif record.is_from_a_chat and record.thread:
            old = self._store.nodes.get(
                self._turns(record.thread, scope).get(own_ref(record.ref), "")
            )
        else:
            old = self._in_another_zip(record, source, scope)
        return old and self._store.nodes.update(old, source=source, ref=record.ref)

    def id_for(self, record: Record, scope: str) -> str:
        """An exported note's id follows from its key, on every machine."""
        id_ = digest(scope, record.key) if record.key else new_id()
        return new_id() if record.key and self._store.nodes.get(id_) else id_

    def note(self, record: Record, memory: Memory) -> None:
        if record.key and not record.thread:
            self._taken.add(memory.id)
        elif record.is_from_a_chat and record.thread:
            self._turns(record.thread, memory.scope)[own_ref(record.ref)] = memory.id

    def _by_key(self, record: Record, key: str, scope: str) -> Memory | None:
        """A key that is made of a time and a title may change, or be another note's too."""
        nodes = self._store.nodes
        old = nodes.by_any_id([digest(scope, key)])
        if old and old.scope == scope:
            is_named = record.title and not record.title.lower().startswith("untitled")
            if is_named or record.thread or _share(old, record) >= 0.3:
                return old
        if record.thread or record.text == record.title:
            return None
        twins = nodes.with_text(record.text, scope, _MOST_TWINS)
        twin = next(
            (m for m in twins if m.at == record.at and m.ref and m.id not in self._taken), None
        )
        if twin and not old:
            nodes.add_other_ids(twin.id, [digest(scope, key)])
        return twin

    def _turns(self, thread: str, scope: str) -> dict[str, str]:
        if (thread, scope) not in self._threads:
            refs = self._store.nodes.refs_in(thread, scope)
            self._threads[thread, scope] = {own_ref(ref): id_ for ref, id_ in refs}
        return self._threads[thread, scope]

    def _in_another_zip(self, record: Record, source: str, scope: str) -> Memory | None:
        """It has the same path there, and most of the same words."""
        if source not in self._zips:
            names = [one.name for one in self._store.sources.all() if one.name.endswith(_ZIPS)]
            self._zips[source] = names if source.endswith(_ZIPS) else []
        others = self._zips[source]
        found = (self._store.nodes.by_ref(other, record.ref or "", scope) for other in others)
        return next((old for old in found if old and _share(old, record) >= 0.5), None)


def own_ref(ref: str | None) -> str:
    """Without the name of the file, which a folder or a zip puts before it."""
    return (ref or "").rpartition("#")[2]


def _share(old: Memory, record: Record) -> float:
    ours, theirs = (set(terms.key_terms(one.text[:_CHARS_COMPARED])) for one in (old, record))
    return 1.0 if ours == theirs else max(terms.share(ours, theirs), terms.share(theirs, ours))
