"""Turns a candidate into a hit, with its reasons in words."""

from __future__ import annotations

from brain_cli.core.recall import focus, places
from brain_cli.core.recall.candidate import Candidate, Found, Step
from brain_cli.core.recall.pipeline import Recalled
from brain_cli.core.recall.weights import SIGNALS
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import dates, terms
from brain_cli.model import Memory
from brain_cli.results import Hit, Why
from brain_cli.store.store import Store

_WORTH_SAYING = 0.15
_LABEL_CHARS = 32
# Along the edge, then against it.
_VERBS = {
    "next": ("is followed by", "follows"),
    "similar": ("is like", "is like"),
    "mentions": ("mentions", "is mentioned in"),
    "links": ("links to", "is linked from"),
    "replaces": ("replaces", "is replaced by"),
    "corrects": ("adds to", "adds to"),
    "supports": ("supports", "is supported by"),
    "causes": ("causes", "is caused by"),
    "part_of": ("is part of", "includes"),
}


def label(memory: Memory, size: int = _LABEL_CHARS) -> str:
    named = memory.question if memory.kind == "episode" else memory.title
    words = " ".join(((not memory.thread and named) or memory.reading)[: size * 8].split())
    return words if len(words) <= size else words[: size - 1].rstrip() + "…"


def as_hit(store: Store, recalled: Recalled, found: Found) -> Hit:
    candidate = found.candidate
    added = {name: recalled.weights[name] * value for name, value in candidate.signals.items()}
    strongest_first = sorted(added.items(), key=lambda pair: -pair[1])
    signals = {name: round(value, 2) for name, value in strongest_first if round(value, 2)}
    reasons = [
        f"{value:+.1f} {SIGNALS[name].meaning}{_detail(name, recalled, candidate)}"
        for name, value in signals.items()
        if abs(value) >= _WORTH_SAYING
    ]
    if candidate.path:
        reasons.append(f"path: {_path_in_words(recalled.resolver, candidate.path)}")
    if found.fact:
        reasons.append(f"matched the fact “{found.fact}”")
    reasons += dates.spelled_out(found.text, found.memory.at.date())
    path = [{"from": s.start, "type": s.edge.type, "to": s.end} for s in candidate.path]
    text = found.memory.text
    start = next(
        (at for words in (found.text, candidate.passage.text) if (at := text.find(words)) >= 0), 0
    )
    return Hit(
        found.memory,
        found.text,
        candidate.score,
        Why(signals, path, reasons),
        tuple(dict.fromkeys(r.target for r in found.resolved.effects if r.effect == "replaces")),
        found.outdated_by,
        lambda: found.focus or focus.snippet(recalled.query, found.heading, found.text),
        *places.locate(store, found.memory, start),
        frozenset(recalled.query.rarity),
    )


def _detail(signal: str, recalled: Recalled, candidate: Candidate) -> str:
    query = recalled.query
    if signal == "keywords":
        typed = {terms.stem(word): word for word in terms.words(query.text)}
        typed |= {meant: f"{word} (as {meant})" for word, meant in query.respelled.items()}
        return ": " + ", ".join(word for term, word in typed.items() if term in candidate.matched)
    return f": “{candidate.taught.question}”" if signal == "lesson" and candidate.taught else ""


def _path_in_words(resolver: Resolver, path: tuple[Step, ...]) -> str:
    starts = (resolver.get(step.start) for step in path)
    names = [f"“{label(start.memory)}”" if start else "?" for start in starts]
    verbs = (
        _VERBS.get(step.edge.type, ("is related to",) * 2)[step.edge.src != step.start]
        for step in path
    )
    moves = (f"{verb} {name}" for verb, name in zip(verbs, [*names[1:], "this"], strict=True))
    return f"{names[0]} {', which '.join(moves)}"
