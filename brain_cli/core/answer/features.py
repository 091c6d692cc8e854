"""What is known of each statement that was read, as numbers for the fitted weights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.query import Query
from brain_cli.encoders.protocols import sigmoid
from brain_cli.language import terms, values


def features(query: Query, found: Sequence[Evidence]) -> list[dict[str, float]]:
    anchor = found[0]
    start = anchor.alone or anchor.mark
    best = max(e.alone.answers for e in found if e.alone)
    top = max(e.hit.score for e in found)
    nearest = max(e.near_question for e in found)
    leads_on = sigmoid(start.leads_on - start.answers)
    rows = []
    lacking = [evidence.missing(query) for evidence in found]
    ties = _ties(query, found)
    best_second = max((e.in_context.answers for e in found if e.in_context), default=0.0)
    shapes = values.shapes(anchor.words)
    for evidence, missing, tie in zip(found, lacking, ties, strict=True):
        coverage, words = 1 - query.weight(missing), set(terms.words(evidence.text))
        same_shape = float(bool(shapes & values.shapes(evidence.words)))
        alone, second, candidate = evidence.alone, evidence.in_context, evidence.hit.candidate
        later, with_context = float(evidence.follows(anchor)), second.answers / 4 if second else 0.0
        rows.append({
            "read alone": float(bool(alone)),
            "alone": alone.answers / 4 if alone else -1.0,
            "behind the best": max(alone.answers - best, -8) / 4 if alone else -1.0,
            "leads on": max(alone.leads_on, -6) / 4 if alone else -1.0,
            "read in context": float(bool(second)),
            "in context": with_context,
            "in context, later": with_context * later,
            "in context, led to": with_context * leads_on,
            "first answers": start.answers / 4,
            "first leads on": leads_on,
            "is first": float(evidence is anchor),
            "later": later,
            "same value": float(evidence is not anchor and evidence.has_value_of(anchor)),
            "same shape": same_shape,
            "other shape": float(shapes != values.shapes(evidence.words)),
            "tied to the first": tie,
            "tied, later, same shape": min(tie + coverage, 1.0) * later * same_shape,
            "tied, later": tie * later,
            "behind in context": max(second.answers - best_second, -6) / 4 if second else -1.0,
            "names the first's value": later * terms.share(anchor.value_words, words),
            "alone, list": (alone.answers / 4 if alone else 0.0) * sigmoid(start.wants_list),
            "list": sigmoid(start.wants_list),
            "sure of the value": evidence.mark.sureness,
            "behind in search": max(candidate.score - top, -8) / 4 if candidate.signals else -2.0,
            "reranked": candidate.signal("rerank"),
            "near the question": evidence.near_question,
            "behind the nearest": evidence.near_question - nearest,
            "near the first": min(evidence.near_first, 0.8),
            "has every word": float(not missing),
            "has fewer words than another": float(bool(missing) and not all(lacking)),
            "coverage": coverage,
            "unknown": query.weight(term for term in missing if not query.frequency[term]),
            "stranger": float(bool(query.names & missing)),
        })  # fmt: skip
    return rows


def _ties(query: Query, found: Sequence[Evidence]) -> list[float]:
    """How much each shares with the first statement, beyond the question and the other texts."""
    own = set(terms.key_terms(found[0].sentence)) - query.rarity.keys()
    shared = [own.intersection(terms.key_terms(e.text)) for e in found[1:]]
    spread = Counter(term for has in shared for term in has)
    return [0.0, *(min(sum(1 / spread[term] for term in has), 2.0) / 2 for has in shared)]
