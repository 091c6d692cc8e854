"""The collaborators that the core is given."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from brain_cli.errors import NotFoundError, UsageError
from brain_cli.model import Caller, Memory, Operation, Progress, local_time, new_id

if TYPE_CHECKING:
    from brain_cli.config import Settings
    from brain_cli.encoders.protocols import Encoders
    from brain_cli.llm.protocol import LanguageModel
    from brain_cli.store.store import Store

SHORTEST_PREFIX = 4


@dataclass
class Context:
    store: Store
    settings: Settings
    encoders: Encoders
    llm: LanguageModel | None = None
    caller: Caller = field(default_factory=Caller)
    clock: Callable[[], float] = time.time
    progress: Progress = lambda *_: None
    warn: Callable[[str], None] = lambda _: None
    confined_to: tuple[str, ...] = ()
    """If any, the only scopes in which an id may be found."""

    def now(self) -> datetime:
        return local_time(self.clock())

    def operation(self, kind: str) -> Operation:
        return Operation(new_id(), kind, self.clock(), self.caller)

    def find(self, prefix: str) -> Memory:
        """The one memory whose id starts this way."""
        matches = self.store.nodes.matching(id_prefix(prefix))
        matches = [m for m in matches if m.scope in self.confined_to or not self.confined_to]
        if not matches:
            raise NotFoundError(f"No memory has the id {prefix}. `brain search` shows ids.")
        if len(matches) > 1:
            choices = ", ".join(memory.id for memory in matches)
            raise UsageError(f"The id {prefix} could be any of {choices}. Give more of it.")
        return matches[0]

    def latest(self, memory: Memory) -> Memory:
        """What stands in this memory's place now: itself, or the end of its replacements."""
        seen = {memory.id}
        while memory.superseded_by and memory.superseded_by not in seen:
            seen.add(memory.superseded_by)
            memory = self.store.nodes.get(memory.superseded_by) or memory
        return memory

    def lineage(self, memory: Memory) -> list[Memory]:
        """The memory, then all that it stands in the place of."""
        found = {memory.id: memory}
        for id_ in (waiting := [memory.id]):
            older = {m.id: m for m in self.store.nodes.superseded_by(id_) if m.id not in found}
            found |= older
            waiting += older
        return list(found.values())


def id_prefix(typed: str, of: str = "memory") -> str:
    if len(typed := typed.strip().lower()) < SHORTEST_PREFIX:
        raise NotFoundError(
            f"No {of} has the id {typed!r}: give {SHORTEST_PREFIX} letters or more."
        )
    return typed
