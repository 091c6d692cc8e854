"""Replays the judged questions after learning, and rolls it back if they came out worse."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean, stdev
from typing import Any

from brain_cli.core.sleep import replay
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.results import Check
from brain_cli.store.store import RANKING_WEIGHTS, Store

_STATE_KEY = "unchecked learning"
_NOISE = 0.002
_STANDARD_ERRORS = 1.65


def keep_for_checking(store: Store, scores: Mapping[str, float], edges: list[list[Any]]) -> None:
    """Written with the learning itself, so a sleep that is killed is checked by the next."""
    if scores:
        fresh: dict[str, Any] = {
            "weights": store.state(RANKING_WEIGHTS) or {},
            "edges": [],
            "scores": {},
        }
        kept = store.state(_STATE_KEY) or fresh
        kept |= {"edges": edges + kept["edges"], "scores": dict(scores) | kept["scores"]}
        store.set_state(_STATE_KEY, kept)


def plan(run: SleepRun) -> Iterator[Work]:
    if unchecked := run.store.state(_STATE_KEY):
        yield Work(len(unchecked["scores"]), lambda: _check(run, unchecked))


def _check(run: SleepRun, unchecked: Mapping[str, Any]) -> int:
    store, before = run.store, unchecked["scores"]
    cases = [case for case in replay.cases(store, run.scopes) if case.episode in before]
    outcomes = replay.replay(run, cases)
    after = [outcome.score for outcome in outcomes]
    gains = [score - before[case.episode] for case, score in zip(cases, after, strict=True)]
    held_out = [gain for case, gain in zip(cases, gains, strict=True) if case.held_out]
    kept = not cases or (mean(gains) >= -_NOISE and not _clearly_negative(held_out))
    with store.write(run.operation):
        if not kept:
            store.set_state(RANKING_WEIGHTS, unchecked["weights"])
            for src, type_, dst, learned in unchecked["edges"]:
                if edge := store.edges.get(src, type_, dst):
                    store.edges.learn(edge, learned, run.now)
            run.learned.clear()
        store.set_state(_STATE_KEY, None)
    if cases:
        earlier = mean(before[case.episode] for case in cases)
        answers = [one.is_answered_right for one in outcomes if one.is_answered_right is not None]
        scores = round(earlier, 3), round(mean(after), 3)
        run.check = Check(len(cases), *scores, kept, len(answers), sum(answers))
    return 0 if kept else 1


def _clearly_negative(gains: Sequence[float]) -> bool:
    """The held-out questions are few, so one unlucky one is not enough."""
    if len(gains) < 2:
        return False
    return bool(mean(gains) < -max(_NOISE, _STANDARD_ERRORS * stdev(gains) / len(gains) ** 0.5))
