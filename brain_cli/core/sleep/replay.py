"""Asks judged and corrected questions again, to fit and to check the learning."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import mean
from typing import NamedTuple

from brain_cli.core.answer import local
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.pipeline import Request, recall
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep.run import SleepRun
from brain_cli.encoders.protocols import Embedder, Encoders, Reader, Reranker
from brain_cli.language import terms
from brain_cli.model import Filters, digest
from brain_cli.store.store import Store

MOST_QUESTIONS = 100
# An answer takes three times as long as a search.
_MOST_ANSWERED = 30
_ONE_IN_HELD_OUT = 5


class Case(NamedTuple):
    episode: str
    question: str
    scope: str
    right: set[str]
    unlearn: set[str]
    has_no_answer: bool
    """The user agreed that memory does not know."""

    @property
    def held_out(self) -> bool:
        """By its words, so a question is on the same side every night."""
        return sum(digest(terms.phrase(self.question)).encode()) % _ONE_IN_HELD_OUT == 0


class Outcome(NamedTuple):
    ranking: float | None
    """Normalised discounted gain in the top ten: 1 when the right memories lead."""
    is_answered_right: bool | None
    considered: list[Candidate]

    @property
    def score(self) -> float:
        return mean(float(x) for x in (self.ranking, self.is_answered_right) if x is not None)


def cases(store: Store, scopes: Sequence[str]) -> list[Case]:
    """The latest judged questions, each once. Only the very latest may lack a known answer."""
    resolver = Resolver(store)
    judged = store.episodes.judged(MOST_QUESTIONS * 3, scopes)
    verdicts = store.episodes.judgements(episode.id for episode in judged)
    found: dict[tuple[str, str], Case] = {}
    for episode in judged:
        useful = (id_ for id_, value in verdicts.get(episode.id, {}).items() if value > 0)
        standing = (
            resolver.latest(r).memory for r in resolver.many(store.nodes.many(useful).values())
        )
        right = {memory.id for memory in standing if memory.status == "current"}
        agreed = episode.verdict == "good" and not episode.answer
        case = Case(episode.id, episode.question, episode.scope, right, set(), agreed)
        key = (episode.scope, terms.phrase(episode.question))
        if right or key in found or len(found) < _MOST_ANSWERED:
            found.setdefault(key, case).unlearn.add(episode.id)
    return list(found.values())[:MOST_QUESTIONS]


def replay(run: SleepRun, all_cases: Sequence[Case]) -> list[Outcome]:
    outcomes = []
    for number, case in enumerate(all_cases):
        run.reporter.progress("Replaying questions", number, len(all_cases))
        request = Request(case.question, run.operation.time.date(), Filters(scopes=(case.scope,)))
        is_right = _is_answered_right(run, case, request) if number < _MOST_ANSWERED else None
        ranking, considered = _ranking(run, case, request) if case.right else (None, [])
        outcomes.append(Outcome(ranking, is_right, considered))
    return outcomes


def _is_answered_right(run: SleepRun, case: Case, request: Request) -> bool:
    """As the user would be answered, lessons and all."""
    draft = local.attempt(run.store, run.models, request, run.reporter.warn).draft
    if not draft.text:
        return case.has_no_answer and not case.right
    return not case.right.isdisjoint(
        [*(hit.id for hit in draft.sources[:1]), *draft.drawn_from[:2]]
    )


def _ranking(run: SleepRun, case: Case, request: Request) -> tuple[float, list[Candidate]]:
    """Without the question's own lesson, which would always put the right memory first."""
    request = replace(request, unlearn=case.unlearn)
    recalled = recall(run.store, run.models, request, run.reporter.warn)
    gains = [1 / math.log2(rank + 2) for rank in range(request.limit)]
    got = sum(g for g, hit in zip(gains, recalled.hits, strict=False) if hit.id in case.right)
    resolved = recalled.resolver.memories(c.memory for c in recalled.considered)
    standing = {memory.id for memory in resolved if memory.status == "current"}
    considered = [candidate for candidate in recalled.considered if candidate.id in standing]
    return got / sum(gains[: len(case.right)]), considered


class _RememberingReranker:
    def __init__(self, reranker: Reranker) -> None:
        self._reranker = reranker
        self._logits: dict[tuple[str, str], float] = {}

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        new = [text for text in texts if (question, text) not in self._logits]
        logits = self._reranker.score(question, new)
        self._logits |= {(question, text): logit for text, logit in zip(new, logits, strict=True)}
        return [self._logits[question, text] for text in texts]

    def count_tokens(self, text: str) -> int:
        return self._reranker.count_tokens(text)


class RememberingEncoders:
    """For one sleep: the replay after learning reads much the same pairs as the one before."""

    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders
        self._reranker = cache(lambda name: _RememberingReranker(encoders.reranker(name)))

    def embedder(self, name: str) -> Embedder:
        return self._encoders.embedder(name)

    def reranker(self, name: str) -> Reranker:
        return self._reranker(name)

    def reader(self) -> Reader:
        return self._encoders.reader()
