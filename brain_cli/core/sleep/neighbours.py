"""Pairs each part of a new note with the parts of other notes that it may bear on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain_cli.core.ingest.embedding import Embedding
from brain_cli.encoders.protocols import Mark
from brain_cli.language import terms, windows
from brain_cli.model import ADDABLE_KINDS, Filters, Memory, Passage, Progress, Range
from brain_cli.store.agenda import is_own_note
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

NEIGHBOURS = 8
_CANDIDATES = 16
_RAREST_TERMS = 12
_CHARS_READ = 20_000


class Part(NamedTuple):
    """A window of a note's stored text."""

    note: Memory
    place: Range
    shown: str
    """As the reader sees it."""

    @property
    def key(self) -> tuple[str, Range]:
        return self.note.id, self.place

    def value(self, mark: Mark) -> Range:
        return windows.marked(self.note.text, self.place, self.shown, mark.value)


class Pair(NamedTuple):
    old: Part
    new: Part
    closeness: float
    """From their ranks by keyword and by vector: 1 for the first in both."""


def parts(note: Memory) -> list[Part]:
    text = note.text[:_CHARS_READ]
    title = "" if text.lstrip("# ").startswith(note.title or "") else note.title or ""
    return [Part(note, w.place, w.prefix(title) + w.place.of(text)) for w in windows.split(text)]


def all_pairs(
    store: Store, vectors: Embedding, own: Sequence[Part], progress: Progress
) -> list[Pair]:
    found: dict[object, Pair] = {}
    for number, part in enumerate(own):
        progress("Finding related notes", number, len(own))
        for pair in _pairs(store, vectors, part):
            known = found.setdefault((pair.old.key, pair.new.key), pair)
            found[pair.old.key, pair.new.key] = max(known, pair, key=lambda p: p.closeness)
    return list(found.values())


def _pairs(store: Store, vectors: Embedding, own: Part) -> Iterator[Pair]:
    """With earlier notes and later ones, since notes do not always arrive in order."""
    scores = _ranks(store, vectors, own)
    passages = sorted(store.keywords.passages(scores), key=lambda passage: -scores[passage.id])
    notes = store.nodes.many(passage.node for passage in passages)
    best: dict[str, Passage] = {}
    for passage in passages:
        if (note := notes.get(passage.node)) and is_own_note(note) and note.at != own.note.at:
            best.setdefault(note.id, passage)
    for passage in list(best.values())[:NEIGHBOURS]:
        if other := _closest(store, own, notes[passage.node], passage):
            old, new = sorted((own, other), key=lambda part: part.note.at)
            yield Pair(old, new, scores[passage.id])


def _ranks(store: Store, vectors: Embedding, own: Part) -> Counter[int]:
    within = Reach(Filters(kinds=ADDABLE_KINDS, scopes=(own.note.scope,)))
    keywords, ids = store.keywords, store.keywords.passage_ids([own.note.id]).get(own.note.id, [])
    counts = {term: keywords.frequency(term) for term in terms.key_terms(own.shown)}
    rare = sorted((term for term in counts if counts[term] > 1), key=counts.__getitem__)
    rankings = [keywords.search(rare[:_RAREST_TERMS], within, _CANDIDATES + len(ids))]
    if space := vectors.space:
        stored = store.vectors.get(space.id, ids) if own.place == (0, len(own.note.text)) else {}
        vector = next(iter(stored.values() or vectors.embedder.embed_passages([own.shown])))
        rankings.append(store.vectors.nearest(space, vector, within, _CANDIDATES + len(ids)))
    scores: Counter[int] = Counter()
    for ranking in rankings:
        others = (id_ for id_ in ranking if id_ not in ids)
        scores.update({id_: 1.5 / (3 + rank) for rank, id_ in enumerate(others)})
    return scores


def _closest(store: Store, own: Part, note: Memory, passage: Passage) -> Part | None:
    start = note.text.find(passage.text)
    inside = [p for p in parts(note) if p.place.overlaps(Range(start, start + len(passage.text)))]
    if len(inside) < 2:
        return next(iter(inside), None)
    wanted = set(terms.key_terms(own.shown))

    def shared(part: Part) -> float:
        has = wanted.intersection(terms.key_terms(part.place.of(note.text)))
        return sum(1 / max(store.keywords.frequency(term), 1) for term in has)

    return max(inside, key=shared)
