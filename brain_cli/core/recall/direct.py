"""The signals that a candidate has by itself, beside its keyword and vector scores."""

from __future__ import annotations

from collections.abc import Mapping, Set

from brain_cli.core.recall.query import Query
from brain_cli.language import cues, dates, names, terms
from brain_cli.model import Memory, Passage
from brain_cli.store.store import Store

_DAYS_TO_WRITE_IT_DOWN = 10
_FURTHEST_MENTION_DAYS = 400
_NAMED_SECOND = 0.4
_TURNS_AROUND = 3
_INSIGHT_WHEN_BROAD, _INSIGHT_OTHERWISE = 2.0, -2.0


def signals(query: Query, memory: Memory, passage: Passage, matched: Set[str]) -> dict[str, float]:
    found = {
        "title": _title(query, memory) if matched and not memory.thread else 0.0,
        "date": _date(query, memory, passage.text),
        "when": float(query.asks_when and cues.tells_when(passage.text)),
        "secondhand": float(memory.origin == "assistant"),
    }
    if memory.speaker:
        found["speaker"] = _speaker(query, memory.speaker)
    if memory.kind == "insight":
        found["insight"] = _INSIGHT_WHEN_BROAD if query.broad else _INSIGHT_OTHERWISE
    return found


def surroundings(
    store: Store, memories: Mapping[str, Memory], best: Mapping[str, int]
) -> dict[str, list[int]]:
    """Each note's passages, and for a turn those of the turns around it.

    A half-remembered question's words are spread over these.
    """
    parts = store.keywords.passage_ids(id_ for id_, memory in memories.items() if not memory.thread)
    # Turns that were stored one after another have neighbouring passage ids.
    around = {
        id_: range(best[id_] - _TURNS_AROUND, best[id_] + _TURNS_AROUND + 1)
        for id_, memory in memories.items()
        if memory.thread
    }
    threads = store.keywords.threads({id_ for ids in around.values() for id_ in ids})
    for id_, near in around.items():
        thread = (memories[id_].source, memories[id_].thread)
        parts[id_] = [passage for passage in near if threads.get(passage) == thread]
    return parts


def _speaker(query: Query, speaker: str) -> float:
    """Of two people in a question, the first is usually the one who said it."""
    named = [terms.phrase(speaker) == other for other in query.speakers]
    return 1.0 if any(named[:1]) else _NAMED_SECOND * any(named)


def _title(query: Query, memory: Memory) -> float:
    """How much of the question is this memory's title, if it names all of it."""
    file = names.file_name(memory.ref).rpartition("/")[2]
    phrases = map(names.title_phrase, filter(None, (memory.title, file, *memory.aliases)))
    named = (set(phrase.split()) for phrase in phrases if f" {phrase} " in query.phrase)
    # One common word of a long question is often some note's title by chance.
    shares = (query.weight(t) ** (0.5 if len(t) > 1 or t <= query.names else 2) for t in named)
    return max(shares, default=0.0)


def _date(query: Query, memory: Memory, text: str) -> float:
    if not (period := query.period):
        return 0.0
    day = memory.at.date()
    if not (late := period.days_to(day, day)):
        return 1.0
    mentions = dates.periods(text, day) if abs(late) < _FURTHEST_MENTION_DAYS else []
    if any(
        mention.relative and not period.days_to(mention.first, mention.last) for mention in mentions
    ):
        return 1.0
    return max(0.0, 0.8 * (1 - late / _DAYS_TO_WRITE_IT_DOWN)) if late > 0 else 0.0
