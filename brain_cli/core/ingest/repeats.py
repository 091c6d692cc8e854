"""Finds a stored memory that repeats one on its way in, however many have the same text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable

from brain_cli.model import Memory, digest
from brain_cli.store.store import Store


class Repeats:
    """The memories with each text are read once, and grouped by `identity`."""

    def __init__(self, store: Store, identity: Callable[[Memory], Hashable]) -> None:
        self._store = store
        self._identity = identity
        self._groups: dict[str, dict[Hashable, list[str]]] = {}

    def ids(self, text: str, scope: str, identity: Hashable) -> list[str]:
        """In the order that they were stored. Another process may have removed one since."""
        if (key := digest(scope, text.strip())) not in self._groups:
            self._groups[key] = defaultdict(list)
            for memory in self._store.nodes.with_text(text, scope):
                self.note(memory)
        return self._groups[key].get(identity, [])

    def note(self, added: Memory) -> None:
        if (groups := self._groups.get(digest(added.scope, added.text.strip()))) is not None:
            groups[self._identity(added)].append(added.id)
