"""How much a question is like ones that were asked before."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.core.ingest.embedding import without_speakers
from brain_cli.core.recall.query import Query
from brain_cli.geometry import unit
from brain_cli.language import cues, names, terms
from brain_cli.model import Episode, Memory
from brain_cli.store.store import Store

_PRIOR_QUESTIONS = 8
_OTHER_SPEAKER, _OTHER_KIND_OF_QUESTION = 0.33, 0.2


def likeness(store: Store, query: Query, judged: Sequence[Episode]) -> list[float]:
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
        vectors = store.episodes.question_vectors(space, (episode.id for episode in judged))
    cosines = {}
    if vectors and query.embedding:
        import numpy as np

        matrix = np.array([query.vector, *vectors.values()])
        prior = np.array(query.embedding.embedder.calibration.query_centre)
        # Unless there are many, the judged questions' own mean would hide their likeness.
        own = max(len(vectors) - _PRIOR_QUESTIONS, 0) / (len(vectors) + _PRIOR_QUESTIONS)
        matrix = unit(matrix - (own * matrix[1:].mean(axis=0) + (1 - own) * prior))
        cosines = dict(zip(vectors, (matrix[1:] @ matrix[0]).tolist(), strict=True))
    return [
        1.0 if is_same else cosines.get(episode.id, words)
        for episode, words, is_same in zip(judged, by_words, same, strict=True)
    ]


def same_subject(query: Query, episode: Episode, memories: Sequence[Memory]) -> bool:
    """A question about Zeus learns nothing from the same question about Apollo."""
    asked, theirs = set(terms.key_terms(query.text)), set(terms.key_terms(episode.question))
    texts = [episode.question, *(memory.text[:1_000] for memory in memories)]
    their_names = theirs & names.name_terms("\n".join(texts))
    if their_names and not their_names & (asked | query.rarity.keys()):
        return False
    strangers = query.names - set(terms.index_terms(" ".join(texts)))
    return not (strangers and their_names - asked)


def mismatch(store: Store, query: Query, episode: Episode) -> float:
    """What to take off the likeness for differences that a vector plays down."""
    speakers = without_speakers(store, episode.question)[0]
    penalty = _OTHER_SPEAKER * (speakers[:1] != query.speakers[:1])
    return penalty + _OTHER_KIND_OF_QUESTION * (cues.asks_when(episode.question) != query.asks_when)
