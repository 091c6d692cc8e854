"""An answer before it is recorded, and how one is made from parts of memories."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.recall.pipeline import Recalled
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import cues, dates, markup, pieces, spans, statements, terms
from brain_cli.model import Quote, Range, Revision, Span
from brain_cli.results import Earlier, Value

MOST_SOURCES = 5
_CONTEXT_CHARS = 64


class Part(NamedTuple):
    """Places in a memory's reading."""

    hit: Found
    place: Range
    value: Range | None = None

    @property
    def words(self) -> str:
        return self.place.of(self.hit.resolved.reading.text)

    def focused(self) -> Found:
        """The hit, with a passage that has these words."""
        text = self.hit.text if self.words in self.hit.text else self.words
        return replace(self.hit, text=text, focus=self.words)


@dataclass(frozen=True, slots=True)
class Draft:
    text: str | None = None
    chance: float = 0.0
    sources: Sequence[Found] = ()
    quotes: Sequence[Quote] = ()
    drawn_from: Sequence[str] = ()
    """Every memory that has words in it."""
    values: Sequence[Value] = ()
    earlier: Sequence[Earlier] = ()
    maybe_changed_by: str | None = None
    closest: Sequence[Part] = ()
    """With no answer, the statements that might be one."""
    read: Sequence[tuple[Part, float]] = ()
    """All that the reader read, the likeliest first, with the chance that each is the answer."""
    model: str | None = None
    unsupported: Sequence[str] = ()


def of_parts(recalled: Recalled, parts: Sequence[Part], chance: float) -> Draft:
    """With whatever corrections have added to the first. A correction is cited before its note."""
    first, resolver = parts[0], recalled.resolver
    added = [hit for hit in _additions(recalled, first) if all(hit.id != p.hit.id for p in parts)]
    parts = [*parts, *(Part(hit, Range(0, len(hit.text))) for hit in added)]
    readings = [part.hit.resolved.reading.part(part.place) for part in parts]
    authors = [] if first.hit.resolved.read_in else readings[0].memories
    corrections = [
        author
        for id_ in authors
        if id_ != first.hit.id
        and (author := resolver.get(id_))
        and author.memory.status == "current"
    ]
    earlier = {
        (old.memory.id, revision.span): Earlier(
            revision.span.exact if revision.span else old.memory.text, old.memory.id, old.memory.at
        )
        for source in (first.hit.resolved, *corrections)
        for revision in _overruled_by(resolver, source, first.words)
        if (old := resolver.get(revision.target))
    }
    return Draft(
        "\n".join(dict.fromkeys(_worded(recalled, part) for part in parts)),
        chance,
        distinct([*map(as_found, corrections), *(part.focused() for part in parts)]),
        [quote(part) for part in parts],
        [id_ for reading in readings for id_ in reading.memories],
        list(values_of(parts)),
        sorted(earlier.values(), key=lambda one: one.at, reverse=True),
    )


def _overruled_by(resolver: Resolver, source: Resolved, words: str) -> Iterator[Revision]:
    """A longer note may have changed other things than those that these words are about."""
    says_one_thing = (
        source.memory.kind == "correction" or len(statements.split(source.reading.text)) == 1
    )
    for revision in source.effects:
        is_quoted = revision.replacement and revision.replacement.exact in words
        if revision.effect == "replaces" and (says_one_thing or is_quoted):
            yield revision
            yield from resolver.replaced_before(revision)


def distinct(hits: Iterable[Found]) -> list[Found]:
    found: dict[str, Found] = {}
    for hit in hits:
        found.setdefault(hit.id, hit)
    return list(found.values())


def quote(part: Part) -> Quote:
    """Its anchors must hold no words of another memory, which might be forgotten one day."""
    reading, place = part.hit.resolved.reading, part.place
    around = Range(max(place.start - _CONTEXT_CHARS, 0), place.stop + _CONTEXT_CHARS)
    if set(reading.part(around).memories) <= {part.hit.id, *reading.part(place).memories}:
        value = part.value and spans.select(reading.text, part.value)
        return Quote(part.hit.id, spans.select(reading.text, place), value)
    inside = part.value and Range(part.value.start - place.start, part.value.stop - place.start)
    return Quote(part.hit.id, Span(part.words), inside and spans.select(part.words, inside))


def _worded(recalled: Recalled, part: Part) -> str:
    """An item comes under its lead-in, and an event that names no day comes with its note's."""
    note, at = part.hit.resolved.reading.text, part.hit.memory.at
    words = markup.as_text(part.words)
    inside = statements.overlapping(note, part.place)[:1]
    if inside and inside[0].lead and pieces.ITEM.match(note, inside[0].sentence.start):
        lead = inside[0].lead[-1]
        if (
            lead.stop <= part.place.start
            and part.value
            and not any(map(str.isdigit, lead.of(note)))
        ):
            words = f"{markup.as_text(lead.of(note))}\n{words}"
    is_event = cues.asks_for_an_event(recalled.query.text)
    if is_event and part.value and not dates.periods(words, at.date()):
        words += f" ({dates.in_words(at)})"
    return words


def values_of(parts: Sequence[Part]) -> Iterator[Value]:
    for part in parts:
        if part.value:
            words = part.hit.resolved.reading.part(part.value)
            later = [id_ for id_ in words.memories if id_ != part.hit.id]
            own = part.hit.resolved.read_in or not later
            yield Value(markup.as_text(words.text), part.hit.id if own else later[-1])


def _additions(recalled: Recalled, part: Part) -> list[Found]:
    resolver, quoted = recalled.resolver, set(terms.key_terms(part.words))
    found = []
    for base in (part.hit.resolved, *resolver.predecessors(part.hit.resolved)):
        for revision in base.additions:
            added_to = set(terms.key_terms(revision.span.exact)) if revision.span else quoted
            overlap = max(terms.share(added_to, quoted), terms.share(quoted, added_to))
            applies = overlap >= 0.5 or base.memory.status == "superseded"
            if applies and (addition := resolver.get(revision.by)):
                found.append(as_found(resolver.latest(addition)))
    return distinct(hit for hit in found if hit.memory.status == "current")
