"""What is known of the user: stated by them, or inferred from their words and marked so."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from brain_cli.core import revise
from brain_cli.core.context import Context
from brain_cli.language import terms
from brain_cli.model import DAY, PROFILE_KINDS, Edge, Filters, Memory, new_id

if TYPE_CHECKING:
    from brain_cli.llm.tasks import Trait

FADED = 0.25
_HALF_LIFE_DAYS = 30
_SAME_TRAIT = 0.75
_RECENT_QUESTIONS = 50
_FRAMING = frozenset(
    terms.key_terms("user writer works likes prefers wants interested interest uses enjoys")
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


class Portrait(NamedTuple):
    traits: list[tuple[Memory, list[Memory]]]
    """Each with its evidence, the strongest first."""
    topics: list[str]


def strength(ctx: Context, trait: Memory) -> float:
    """An inferred trait fades by the time since anything renewed it."""
    if trait.origin != "derived":
        return trait.strength
    days = max(ctx.clock() - trait.at.timestamp(), 0) / DAY
    return float(trait.strength * 0.5 ** (days / _HALF_LIFE_DAYS))


def traits(ctx: Context, scopes: Sequence[str]) -> list[Memory]:
    """The stated ones first. A correction of a trait is a trait."""
    found = ctx.store.nodes.newest(Filters(kinds=PROFILE_KINDS, scopes=tuple(scopes)))
    standing = {m.id: m for m in map(ctx.latest, found) if m.status == "current"}
    alive = (memory for memory in standing.values() if strength(ctx, memory) >= FADED)
    return sorted(alive, key=lambda memory: (memory.origin != "user", -strength(ctx, memory)))


def portrait(ctx: Context, scopes: Sequence[str]) -> Portrait:
    store = ctx.store
    described = [
        (trait, list(store.nodes.many(edge.dst for edge in evidence).values()))
        for trait in traits(ctx, scopes)
        for evidence in [store.edges.leaving([trait.id], ["derived_from"])]
    ]
    asked = Counter(
        word
        for episode in store.episodes.newest(_RECENT_QUESTIONS, scopes)
        for word in dict.fromkeys(terms.words(episode.question))
        if word not in terms.STOP_WORDS and len(word) > 2
    )
    return Portrait(described, [word for word, count in asked.most_common(8) if count > 1])


def _facets(text: str) -> set[str]:
    return {
        facet
        for facet, patterns in _FACETS.items()
        if all(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
    }


def retire_rivals(ctx: Context, new: Memory) -> None:
    """Called inside a write. Only the user's word replaces the user's word."""
    facets = _facets(new.text)
    if not facets or re.search(r"\b(?:also|when|if|for|about)\b", new.text, re.IGNORECASE):
        return
    for old in traits(ctx, [new.scope]):
        covered = _facets(old.text) and _facets(old.text) <= facets
        entitled = new.origin in ("user", old.origin) or old.origin == "derived"
        if old.id != new.id and old.at <= new.at and covered and entitled:
            revise.replace(ctx, old, new, f"a newer word on {' and '.join(sorted(facets))}")


def infer(ctx: Context, trait: Trait, evidence: Sequence[Memory]) -> Memory | None:
    """Keep a trait that the user's own words bear out. Called inside a write."""
    claimed = set(terms.key_terms(trait.text)) - _FRAMING
    backing = [memory for memory in evidence if _bears_out(memory, trait, claimed)]
    asked_once = len(backing) == 1 and backing[0].kind == "episode" and trait.kind == "profile"
    if not backing or asked_once:
        return None
    store, scope, at = ctx.store, backing[0].scope, max(memory.at for memory in backing)
    known = store.nodes.newest(Filters(kinds=PROFILE_KINDS, scopes=(scope,)))
    memory = next((old for old in known if _same_trait(claimed, old)), None)
    if memory and (memory.origin != "derived" or memory.status != "current"):
        return None
    if memory:
        store.nodes.update(memory, strength=strength(ctx, memory) + 1, at=max(at, memory.at))
    else:
        memory = Memory(new_id(), trait.kind, trait.text, at, at, scope=scope, origin="derived")
        retire_rivals(ctx, store.add(memory))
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
