"""The ranking signals, what each means, and how much it counts until sleep learns better."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from brain_cli.store.store import Store

STATE_KEY = "ranking weights"


class Signal(NamedTuple):
    weight: float
    meaning: str


SIGNALS = {
    "keywords": Signal(1.9, "has your words"),
    "meaning": Signal(2.7, "is close in meaning"),
    "coverage": Signal(0.8, "covers the question"),
    "title": Signal(4.0, "you named its title"),
    "speaker": Signal(2.4, "you named its speaker"),
    "date": Signal(2.4, "fits the date you gave"),
    "thread": Signal(2.2, "its conversation matches"),
    "after": Signal(2.8, ""),
    "after2": Signal(1.4, ""),
    "before2": Signal(0.5, ""),
    "far": Signal(0.0, ""),
    "before": Signal(1.0, ""),
    "titled": Signal(2.0, ""),
    "titling": Signal(0.2, ""),
    "entity": Signal(2.4, ""),
    "links": Signal(0.5, ""),
    "similar": Signal(0.0, ""),
    "bridge": Signal(4.5, "a link leads to it, and it has the rest of the question"),
    "rerank": Signal(2.5, "reads as an answer"),
    "length": Signal(1.3, ""),
    "asks": Signal(-1.0, ""),
    "timed": Signal(1.6, ""),
    "opens": Signal(0.3, ""),
    "lesson": Signal(12.0, "your feedback on a question like this"),
    "proven": Signal(0.0, "has been useful before"),
    "insight": Signal(2.5, "is an overview"),
    "secondhand": Signal(-0.7, "is an assistant's words"),
}
DEFAULTS = {name: signal.weight for name, signal in SIGNALS.items()}


def load(store: Store) -> dict[str, float]:
    """Learning is kept as a difference, so that better defaults reach an old store."""
    learned = store.state(STATE_KEY) or {}
    return {name: weight + learned.get(name, 0.0) for name, weight in DEFAULTS.items()}
