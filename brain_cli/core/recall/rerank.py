"""Has the cross-encoder read the best candidates, within a budget of tokens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from brain_cli.core.ingest import embedding
from brain_cli.core.recall import focus
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.encoders.protocols import Reranker

_TOKEN_BUDGET = 420
# For a list of hits, reading more long notes moved the mean reciprocal rank by under 0.005.
EXCERPTS_FOR_SEARCH = 3
_WINDOW_TOKENS = 56
_MOST_READ = 24
_AT_LEAST = 2
_LOWEST_LOGIT, _LOGIT_RANGE = -11.0, 10.0


def reranked(
    reranker: Reranker, query: Query, ranked: Sequence[Candidate], most_excerpts: int | None
) -> list[Candidate]:
    """Being read can only raise a candidate, so the reranker cannot bury a graph hit."""
    texts: list[str] = []
    spent, excerpts, question = 0, 0, reranker.count_tokens(query.text)
    for candidate in ranked[:_MOST_READ]:
        passage = candidate.passage
        window = focus.window(query, passage.heading, passage.text, _WINDOW_TOKENS)
        text = embedding.in_context(passage, window)
        spent += question + reranker.count_tokens(text)
        if len(texts) >= _AT_LEAST and (spent > _TOKEN_BUDGET or excerpts == most_excerpts):
            break
        texts.append(text)
        excerpts += window != passage.text
    read = [
        replace(candidate, logit=logit, signals={**candidate.signals, "rerank": signal})
        for candidate, logit in zip(ranked, reranker.score(query.text, texts), strict=False)
        for signal in [max(logit - _LOWEST_LOGIT, 0.0) / _LOGIT_RANGE]
    ]
    return [*read, *ranked[len(read) :]]
