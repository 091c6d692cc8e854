"""Judged questions lend their verdicts to later questions that resemble them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from brain_cli.core.context import Context
from brain_cli.core.recall.query import Query
from brain_cli.language import names, terms
from brain_cli.model import Episode, Memory

_COMPARED = 120
_CONSIDERED = 12
_PRIOR_QUESTIONS = 8
_UNLIKE, _ALIKE = 0.35, 0.75
_RUNNER_UP_GAP = 0.1
_WARNING_FROM = 0.7


class Lesson(NamedTuple):
    value: float
    """From -1, wrong for this very question, to 1, right for it."""
    question: str
    judged_at: float


def lessons(
    ctx: Context, query: Query, scopes: Sequence[str], unless: Collection[str], as_of: float | None
) -> dict[str, Lesson]:
    """By memory. Of two verdicts on the same question, the later holds."""
    store = ctx.store
    space = query.embedding.space if query.embedding else None
    near = store.episodes.judged_near(
        space.id if space else None, query.vector if space else None, scopes, _COMPARED
    )
    judged = [e for e in near if e.id not in unless and (as_of is None or e.at <= as_of)]
    if not judged:
        return {}
    alike = sorted(
        zip(likeness(ctx, query, judged), judged, strict=True),
        key=lambda pair: (-round(pair[0], 2), -(pair[1].judged_at or 0)),
    )[:_CONSIDERED]
    alike = [pair for pair in alike if pair[0] > _UNLIKE]
    verdicts = store.episodes.judgements(episode.id for _, episode in alike)
    memories = store.nodes.many({id_ for values in verdicts.values() for id_ in values})
    found: dict[str, Lesson] = {}
    best = None
    for alikeness, episode in alike:
        values = {i: v for i, v in verdicts.get(episode.id, {}).items() if i in memories}
        if not _same_subject(query, episode, [memories[id_] for id_ in values]):
            continue
        best = best or alikeness
        strength = min((alikeness - _UNLIKE) / (_ALIKE - _UNLIKE), 1.0)
        strength *= max(0.0, 1 - max(min(best, 0.9) - alikeness, 0) / _RUNNER_UP_GAP)
        for id_, value in values.items():
            if strength and (value > 0 or alikeness >= _WARNING_FROM):
                found.setdefault(
                    id_, Lesson(value * strength, episode.question, episode.judged_at or 0.0)
                )
    return found


def likeness(ctx: Context, query: Query, judged: Sequence[Episode]) -> list[float]:
    """Cosines after centring, since all questions are alike in being questions."""
    asked = set(terms.key_terms(query.text))
    by_words = [
        len(asked & theirs) / max(len(asked | theirs), 1)
        for theirs in (set(terms.key_terms(episode.question)) for episode in judged)
    ]
    same = [terms.words(episode.question) == terms.words(query.text) for episode in judged]
    vectors = {}
    if query.embedding and query.embedding.space and query.vector is not None:
        space = query.embedding.space.id
        vectors = ctx.store.episodes.question_vectors(space, (episode.id for episode in judged))
    cosines = {}
    if vectors and query.embedding:
        import numpy as np

        matrix = np.array([query.vector, *vectors.values()])
        prior = np.array(query.embedding.embedder.calibration.query_centre)
        # Unless there are many, the judged questions' own mean would hide their likeness.
        own = max(len(vectors) - _PRIOR_QUESTIONS, 0) / (len(vectors) + _PRIOR_QUESTIONS)
        matrix = matrix - (own * matrix[1:].mean(axis=0) + (1 - own) * prior)
        matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
        cosines = dict(zip(vectors, (matrix[1:] @ matrix[0]).tolist(), strict=True))
    return [
        1.0 if is_same else cosines.get(episode.id, words)
        for episode, words, is_same in zip(judged, by_words, same, strict=True)
    ]


def _same_subject(query: Query, episode: Episode, memories: Sequence[Memory]) -> bool:
    """A question about Zeus learns nothing from the same question about Apollo."""
    asked, theirs = set(terms.key_terms(query.text)), set(terms.key_terms(episode.question))
    texts = [episode.question, *(memory.text[:1_000] for memory in memories)]
    their_names = theirs & names.name_terms("\n".join(texts))
    if their_names and not their_names & (asked | query.rarity.keys()):
        return False
    strangers = query.names - set(terms.index_terms(" ".join(texts)))
    return not (strangers and their_names - asked)
