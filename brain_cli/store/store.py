"""The open store: its tables, and the changes that span several of them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from brain_cli.model import Edge, Episode, Memory, Operation, Verdict
from brain_cli.store import opening
from brain_cli.store.agenda import Agenda, is_own_note
from brain_cli.store.connection import Connection
from brain_cli.store.edges import Edges
from brain_cli.store.episodes import Episodes
from brain_cli.store.journal import Journal
from brain_cli.store.keywords import Keywords
from brain_cli.store.locks import StoreLock
from brain_cli.store.names import Names
from brain_cli.store.nodes import Nodes
from brain_cli.store.pending import Pending, Task
from brain_cli.store.revisions import Revisions
from brain_cli.store.sources import Sources
from brain_cli.store.vectors import Vectors

RANKING_WEIGHTS = "ranking weights"
"""The key of the state that sleep learns, which exports carry too."""
_REBUILDABLE = "type IN ('similar', 'mentions', 'links') AND learned = 0"


class Store:
    def __init__(self, db: Connection, lock: StoreLock | None) -> None:
        self.db = db
        self.lock = lock
        self.before_write: Callable[[], None] = lambda: None
        self.journal = Journal(db)
        self.nodes = Nodes(db, self.journal)
        self.edges = Edges(db, self.journal)
        self.revisions = Revisions(db, self.journal)
        self.decisions = self.journal.decisions
        self.episodes = Episodes(db, self.journal)
        self.sources = Sources(db, self.journal)
        self.vectors = Vectors(db)
        self.keywords = Keywords(db, self.vectors)
        self.names = Names(db)
        self.agenda = Agenda(db)
        self.pending = Pending(db, self.journal)

    @classmethod
    def open(cls, path: Path, passphrase: opening.AskPassphrase, *, create: bool = True) -> Store:
        return cls(*opening.connect(path, passphrase, create=create))

    @property
    def path(self) -> Path:
        return self.db.path

    @property
    def encrypted(self) -> bool:
        return bool(self.db.passphrase)

    @property
    def is_writable(self) -> bool:
        return bool(self.lock)

    def check_writable(self) -> None:
        """A read-only store says so here, before any work."""
        with self.write():
            pass

    def close(self) -> None:
        self.db.close()
        if self.lock:
            self.lock.release()
            self.lock = None

    @contextmanager
    def write(self, operation: Operation | None = None) -> Iterator[None]:
        """One short transaction. With no operation, what it writes can only be rebuilt."""
        self.before_write()
        outer, self.journal.current = self.journal.current, operation
        try:
            with self.db.transaction():
                if operation:
                    self.journal.open(operation)
                yield
        finally:
            self.journal.current = outer

    def reading(self) -> AbstractContextManager[None]:
        """One consistent view, while others go on writing."""
        return self.db.transaction(write=False)

    def state(self, key: str) -> Any:
        row = self.journal.row("state", [key])
        return json.loads(row["value"]) if row else None

    def set_state(self, key: str, value: Any) -> None:
        self.journal.put("state", {"key": key, "value": json.dumps(value)})

    def add(self, memory: Memory) -> Memory:
        self.nodes.insert(memory)
        self.index(memory)
        return memory

    def index(self, memory: Memory) -> None:
        """Make it findable by keyword at once, and queue the work that needs a model."""
        if self.is_searchable(memory):
            self.keywords.index(memory)
            self.agenda.index(memory)
            self.pending.add(memory.id, _tasks(memory))
        else:
            self.keywords.unindex(memory.id)

    def is_searchable(self, memory: Memory) -> bool:
        """An answer is evidence only if it was accepted, and is more than a quotation."""
        if memory.kind != "episode":
            return memory.kind != "entity"
        episode = self.episodes.get(memory.id)
        accepted = episode and episode.verdict == "good" and not episode.quotes_note
        return bool(accepted and memory.text)

    def judge(
        self, episode: Episode, verdict: Verdict | None, values: Mapping[str, int], at: float
    ) -> None:
        """Record a verdict. An accepted answer becomes a memory that can be found."""
        if verdict == "good" and episode.answer and not episode.quotes_note:
            values = {episode.id: 1, **values}
        self.episodes.update(episode.id, verdict=verdict, judged_at=at if verdict else None)
        self.episodes.judge(episode.id, {id_: values[id_] for id_ in self.nodes.many(values)})
        if node := self.nodes.get(episode.id):
            self.index(node)

    def remove(self, memory: Memory) -> None:
        """Take a node out with all that hangs on it."""
        for fact in self.nodes.facts_of(memory.id):
            self.remove(fact)
        self._close_gap(memory.id)
        self._release_members(memory)
        for end in ("src", "dst"):
            self.db.execute(f"DELETE FROM edges WHERE {end} = ? AND {_REBUILDABLE}", [memory.id])
        self.keywords.unindex(memory.id)
        self.names.drop(memory.id)
        self.agenda.drop(memory.id)
        self.pending.drop(memory.id)
        self.db.execute("DELETE FROM question_vectors WHERE episode = ?", [memory.id])
        for table, column in (
            ("edges", "src"), ("edges", "dst"), ("versions", "node"), ("judgements", "node"),
            ("judgements", "episode"), ("revisions", "target"), ("revisions", "by_id"),
            ("other_ids", "node"), ("episodes", "id"), ("nodes", "id"),
        ):  # fmt: skip
            self.journal.delete_where(table, f"{column} = ?", [memory.id])

    def _release_members(self, memory: Memory) -> None:
        """Have sleep look again at a community that has lost its insight or a member."""
        if memory.kind == "insight":
            affected = [edge.dst for edge in self.edges.leaving([memory.id], ["derived_from"])]
        else:
            affected = [edge.src for edge in self.edges.entering([memory.id], ["derived_from"])]
        if memory.kind in ("note", "correction") or (
            memory.kind == "insight" and not memory.question
        ):
            for id_ in affected:
                self.pending.add(id_, ["cluster"])

    def _close_gap(self, id_: str) -> None:
        for before in self.edges.entering([id_], ["next"]):
            for after in self.edges.leaving([id_], ["next"]):
                self.edges.put(Edge(before.src, "next", after.dst))


def _tasks(memory: Memory) -> tuple[Task, ...]:
    if memory.origin == "derived" or memory.kind == "episode":
        return ("index",)
    if memory.origin == "assistant":
        return ("index", "cluster")
    if is_own_note(memory):
        return ("index", "cluster", "understand", "read")
    return ("index", "cluster", "understand")
