"""Scores other readers beside ours, on the people whom it was not trained on.

python -m training.compare_readers

Each reads the same windows: the best of each of a question's first six hits.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any

import torch
from transformers import (
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from brain_cli.core.answer.read import Evidence
from training.fit import Case, cases
from training.people import people

_QUESTIONS, _HITS = 400, 6
Scorer = Callable[[Case, list[Evidence]], list[float]]


def _windows(case: Case) -> list[Evidence]:
    best = {evidence.hit.id: evidence for evidence in reversed(case.found) if evidence.alone}
    return sorted(best.values(), key=lambda evidence: -evidence.hit.score)[:_HITS]


def _model(name: str, kind: Any) -> Callable[[Sequence[str], Sequence[str]], Any]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), kind.from_pretrained(name)
    return lambda first, second: model(
        **tokenizer(first, second, padding=True, truncation=True, return_tensors="pt")
    )


def extractive(name: str) -> Scorer:
    """How far the best span is ahead of no answer."""
    run = _model(name, AutoModelForQuestionAnswering)

    def score(case: Case, found: list[Evidence]) -> list[float]:
        output = run([case.question] * len(found), [e.text for e in found])
        ends = output.start_logits, output.end_logits
        start, end = (logits[:, 1:].amax(1) - logits[:, 0] for logits in ends)
        return list((start + end).tolist())

    return score


def entailment(name: str) -> Scorer:
    """Whether the window entails the question with the marked value as its answer."""
    run = _model(name, AutoModelForSequenceClassification)

    def score(case: Case, found: list[Evidence]) -> list[float]:
        output = run([e.text for e in found], [f"{case.question}? {e.words}" for e in found])
        return list(output.logits.log_softmax(1)[:, 1].tolist())

    return score


def reranker(name: str) -> Scorer:
    run = _model(name, AutoModelForSequenceClassification)
    return lambda case, found: list(
        run([case.question] * len(found), [e.text for e in found]).logits[:, 0].tolist()
    )


def report(name: str, scorer: Scorer, chosen: Sequence[Case]) -> None:
    right, answerable, absent = [], list[float](), list[float]()
    for case in chosen:
        found = _windows(case)
        score, best = max(zip(scorer(case, found), found, strict=True), key=lambda one: one[0])
        (absent if case.label["group"] == "absent" else answerable).append(score)
        if case.label["group"] != "absent":
            right.append(case.holds(best, "answers", "earlier"))
    area = mean(one > other for one in answerable for other in absent)
    print(f"{name}: chooses an answer {mean(right):.2f}, tells the unanswerable {area:.2f} (AUC)")


def compare(all_cases: Sequence[Case]) -> None:
    groups = ("direct", "standing", "updated", "absent")
    chosen = random.Random(0).sample(
        [case for case in all_cases if case.label["group"] in groups], _QUESTIONS
    )
    report("ours", lambda _, found: [e.alone.answers for e in found if e.alone], chosen)
    with torch.inference_mode():
        for kind, name in (
            (reranker, "cross-encoder/ms-marco-MiniLM-L6-v2"),
            (extractive, "deepset/tinyroberta-squad2"),
            (entailment, "cross-encoder/nli-MiniLM2-L6-H768"),
        ):
            report(name, kind(name), chosen)


if __name__ == "__main__":
    compare([case for person in people(held_out=True) for case in cases(person)])
