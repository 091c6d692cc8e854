"""The page of a person or a project: what stands about it, wherever that was written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import markup, statements, terms
from brain_cli.model import SAID_KINDS, Filters
from brain_cli.results import Said
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

_MOST_NOTES = 2_000
_FROM_ONE_NOTE = 5
_CHARS_READ = 100_000


def about(store: Store, resolver: Resolver, name: str, filters: Filters, limit: int) -> list[Said]:
    """The newest first. Nothing, unless the name recurs."""
    phrase = terms.phrase(name)
    ids = (
        store.keywords.notes_with_phrase(phrase, None, _MOST_NOTES) if terms.key_terms(name) else []
    )
    notes = store.nodes.many(ids, Reach(replace(filters, kinds=SAID_KINDS))).values()
    found: dict[str, Said] = {}
    for note in sorted(notes, key=lambda note: note.at, reverse=True) if len(notes) > 1 else ():
        for said in _statements(resolver, resolver.of(note), phrase):
            found.setdefault(terms.phrase(said.text), said)
        if len(found) >= limit:
            break
    # A change that names its subject needs no second telling, in the earlier note's words.
    own = [s for s in found.values() if s.text in markup.as_text(s.source.text[:_CHARS_READ])]
    quick = {s.source.id for s in own if len(statements.split(s.source.text)) == 1}
    told = (s for s in found.values() if s.source.id not in quick or s in own)
    return sorted(told, key=lambda said: said.source.at, reverse=True)[:limit]


def _statements(resolver: Resolver, resolved: Resolved, phrase: str) -> Iterator[Said]:
    note, words = resolved.memory, resolved.reading
    if note.status == "superseded" and note.kind == "correction":
        return
    if note.status == "superseded":
        words = resolved.read()
    text = words.text[:_CHARS_READ]
    parts = [part for part in statements.split(text) if part.shape != "code"]
    naming = [part for part in parts if f" {phrase} " in f" {terms.phrase(part.place.of(text))} "]
    # Under its name as a heading, a line need not repeat it.
    under = [
        part
        for part in parts
        if any(terms.phrase(above.of(text)) == phrase for above in part.lead)
        or terms.phrase(note.title or "") == phrase
    ]
    for place in sorted({part.place for part in (*naming, *under)})[:_FROM_ONE_NOTE]:
        later = (id_ for id_ in words.part(place).memories if id_ != (resolved.read_in or note.id))
        source = resolver.get(next(later, None)) or resolved
        yield Said(markup.as_text(place.of(text)), source.memory)
