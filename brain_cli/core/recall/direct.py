"""The signals that a candidate has by itself, beside its keyword and vector scores."""

from __future__ import annotations

import math
from collections.abc import Iterable

from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, dates, names, terms, values
from brain_cli.store.store import Store

_DAYS_TO_WRITE_IT_DOWN = 10
_FURTHEST_MENTION_DAYS = 400
_NAMED_SECOND = 0.4
_TURNS_AROUND = 3
_INSIGHT_WHEN_BROAD, _INSIGHT_OTHERWISE = 2.0, -2.0


def add_signals(query: Query, hit: Candidate, asked: str) -> None:
    """`asked` is the question as a phrase, with a space at each end."""
    memory, text = hit.memory, hit.passage.text
    if hit.matched:
        hit.matched |= values.supplied(set(query.rarity), text)
    hit.signals |= {
        "title": 0.0 if memory.thread else _title(query, hit, asked),
        "date": _date(query, hit),
        "when": float(query.asks_when and cues.tells_when(text)),
        "secondhand": float(memory.origin == "assistant"),
    }
    if memory.speaker:
        hit.signals["speaker"] = _speaker(query, memory.speaker)
    if memory.kind == "insight":
        hit.signals["insight"] = _INSIGHT_WHEN_BROAD if query.broad else _INSIGHT_OTHERWISE


def add_wholes(store: Store, query: Query, hits: Iterable[Candidate]) -> None:
    """A half-remembered question's words are spread over a note, or over a few turns."""
    hits = list(hits)
    parts = store.keywords.passage_ids(hit.id for hit in hits if not hit.memory.thread)
    # Turns that were stored one after another have neighbouring passage ids.
    around = {
        hit.id: range(hit.passage.id - _TURNS_AROUND, hit.passage.id + _TURNS_AROUND + 1)
        for hit in hits
        if hit.memory.thread
    }
    threads = store.keywords.threads({id_ for ids in around.values() for id_ in ids})
    for hit in (hit for hit in hits if hit.id in around):
        thread = (hit.memory.source, hit.memory.thread)
        parts[hit.id] = [id_ for id_ in around[hit.id] if threads.get(id_) == thread]
    everything = {id_ for ids in parts.values() for id_ in ids}
    holders = {term: set(store.keywords.holders(term, everything)) for term in query.search_terms()}
    for hit in hits:
        own = parts.get(hit.id, [])
        found = {term for term, ids in holders.items() if not ids.isdisjoint(own)}
        hit.signals["whole"] = query.weight(found | hit.matched)
        if not hit.memory.thread:
            # A long note has more chances to match anything.
            hit.signals["length"] = math.log(max(len(own), 1)) / 3


def _speaker(query: Query, speaker: str) -> float:
    """Of two people in a question, the first is usually the one who said it."""
    named = [terms.phrase(speaker) == other for other in query.speakers]
    return 1.0 if any(named[:1]) else _NAMED_SECOND * any(named)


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
    if any(
        mention.relative and not period.days_to(mention.first, mention.last) for mention in mentions
    ):
        return 1.0
    return max(0.0, 0.8 * (1 - late / _DAYS_TO_WRITE_IT_DOWN)) if late > 0 else 0.0
