"""Refits the ranking weights to judged questions, pulled toward the defaults."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.core.recall.weights import DEFAULTS
from brain_cli.core.sleep.replay import Case, Outcome

FEWEST_QUESTIONS = 8
# These set policy, and a replay hides the lessons that would justify their weights.
_FIXED = ("lesson", "insight", "secondhand")
_PULL = 0.5
_STEPS = 300
_MOST_CHANGE = 2.5


def differences(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Minimises each right memory's softmax loss against the wrong ones, by gradient descent."""
    import numpy as np

    names = [name for name in DEFAULTS if name not in _FIXED]
    questions = []
    for case, outcome in zip(cases, outcomes, strict=True):
        rivals = [c for c in outcome.considered if c.memory.kind != "insight"]
        signals = np.array([[c.signals.get(name, 0.0) for name in names] for c in rivals])
        right = np.array([c.id in case.right for c in rivals], dtype=bool)
        if right.any() and not right.all():
            questions.append((signals[right], signals[~right]))
    if len(questions) < FEWEST_QUESTIONS:
        return {}
    defaults = np.array([DEFAULTS[name] for name in names])
    change, velocity = np.zeros(len(names)), np.zeros(len(names))
    for _ in range(_STEPS):
        gradient, weights = _PULL * change, defaults + change
        for right_ones, wrong_ones in questions:
            odds = np.exp(wrong_ones @ weights)
            typical_wrong = odds @ wrong_ones / odds.sum()
            losing = odds.sum() / (odds.sum() + np.exp(right_ones @ weights))
            gradient = gradient + losing @ (typical_wrong - right_ones) / len(right_ones)
        velocity = 0.9 * velocity - gradient / len(questions)
        change = np.clip(change + velocity, -_MOST_CHANGE, _MOST_CHANGE)
    rounded = zip(names, change.round(2).tolist(), strict=True)
    return {name: value for name, value in rounded if value}
