"""Applies the verdicts on judged questions to later questions that resemble them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from brain_cli.core.recall import likeness
from brain_cli.core.recall.candidate import Candidate, Taught
from brain_cli.core.recall.query import Query
from brain_cli.core.recall.weights import DEFAULTS
from brain_cli.language import cues, swaps, terms
from brain_cli.model import Episode, Memory
from brain_cli.store.store import Store

_COMPARED = 120
_CONSIDERED = 8
_UNLIKE, _REWORDED, _CERTAIN = 0.22, 0.6, 0.85
_MOST_MARGIN = 0.2
_NO_STRENGTH, _FULL_STRENGTH = 0.1, 0.58
# A hit scores about 6.5 on these signals for being the best of a poor lot.
_OWN_EVIDENCE = ("keywords", "meaning", "whole", "date", "rerank")
_NO_OWN_ANSWER, _DISCOUNT_PER_POINT = 6.5, 0.125
_FOR_THE_REST = 0.4
_COVERS_THE_QUESTION = 0.9
_CHARS_READ = 4_000


class Judged(NamedTuple):
    episode: Episode
    likeness: float
    verdicts: list[tuple[Memory, int]]


class Lesson(NamedTuple):
    episode: Episode
    verdict: int
    closeness: float
    """Likeness, raised if no other judged question comes near. Infinite for the same words."""
    sure: bool
    """Close enough to stand in for the memory's own evidence."""
    certain: bool
    """So close that it holds even where the question has a good answer of its own."""
    asked: set[str]
    """The question's terms that the judged question has too."""


class Lessons:
    def __init__(
        self,
        store: Store,
        query: Query,
        scopes: Sequence[str],
        unless: Collection[str],
        as_of: float | None,
    ) -> None:
        self._store = store
        self._query = query
        self._judged = self._related(scopes, unless, as_of)
        self._lessons: dict[str, Lesson] = {}
        # Of two verdicts on the same question, the later comes first and holds.
        for judged in self._judged:
            for id_, lesson in self._lessons_of(judged):
                self._lessons.setdefault(id_, lesson)

    def _related(
        self, scopes: Sequence[str], unless: Collection[str], as_of: float | None
    ) -> list[Judged]:
        store, query = self._store, self._query
        space = query.embedding.space if query.embedding else None
        near = store.episodes.judged_near(
            space.id if space else None, query.vector if space else None, scopes, _COMPARED
        )
        near = [
            e for e in near if e.id not in unless and (as_of is None or (e.judged_at or 0) <= as_of)
        ]
        if not near:
            return []
        alike = sorted(
            zip(likeness.likeness(self._store, query, near), near, strict=True),
            key=lambda pair: (-round(pair[0], 2), -(pair[1].judged_at or 0)),
        )[:_CONSIDERED]
        values = store.episodes.judgements(episode.id for _, episode in alike)
        memories = store.nodes.many({id_ for judged in values.values() for id_ in judged})
        found = (
            Judged(e, score, [(memories[i], v) for i, v in values[e.id].items() if i in memories])
            for score, e in alike
            if score > _UNLIKE and e.id in values
        )
        return [
            judged
            for judged in found
            if likeness.same_subject(query, judged.episode, [m for m, _ in judged.verdicts])
        ]

    def _lessons_of(self, judged: Judged) -> Iterable[tuple[str, Lesson]]:
        query, episode = self._query, judged.episode
        asked = query.found_in(episode.question)
        if terms.words(query.text) == terms.words(episode.question):
            closeness, sure, certain = math.inf, True, True
        else:
            mismatch = likeness.mismatch(self._store, query, episode)
            closeness = judged.likeness + self._margin(judged) - mismatch
            swapped = swaps.one_thing_differs(query.text, episode.question)
            sure = judged.likeness >= _REWORDED and not swapped and not mismatch
            certain = sure and judged.likeness >= _CERTAIN
        for memory, verdict in judged.verdicts:
            known = asked | query.found_in(f"{memory.title or ''} {memory.text[:_CHARS_READ]}")
            # What was wrong for that question may have just the word that this one adds.
            if verdict > 0 or (certain and known == asked):
                yield memory.id, Lesson(episode, verdict, closeness, sure, certain, asked)

    def _margin(self, judged: Judged) -> float:
        """How far it stands out from the judged questions that have other answers."""
        useful = {memory.id for memory, verdict in judged.verdicts if verdict > 0}
        others = [
            other.likeness
            for other in self._judged
            if other.episode.question != judged.episode.question
            if not any(memory.id in useful and v > 0 for memory, v in other.verdicts)
        ]
        return min(judged.likeness - max([_UNLIKE, *others]), _MOST_MARGIN)

    def useful(self) -> list[str]:
        return [id_ for id_, lesson in self._lessons.items() if lesson.verdict > 0]

    def applied(self, ranked: Sequence[Candidate]) -> list[Candidate]:
        """The better a question's own best hit, the likelier that it asks something else."""
        if not self._lessons:
            return list(ranked)
        own = (
            sum(DEFAULTS[name] * hit.signal(name) for name in _OWN_EVIDENCE)
            for hit in ranked
            if hit.id not in self._lessons
        )
        discount = _DISCOUNT_PER_POINT * (max([_NO_OWN_ANSWER, *own]) - _NO_OWN_ANSWER)
        served: set[str] = set()
        changed: dict[str, Candidate] = {}
        for hit in (hit for hit in ranked if hit.id in self._lessons):
            lesson = self._lessons[hit.id]
            closeness = lesson.closeness - (0.0 if lesson.certain else discount)
            strength = min((closeness - _NO_STRENGTH) / (_FULL_STRENGTH - _NO_STRENGTH), 1.0)
            taught = Taught(
                lesson.episode.question,
                lesson.episode.judged_at or 0.0,
                lesson.sure,
                math.isinf(closeness),
            )
            if strength <= 0 or self._answered_elsewhere(lesson, hit, ranked):
                strength = 0.0
            elif lesson.verdict > 0 and math.isfinite(closeness):
                # One memory makes the point; all of them would crowd out this question's own.
                strength *= _FOR_THE_REST if lesson.episode.id in served else 1.0
                served.add(lesson.episode.id)
            signals = {**hit.signals, "lesson": lesson.verdict * strength}
            changed[hit.id] = replace(hit, signals=signals, taught=taught if strength else None)
        return [changed.get(hit.id, hit) for hit in ranked]

    def _answered_elsewhere(
        self, lesson: Lesson, judged: Candidate, candidates: Collection[Candidate]
    ) -> bool:
        """Another memory has the whole question, and it asks what the judged one did not."""
        asks_otherwise = self._query.asks_when != cues.asks_when(lesson.episode.question)
        return lesson.verdict > 0 and any(
            hit is not judged
            and (hit.matched - lesson.asked or asks_otherwise)
            and self._query.weight(hit.matched) >= _COVERS_THE_QUESTION
            and (hit.logit is None) == (judged.logit is None)
            and (hit.logit or 0.0) >= (judged.logit or 0.0)
            for hit in candidates
        )
