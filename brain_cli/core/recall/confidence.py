"""The chance that a hit answers the question. docs/benchmarks.md says how it was fitted."""

from __future__ import annotations

import math

from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import terms

ENOUGH = 0.5
_TRUSTED_LESSON = 0.6
_CHARS_READ = 20_000

# Logistic models, for when the reranker, the embedder or both are missing.
_FULL = {"": 2.0, "logit": 0.4, "relevance": 1.0, "coverage": 1.0, "strangers": -5.0}
_UNREAD = {"": -3.5, "relevance": 4.0, "coverage": 3.0, "strangers": -4.0}
_WORDS_ONLY = {"": -2.5, "coverage": 6.0, "strangers": -4.0}


def evidence(query: Query, hit: Candidate) -> dict[str, float]:
    memory = hit.memory
    related = (old.text for old in hit.replaces)
    about = (hit.passage.heading, hit.text, *memory.tags, *memory.aliases, *related)
    present = hit.matched | query.found_in(" ".join([*about, memory.text[:_CHARS_READ]]))
    if query.period and hit.signals.get("date"):
        present |= set(terms.key_terms(query.period.words))
    missing = query.rarity.keys() - present
    named = sum(query.rarity[term] for term in query.names)
    found = {
        "": 1.0,
        "coverage": query.weight(present) if query.rarity else 1.0,
        "strangers": sum(query.rarity[t] for t in query.names & missing) / named if named else 0.0,
        "unknown": query.weight(term for term in missing if not query.frequency[term]),
        "any_stranger": float(bool(query.names & missing)),
        "named": float(bool(query.names)),
    }
    if hit.logit is not None:
        found["logit"] = hit.logit
    if hit.relevance is not None:
        found["relevance"] = hit.relevance
    return found


def confidence(query: Query, hit: Candidate) -> float:
    found = evidence(query, hit)
    if "logit" in found:
        found.setdefault("relevance", found["coverage"])
    model = next(model for model in (_FULL, _UNREAD, _WORDS_ONLY) if model.keys() <= found.keys())
    odds = sum(weight * found[name] for name, weight in model.items())
    chance = 1 / (1 + math.exp(-odds))
    lesson = hit.signals.get("lesson", 0.0)
    if lesson >= _TRUSTED_LESSON:
        return max(chance, 0.95 * lesson)
    # These ask for whatever is there, so there is no answer to recognise.
    overview = query.broad and hit.memory.kind == "insight" and found["coverage"] >= 0.5
    diary = query.period and hit.signals.get("date") == 1 and found["coverage"] >= 0.5
    return max(chance, 0.7) if overview or diary else chance
