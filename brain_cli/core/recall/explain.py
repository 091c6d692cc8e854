"""Turns a candidate into a hit, with its reasons in words."""

from __future__ import annotations

from brain_cli.core.context import Context
from brain_cli.core.recall import focus
from brain_cli.core.recall.candidate import Candidate, Step
from brain_cli.core.recall.pipeline import Recalled
from brain_cli.core.recall.weights import SIGNALS
from brain_cli.core.results import Hit, Why
from brain_cli.language import dates, terms
from brain_cli.model import Memory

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
    words = " ".join(((not memory.thread and named) or memory.text)[: size * 8].split())
    return words if len(words) <= size else words[: size - 1].rstrip() + "…"


def as_hit(ctx: Context, recalled: Recalled, candidate: Candidate) -> Hit:
    added = {name: recalled.weights[name] * value for name, value in candidate.signals.items()}
    strongest_first = sorted(added.items(), key=lambda pair: -pair[1])
    signals = {name: round(value, 2) for name, value in strongest_first if round(value, 2)}
    reasons = [
        f"{value:+.1f} {SIGNALS[name].meaning}{_detail(name, recalled, candidate)}"
        for name, value in signals.items()
        if abs(value) >= _WORTH_SAYING
    ]
    if candidate.path:
        reasons.append(f"path: {_path_in_words(ctx, candidate.path)}")
    if candidate.fact:
        reasons.append(f"matched the fact “{candidate.fact}”")
    reasons += spoken_dates(candidate.text, candidate.memory)
    path = [{"from": s.start, "type": s.edge.type, "to": s.end} for s in candidate.path]
    return Hit(
        candidate.memory,
        candidate.text,
        candidate.score,
        Why(signals, path, reasons),
        tuple(memory.id for memory in candidate.replaces),
        candidate.outdated_by,
        lambda: focus.snippet(recalled.query, candidate.passage.heading, candidate.text),
    )


def spoken_dates(text: str, memory: Memory) -> list[str]:
    """What "yesterday" and its like meant on the day that the memory was written."""
    return [
        f"“{period.words}” is {period.first.day} {period.first:%b %Y}"
        + (f" to {period.last.day} {period.last:%b %Y}" if period.last != period.first else "")
        for period in dates.periods(text, memory.at.date())
        if period.relative
    ][:2]


def _detail(signal: str, recalled: Recalled, candidate: Candidate) -> str:
    query = recalled.query
    if signal == "keywords":
        typed = {terms.stem(word): word for word in terms.words(query.text)}
        typed |= {meant: f"{word} (as {meant})" for word, meant in query.respelled.items()}
        return ": " + ", ".join(word for term, word in typed.items() if term in candidate.matched)
    return f": “{candidate.taught_by}”" if signal == "lesson" else ""


def _path_in_words(ctx: Context, path: tuple[Step, ...]) -> str:
    nodes = ctx.store.nodes.many(step.start for step in path)
    names = [f"“{label(nodes[step.start])}”" if step.start in nodes else "?" for step in path]
    verbs = (
        _VERBS.get(step.edge.type, ("is related to",) * 2)[step.edge.src != step.start]
        for step in path
    )
    moves = (f"{verb} {name}" for verb, name in zip(verbs, [*names[1:], "this"], strict=True))
    return f"{names[0]} {', which '.join(moves)}"
