"""The chance that a hit answers the question. docs/benchmarks.md says how it was fitted."""

from __future__ import annotations

import math
from collections.abc import Sequence

from brain_cli.core.recall.candidate import Found
from brain_cli.core.recall.query import Query
from brain_cli.encoders.protocols import sigmoid
from brain_cli.language import names, pieces, swaps, terms
from brain_cli.model import Memory

ENOUGH = 0.5
TRUSTED_LESSON = 0.6
_CHARS_READ, _CHARS_READ_CLOSELY = 20_000, 2_000
_SHORT_TOKENS = 100
# Logistic models, from tests/benchmarks/confidence.py. The first whose evidence is all there is
# used: the reranker or the embedder may be missing.
MODELS: dict[str, list[dict[str, float]]] = {
    "short": [
        {"": -2.74, "logit": 0.25, "relevance": 3.65, "coverage": 2.07, "unknown": -0.79,
         "stranger": -1.96, "named": 1.48, "swapped": -0.96, "other_thing": -1.78,
         "other_name": -1.98},
        {"": -5.33, "relevance": 5.63, "coverage": 3.07, "unknown": -1.62, "stranger": -1.29,
         "named": 2.55, "swapped": -0.52, "other_thing": -2.0, "other_name": -1.05},
        {"": -0.97, "coverage": 5.89, "unknown": -2.01, "stranger": -2.41, "named": 2.46,
         "swapped": -0.32, "other_thing": -2.16},
    ],
    "long": [
        {"": -1.9, "logit": 0.46, "relevance": 1.95, "coverage": 0.1, "matches": 3.85,
         "unknown": -2.07},
        {"": -8.14, "relevance": 4.5, "coverage": 3.62, "matches": 3.05, "unknown": -2.51},
        {"": -5.67, "coverage": 4.36, "matches": 3.98, "unknown": -2.15},
    ],
}  # fmt: skip


def size_of(hit: Found) -> str:
    """The reranker reads most of a short memory, but only a window of a long one."""
    tokens = pieces.count_tokens(hit.memory.text[:_CHARS_READ_CLOSELY])
    return "short" if tokens <= _SHORT_TOKENS else "long"


def evidence(query: Query, found_hit: Found, replaced: Sequence[Memory]) -> dict[str, float]:
    memory, hit = found_hit.memory, found_hit.candidate
    history = (f"{m.question or ''} . {m.text[:_CHARS_READ]}" for m in replaced)
    labels = (found_hit.heading, *memory.tags, *memory.aliases)
    text = " . ".join([*labels, *history, memory.reading[:_CHARS_READ], found_hit.text])
    present = query.found_in(text) | hit.matched
    if query.period and hit.signals.get("date"):
        present |= set(terms.key_terms(query.period.words))
    missing = query.rarity.keys() - present
    unknown = {term for term in missing if not query.frequency[term]}
    # People type in lower case, so the memory's own capitals say what is a name too.
    theirs = [
        set(terms.key_terms(name.text))
        for name in names.names(text[:_CHARS_READ_CLOSELY]).values()
        if name.certain
    ]
    named = bool(query.names) or any(name <= present for name in theirs)
    swapped = set(swaps.swapped(query.text, missing, text[:_CHARS_READ_CLOSELY]))
    found = {
        "": 1.0,
        "coverage": query.weight(present) if query.rarity else 1.0,
        "matches": math.log1p(len(present)),
        "unknown": query.weight(unknown),
        "stranger": float(bool(query.names & missing)),
        "named": float(named and not query.names & missing),
        "other_name": float(bool(unknown and theirs) and not named),
        "swapped": float(bool(swapped)),
        "other_thing": float("before" in swapped),
    }
    if hit.logit is not None:
        found["logit"] = hit.logit
    if hit.relevance is not None:
        found["relevance"] = hit.relevance
    return found


def confidence(query: Query, hit: Found, replaced: Sequence[Memory]) -> float:
    found, candidate = evidence(query, hit, replaced), hit.candidate
    if "logit" in found:
        found.setdefault("relevance", found["coverage"])
    model = next(model for model in MODELS[size_of(hit)] if model.keys() <= found.keys())
    chance = sigmoid(sum(weight * found[name] for name, weight in model.items()))
    other_thing = found["other_thing"] and hit.memory.kind == "correction"
    vouched = candidate.taught and candidate.taught.is_reworded and not other_thing
    if vouched and (lesson := candidate.signal("lesson")) >= TRUSTED_LESSON:
        return max(chance, 0.95 * lesson)
    # These ask for whatever is there, so there is no answer to recognise.
    overview = query.broad and hit.memory.kind == "insight"
    diary = query.period and candidate.signal("date") == 1
    return max(chance, 0.7) if (overview or diary) and found["coverage"] >= 0.5 else chance
