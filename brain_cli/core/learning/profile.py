"""What is known of the user: stated by them, or inferred from their words and marked so."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import terms
from brain_cli.model import DAY, PROFILE_KINDS, Edge, Filters, Memory, new_id
from brain_cli.store.store import Store

if TYPE_CHECKING:
    from brain_cli.llm.tasks import Trait

FADED = 0.25
_HALF_LIFE_DAYS = 30
_SAME_TRAIT = 0.75
_FRAMING = frozenset(
    terms.key_terms("user writer works likes prefers wants interested interest uses enjoys")
)
_POLITE = frozenset(
    terms.key_terms("please give keep make write use always never actually now instead really bit")
)
_OF_THE_WRITER = re.compile(r"\b(?:I|my|me|we|our|please|ich|mein\w*|je|mon|yo|mi)\b|我|私", re.I)
_ANSWERS = r"\b(?:answers?|repl(?:y|ies)|responses?|explanations?|tone|be|keep it)\b"
# Things that the user has one wish or value for, so that a newer one replaces the older.
_FACETS = {
    "length": (
        r"\b(?:short|brief|concise|terse|long|detailed|thorough|verbose)(?:er)?\b",
        _ANSWERS,
    ),
    "tone": (r"\b(?:(?:in)?formal|casual|friendly|blunt|playful|serious)\b", _ANSWERS),
    "sources": (r"\b(?:cite|citations?|(?:show|list|omit|skip|hide)(?: \w+)? sources)\b",),
    "role": (r"\b(?:works? as|my (?:job|role) is)\b",),
}


def strength(trait: Memory, now: float) -> float:
    """An inferred trait fades by the time since anything renewed it."""
    if trait.origin != "derived":
        return trait.strength
    days = max(now - trait.at.timestamp(), 0) / DAY
    return float(trait.strength * 0.5 ** (days / _HALF_LIFE_DAYS))


def traits(store: Store, scopes: Sequence[str], now: float) -> list[Memory]:
    """As they stood at `now`, the stated ones first. A correction of a trait is a trait."""
    found = store.nodes.newest(Filters(kinds=PROFILE_KINDS, scopes=tuple(scopes)))
    resolver = Resolver(store, now)
    latest = (resolver.latest(resolved).memory for m in found if (resolved := resolver.get(m.id)))
    standing = {memory.id: memory for memory in latest if memory.status == "current"}
    alive = (memory for memory in standing.values() if strength(memory, now) >= FADED)
    return sorted(alive, key=lambda memory: (memory.origin != "user", -strength(memory, now)))


def _subjects(text: str) -> set[tuple[str, frozenset[str]]]:
    """Each facet that it settles, with what it is said of: commit messages, or answers at large."""
    found = {
        facet
        for facet, patterns in _FACETS.items()
        if all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
    }
    for pattern in (pattern for facet in found for pattern in _FACETS[facet]):
        text = re.sub(pattern, " ", text, flags=re.IGNORECASE)
    topic = frozenset(terms.key_terms(text)) - _FRAMING - _POLITE
    return {(facet, frozenset() if facet == "role" else topic) for facet in found}


def retire_rivals(store: Store, new: Memory, now: float) -> None:
    """Called inside a write. Only the user's word replaces the user's word."""
    subjects = _subjects(new.text)
    if not subjects or re.search(r"\balso\b", new.text, re.IGNORECASE):
        return
    for old in traits(store, [new.scope], now):
        covered = (theirs := _subjects(old.reading)) and theirs <= subjects
        entitled = new.may_overrule(old) or old.origin == "derived"
        if old.id != new.id and old.at <= new.at and covered and entitled:
            facets = " and ".join(sorted(facet for facet, _ in subjects))
            change.supersede(store, old, new, now, f"a newer word on {facets}")


def infer(store: Store, trait: Trait, evidence: Sequence[Memory], now: float) -> Memory | None:
    """Keep a trait that the user's own words bear out. Called inside a write."""
    claimed = set(terms.key_terms(trait.text)) - _FRAMING
    backing = [memory for memory in evidence if _bears_out(memory, trait, claimed)]
    asked_once = len(backing) == 1 and backing[0].kind == "episode" and trait.kind == "profile"
    if not backing or asked_once:
        return None
    scope, at = backing[0].scope, max(memory.at for memory in backing)
    stored = store.nodes.newest(Filters(kinds=PROFILE_KINDS, scopes=(scope,)))
    memory = next(
        (old for old in Resolver(store).memories(stored) if _same_trait(claimed, old)), None
    )
    if memory and (memory.origin != "derived" or memory.status != "current"):
        return None
    if memory:
        store.nodes.update(memory, strength=strength(memory, now) + 1, at=max(at, memory.at))
    else:
        memory = Memory(new_id(), trait.kind, trait.text, at, at, scope=scope, origin="derived")
        retire_rivals(store, store.add(memory), now)
    for source in backing:
        store.edges.put(Edge(memory.id, "derived_from", source.id))
    return memory


def _bears_out(memory: Memory, trait: Trait, claimed: set[str]) -> bool:
    if memory.kind == "episode":
        return terms.share(claimed, set(terms.key_terms(memory.question or ""))) >= _SAME_TRAIT
    quoted = terms.phrase(trait.evidence) in terms.phrase(memory.text)
    own = memory.origin == "user" and memory.kind not in PROFILE_KINDS
    own = own and (memory.speaker or "user").lower() in ("user", "me", "human")
    personal = memory.kind == "correction" or _OF_THE_WRITER.search(trait.evidence)
    borne_out = terms.share(claimed, set(terms.key_terms(trait.evidence))) >= _SAME_TRAIT
    return bool(quoted and own and personal and borne_out)


def _same_trait(claimed: set[str], old: Memory) -> bool:
    held = set(terms.key_terms(old.text)) - _FRAMING
    return min(terms.share(claimed, held), terms.share(held, claimed)) >= _SAME_TRAIT
