"""The signals that a candidate has by itself, beside its keyword and vector scores."""

from __future__ import annotations

import math
from collections.abc import Iterable

from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, dates, names, terms
from brain_cli.store.store import Store

_DAYS_TO_WRITE_IT_DOWN = 10
_FURTHEST_MENTION_DAYS = 400
_NAMED_SECOND = 0.4
_LONGEST_WHOLE = 200
_INSIGHT_WHEN_BROAD, _INSIGHT_OTHERWISE = 2.0, -2.0


def add_signals(query: Query, hit: Candidate, asked: str) -> None:
    """`asked` is the question as a phrase, with a space at each end."""
    memory, text = hit.memory, hit.passage.text
    hit.signals |= {
        "title": 0.0 if memory.thread else _title(query, hit, asked),
        "date": _date(query, hit),
        "when": float(query.asks_when and cues.tells_when(text)),
        "secondhand": float(memory.origin == "assistant"),
    }
    if memory.thread:
        hit.signals["substance"] = min(math.log1p(len(text) / 40) / 2, 1.0) - 0.7 * text.endswith("?")
    if memory.kind == "insight":
        hit.signals["insight"] = _INSIGHT_WHEN_BROAD if query.broad else _INSIGHT_OTHERWISE


def add_speakers(hits: Iterable[Candidate], asked: str) -> None:
    """Of two people in a question, the first is usually the one who said it."""
    hits = [hit for hit in hits if hit.memory.speaker]
    places = {s: asked.find(f" {terms.phrase(s or '')} ") for s in {h.memory.speaker for h in hits}}
    first = min((place for place in places.values() if place >= 0), default=None)
    for hit in hits:
        place = places[hit.memory.speaker]
        hit.signals["speaker"] = 1.0 if place == first else _NAMED_SECOND * (place >= 0)


def add_wholes(store: Store, query: Query, hits: Iterable[Candidate]) -> None:
    """A half-remembered question's words are spread over a note, or over a conversation."""
    hits = list(hits)
    of_notes = store.keywords.passage_ids(hit.id for hit in hits if not hit.memory.thread)
    threads = {(hit.memory.source, hit.memory.thread) for hit in hits if hit.memory.thread}
    of_threads = {key: store.keywords.of_thread(*key, _LONGEST_WHOLE) for key in threads}
    everything = [id_ for ids in (*of_notes.values(), *of_threads.values()) for id_ in ids]
    holders = {term: set(store.keywords.holders(term, everything)) for term in query.search_terms()}
    for hit in hits:
        memory = hit.memory
        parts = of_threads.get((memory.source, memory.thread)) or of_notes.get(hit.id, [])
        if memory.thread and len(parts) >= _LONGEST_WHOLE:
            parts = []
        found = {term for term, ids in holders.items() if not ids.isdisjoint(parts)}
        hit.signals["whole"] = query.weight(found | hit.matched)
        if not memory.thread:
            # A long note has more chances to match anything.
            hit.signals["length"] = math.log(max(len(parts), 1)) / 3


def _title(query: Query, hit: Candidate, asked: str) -> float:
    """How much of the question is this memory's title, if it names all of it."""
    if not hit.matched:
        return 0.0
    phrases = map(names.title_phrase, filter(None, (hit.memory.title, *hit.memory.aliases)))
    named = (set(phrase.split()) for phrase in phrases if f" {phrase} " in asked)
    return math.sqrt(max(map(query.weight, named), default=0.0))


def _date(query: Query, hit: Candidate) -> float:
    if not (period := query.period):
        return 0.0
    day = hit.memory.at.date()
    if not (late := period.days_to(day, day)):
        return 1.0
    mentions = dates.periods(hit.passage.text, day) if abs(late) < _FURTHEST_MENTION_DAYS else []
    if any(mention.relative and not period.days_to(mention.first, mention.last) for mention in mentions):
        return 1.0
    return max(0.0, 0.8 * (1 - late / _DAYS_TO_WRITE_IT_DOWN)) if late > 0 else 0.0
