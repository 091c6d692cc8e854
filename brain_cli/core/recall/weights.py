"""The ranking signals, what each means, and how much it counts until sleep learns better."""

from __future__ import annotations

from typing import NamedTuple

from brain_cli.store.store import RANKING_WEIGHTS, Store


class Signal(NamedTuple):
    weight: float
    meaning: str


# Tuned on the recall suites of docs/benchmarks.md. The `ablation` there shows what each adds.
SIGNALS = {
    "keywords": Signal(1.7, "has your words"),
    "meaning": Signal(3.2, "is close in meaning"),
    "whole": Signal(4.4, "covers the question, taken whole"),
    "throughout": Signal(0.8, "is close in meaning in another passage too"),
    "length": Signal(-2.5, "is long"),
    "title": Signal(5.0, "has a title that you named"),
    "speaker": Signal(2.5, "was said by someone you named"),
    "date": Signal(4.6, "fits the date you gave"),
    "when": Signal(1.7, "says when"),
    "nearby": Signal(0.8, "is near a turn that matches"),
    "reply": Signal(2.1, "replies to a matching question"),
    "walk": Signal(7.0, "is linked to a good hit"),
    "bridge": Signal(2.3, "is linked to a good hit, and has the rest of the question"),
    "rerank": Signal(1.6, "reads as an answer"),
    "lesson": Signal(12.0, "was judged for a question like this"),
    "insight": Signal(2.5, "is an overview"),
    "secondhand": Signal(-0.7, "is an assistant's words"),
}
DEFAULTS = {name: signal.weight for name, signal in SIGNALS.items()}


def load(store: Store) -> dict[str, float]:
    """Learning is kept as a difference, so that better defaults reach an old store."""
    learned = store.state(RANKING_WEIGHTS) or {}
    return {name: weight + learned.get(name, 0.0) for name, weight in DEFAULTS.items()}
