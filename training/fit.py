"""Fits the weights that choose among the reader's marks, on the people it was not trained on.

python -m training.fit

Each person is first scored with weights that were fitted on the others.
"""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, permutations
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from brain_cli.core.answer import local, read, weigh
from brain_cli.core.answer.features import features
from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.pipeline import Request, recall
from brain_cli.core.recall.query import Query
from brain_cli.model import Filters, local_time
from training import plain
from training.people import Person, Row, people, topics

_HIDDEN = 8
_DECAY = 3e-4
_STEPS = 300
_BEGINNERS = 70
_COST_OF_A_WRONG_ANSWER = 3


class Case(NamedTuple):
    person: str
    label: Row
    question: str
    found: list[Evidence]
    features: list[dict[str, float]]
    changes: list[tuple[int, int]]
    """Each pair of the found in which the second, if it answers, overrules the first."""

    def holds(self, evidence: Evidence, *kinds: str) -> bool:
        """Does the window have one of the label's values?"""
        pairs = (pair for kind in kinds for pair in self.label.get(kind, ()))
        window = evidence.window.of(evidence.note)
        return any(ref == evidence.hit.memory.ref and words[:40] in window for ref, words in pairs)


def cases(person: Person) -> Iterator[Case]:
    with person.open() as brain:
        store, models = brain._store, brain._models
        today = local_time(brain._around.clock()).date()
        for label in person.labels:
            count = 1 if person.name.startswith("topic") else 2
            wordings = random.Random(str(label)).sample(label["questions"], count)
            for question in dict.fromkeys(wordings):
                request = Request(question, today, Filters(scopes=("default",)), read.HITS_READ)
                recalled = recall(store, models, request, print)
                barred = local.ruled_out(store, recalled)
                reader = models.encoders.reader()
                found = read.read(store, reader, recalled, request.reach, recalled.hits, barred)
                yield case_of(person.name.partition("-")[0], label, recalled.query, found)


def case_of(person: str, label: Row, query: Query, found: list[Evidence]) -> Case:
    pairs = permutations(range(len(found)), 2)
    changes = [(a, b) for a, b in pairs if weigh.would_change(found[b], found[a])]
    return Case(person, label, query.text, found, features(query, found), changes)


def fit(chosen: Sequence[Case]) -> dict[str, Any]:
    names = list(chosen[0].features[0])
    inputs = torch.tensor([[1.0, *row.values()] for case in chosen for row in case.features])
    rows = [(case, evidence) for case in chosen for evidence in case.found]
    answered = torch.tensor([float(case.holds(e, "answers", "earlier")) for case, e in rows])
    stands = torch.tensor([float(case.holds(e, "answers")) for case, e in rows])
    single = torch.tensor([float(case.label["group"] != "list") for case, _ in rows])
    starts = zip(chosen, accumulate((len(case.found) for case in chosen), initial=0), strict=False)
    old, new = torch.tensor([(n + a, n + b) for case, n in starts for a, b in case.changes]).T
    torch.manual_seed(0)
    units = (0.2 * torch.randn(1 + _HIDDEN, 1 + len(names))).requires_grad_()
    output = (0.2 * torch.randn(_HIDDEN)).requires_grad_()
    optimiser = torch.optim.Adam([units, output], lr=0.04)
    for _ in range(_STEPS):
        sums = inputs @ units.T
        logits = sums[:, 0] + sums[:, 1:].tanh() @ output
        last = functional.logsigmoid(logits).index_add(0, old, functional.logsigmoid(-logits[new]))
        loss = functional.binary_cross_entropy_with_logits(logits, answered)
        loss = loss + functional.binary_cross_entropy(last.exp(), stands, single)
        optimiser.zero_grad()
        (loss + _DECAY * (units[:, 1:].square().sum() + output.square().sum()) / 2).backward()
        optimiser.step()
    return {
        "features": names,
        "units": [[round(weight, 3) for weight in unit] for unit in units.tolist()],
        "output": [round(weight, 3) for weight in output.tolist()],
    }


def report(all_cases: Sequence[Case]) -> None:
    """How often the chosen statement is right, by its stated chance and by the threshold."""
    scored = []
    for name in {case.person for case in all_cases}:
        weights = fit([case for case in all_cases if case.person != name])
        for case in (c for c in all_cases if c.person == name and c.label["group"] != "list"):
            chances = [weigh.chance(weights, row) for row in case.features]
            best = weigh.last_word(case.found, chances)[0]
            scored.append((best.stands, case.holds(best.evidence, "answers"), case.label["group"]))
    for tenth in range(10):
        inside = [right for chance, right, _ in scored if int(chance * 10) == tenth]
        print(f"stated {tenth / 10:.1f}: {sum(inside)} right of {len(inside)}")
    for threshold in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7):
        outcomes = Counter(
            ("right" if right else "wrong") if chance >= threshold
            else ("right" if group == "absent" else "refused")
            for chance, right, group in scored
        )  # fmt: skip
        shares = {name: round(count / len(scored), 3) for name, count in sorted(outcomes.items())}
        cost = shares.get("refused", 0) + _COST_OF_A_WRONG_ANSWER * shares.get("wrong", 0)
        print(f"from {threshold}: {shares}, cost {cost:.3f}")


def main() -> None:
    all_cases = [
        case
        for person in (*people(held_out=True), *topics(held_out=True), *plain.beginners(_BEGINNERS))
        for case in cases(person)
    ]
    report(all_cases)
    weigh.WEIGHTS_FILE.write_text(json.dumps(fit(all_cases)) + "\n")


if __name__ == "__main__":
    main()
