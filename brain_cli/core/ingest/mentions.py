"""`mentions` edges: from a note to the entities and the titles that it names.

A name becomes an entity once two notes share it. Each note makes a bounded number of edges,
and a name that is everywhere makes none: keywords serve it better. Nor does a title of one word,
where a note uses that word in lower case.
"""

from __future__ import annotations

from brain_cli.language import names
from brain_cli.model import Edge, Memory, digest
from brain_cli.store.store import Store

HUB_SIZE = 20
_MOST_MENTIONS = 30
_MOST_NAMESAKES = 3
_CHARS_READ = 8_000
_SHORT_NOTE_CHARS = 300


class Mentions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._hubs: set[tuple[str, str]] = set()

    def link(self, note: Memory) -> None:
        store, text = self._store, note.text[:_CHARS_READ]
        found = names.names(text)
        known = set(store.names.known(names.phrases(text), note.scope))
        titles = self._announce_titles(note)
        for key, name in list(found.items())[:_MOST_MENTIONS]:
            worth_trying = name.certain or len(text) <= _SHORT_NOTE_CHARS
            if worth_trying and key not in known | titles and self._found_entity(note, key, name):
                known.add(key)
        likeliest = sorted(known, key=lambda key: (key not in found, -len(key), key))
        edges = [
            edge
            for key in likeliest[:_MOST_MENTIONS]
            for edge in self._edges_to(note, key, as_name=" " in key or key in found)
        ]
        wanted = {edge.dst for edge in edges}
        old = store.edges.leaving([note.id], ["mentions"])
        if len(note.text) <= _CHARS_READ:
            store.edges.underive(edge for edge in old if edge.dst not in wanted)
        store.edges.derive(reversed(edges))

    def _sharers(self, key: str, note: Memory) -> list[str]:
        """The other notes that have this phrase, unless it is a hub."""
        if (key, note.scope) in self._hubs:
            return []
        found = self._store.keywords.notes_with_phrase(key, note.scope, HUB_SIZE + 1)
        if len(found) > HUB_SIZE:
            self._hubs.add((key, note.scope))
            return []
        return [id_ for id_ in found if id_ != note.id]

    def _announce_titles(self, note: Memory) -> set[str]:
        """Earlier notes that name this one gain their edge now."""
        spoken = [] if note.thread else filter(None, (note.title, *note.aliases))
        keys = {key for title in spoken if len(key := names.title_phrase(title)) > 2}
        self._store.names.add(note.id, note.scope, "title", keys)
        for key in keys:
            if len(self._bearers(key, note)) <= _MOST_NAMESAKES:
                for other in self._store.nodes.many(self._sharers(key, note)).values():
                    if " " in key or key in names.names(other.text[:_CHARS_READ]):
                        self._store.edges.derive([Edge(other.id, "mentions", note.id)])
        return keys

    def _bearers(self, key: str, note: Memory) -> list[str]:
        return self._store.names.bearers(key, note.scope, "title", _MOST_NAMESAKES + 1)

    def _found_entity(self, note: Memory, key: str, name: names.Name) -> bool:
        store = self._store
        if not (sharers := self._sharers(key, note)):
            return False
        if not name.certain:
            others = store.nodes.many(sharers).values()
            uses = (names.names(other.text[:_CHARS_READ]).get(key) for other in others)
            if not any(use and use.certain for use in uses):
                return False
        # The same name has the same id on every machine, so merged stores share it.
        id_ = digest("entity", note.scope, key)
        if not store.nodes.get(id_):
            store.nodes.insert(
                Memory(id_, "entity", name.text, note.at, note.first_at,
                       scope=note.scope, origin="derived")
            )  # fmt: skip
        store.names.add(id_, note.scope, "entity", [key])
        store.edges.derive(Edge(other, "mentions", id_) for other in sharers)
        return True

    def _edges_to(self, note: Memory, key: str, *, as_name: bool) -> list[Edge]:
        entities = self._store.names.bearers(key, note.scope, "entity")
        titled = self._bearers(key, note) if as_name else []
        named = [*entities, *(titled if len(titled) <= _MOST_NAMESAKES else ())]
        return [Edge(note.id, "mentions", other) for other in named if other != note.id]
