"""Moves the edges that judged answers walked, and refits the ranking weights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from brain_cli.core.recall import weights
from brain_cli.core.sleep import check, refit, replay
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.model import EdgeType, Episode
from brain_cli.store.store import RANKING_WEIGHTS

LEARNING_RATE = 0.1
MOST_LEARNED = 0.7
_WORTH_TELLING = 0.3

EdgeKey = tuple[str, EdgeType, str]
Unlearned = list[tuple[Episode, list[list[Any]]]]


def plan(run: SleepRun) -> Iterator[Work]:
    unlearned = run.store.episodes.unlearned(run.scopes)
    yield Work(len(unlearned), lambda: _learn(run, unlearned))


def _feedback(episode: Episode, verdicts: Mapping[str, int]) -> dict[EdgeKey, float]:
    """An edge shares the verdict on the hit that it led to."""
    values: Mapping[str, float] = verdicts
    if not episode.verdict:
        values = dict.fromkeys(episode.sources[:1], episode.nudge)
    found: dict[EdgeKey, float] = {}
    for src, type_, dst, hit in episode.walked:
        if values.get(hit) and type_ not in ("replaces", "corrects"):
            found[src, type_, dst] = max(values[hit], found.get((src, type_, dst), -1))
    return found


def _learn(run: SleepRun, unlearned: Unlearned) -> int:
    store = run.store
    newly_judged = any(episode.verdict for episode, _ in unlearned)
    cases = replay.cases(store, run.scopes) if newly_judged else []
    before = replay.replay(run, cases)
    fitted = [(case, seen) for case, seen in zip(cases, before, strict=True) if not case.held_out]
    differences = refit.differences(*zip(*fitted, strict=True)) if fitted else {}
    verdicts = store.episodes.judgements(episode.id for episode, _ in unlearned)
    with store.write(run.operation):
        total: Counter[EdgeKey] = Counter()
        for episode, counted in unlearned:
            feedback = _feedback(episode, verdicts.get(episode.id, {}))
            # A changed verdict takes back what the earlier one gave, so each counts once.
            total.subtract({(src, type_, dst): value for src, type_, dst, value in counted})
            total.update(feedback)
            store.episodes.mark_learned(episode.id, [[*k, v] for k, v in feedback.items()])
        moved = _move_edges(run, total)
        scores = {case.episode: seen.score for case, seen in zip(cases, before, strict=True)}
        check.keep_for_checking(store, scores, moved)
        old = weights.load(store)
        if differences:
            store.set_state(RANKING_WEIGHTS, differences)
    _tell(run, old, weights.load(store), len(moved))
    return len(unlearned)


def _move_edges(run: SleepRun, total: Mapping[EdgeKey, float]) -> list[list[Any]]:
    """Returns each edge that moved, with what it had learned before."""
    edges, moved = run.store.edges, []
    for key, feedback in total.items():
        if feedback and (edge := edges.get(*key)):
            learned = max(-MOST_LEARNED, min(edge.learned + LEARNING_RATE * feedback, MOST_LEARNED))
            edges.learn(edge, round(learned, 4), run.now)
            moved.append([*key, edge.learned])
    return moved


def _tell(run: SleepRun, old: Mapping[str, float], new: Mapping[str, float], moved: int) -> None:
    if moved:
        run.learned.append(f"Adjusted {moved} of the links that your answers came by")
    for name in sorted(new, key=lambda name: -abs(new[name] - old[name]))[:3]:
        if abs(new[name] - old[name]) >= _WORTH_TELLING:
            direction = "more" if new[name] > old[name] else "less"
            run.learned.append(f"It counts {direction} that a hit {weights.SIGNALS[name].meaning}")
