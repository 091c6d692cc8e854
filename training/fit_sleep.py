"""Fits the weights that say how surely one note changes another.

python -m training.fit_sleep

It uses the people whom the reader was not trained on. Each is first scored with weights that were
fitted on the others.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import torch
from torch.nn import functional

from brain_cli.core.ingest import embedding
from brain_cli.core.sleep import compare, neighbours, revise
from brain_cli.core.sleep.compare import Comparison
from brain_cli.model import Filters, Reporter
from training import plain
from training.people import Person, people, topics

_DECAY = 1e-3
_BEGINNERS = 70
Change = tuple[str, str, str, str]
"""The earlier note's ref and value, and the later one's."""


class Night(NamedTuple):
    person: Person
    compared: list[Comparison]

    @property
    def changes(self) -> list[list[Change]]:
        """For each fact that changed, every earlier value with every later one."""
        found = []
        for label in self.person.labels:
            if label["group"] == "updated":
                chain = [*label.get("earlier", ()), *label["answers"][:1]]
                chain.sort(key=lambda pair: self.person.notes[pair[0]]["at"])
                found.append([(*old, *new) for old, new in combinations(chain, 2)])
        return found

    def facts_changed_by(self, one: Comparison) -> Iterator[int]:
        refs = one.pair.old.note.ref, one.pair.new.note.ref
        for number, pairs in enumerate(self.changes):
            for old, was, new, _ in pairs:
                start = one.pair.old.note.text.find(was)
                if (old, new) == refs and start < one.was.stop and one.was.start < start + len(was):
                    yield number

    def is_right(self, one: Comparison) -> bool:
        return bool(list(self.facts_changed_by(one)))


def night_of(person: Person) -> Night:
    with person.open() as brain:
        store, models = brain._store, brain._models
        parts = [
            p
            for note in store.nodes.newest(Filters(kinds=("note",)))
            for p in neighbours.parts(note)
        ]
        pairs = neighbours.all_pairs(
            store, embedding.current(store, models), parts, Reporter().progress
        )
        return Night(person, compare.compare(models.encoders.reader(), pairs))


def fit(nights: Sequence[Night]) -> dict[str, float]:
    nights = [n._replace(compared=[c for c in n.compared if not c.is_announced]) for n in nights]
    rows = [row for night in nights for row in revise.feature_rows(night.compared)]
    right = torch.tensor([float(n.is_right(one)) for n in nights for one in n.compared])
    inputs = torch.tensor([[1.0, *row.values()] for row in rows])
    weights = torch.zeros(inputs.shape[1], requires_grad=True)
    optimiser = torch.optim.Adam([weights], lr=0.1)
    for _ in range(400):
        optimiser.zero_grad()
        loss = functional.binary_cross_entropy_with_logits(inputs @ weights, right)
        (loss + _DECAY * weights[1:].square().sum() / 2).backward()
        optimiser.step()
    return dict(zip(["bias", *rows[0]], (round(w, 3) for w in weights.tolist()), strict=True))


def report(whole: Sequence[Night], others: Sequence[Night]) -> None:
    counts: Counter[str] = Counter()
    for night in whole:
        weights = fit([other for other in (*whole, *others) if other is not night])
        rated = revise.rate(night.compared, weights, 0.0)
        covered: set[int] = set()
        for (_, one), is_sure in revise.choose(rated, len(night.person.notes)):
            outcome = "right" if night.is_right(one) else "unlabelled"
            counts[f"{'applied' if is_sure else 'proposed'}, {outcome}"] += 1
            covered.update(night.facts_changed_by(one))
        counts.update({"facts that changed": len(night.changes), "covered": len(covered)})
    print(dict(sorted(counts.items())))


def main() -> None:
    whole = [night_of(person) for person in people(held_out=True)]
    others = [night_of(person) for person in (*topics(held_out=True), *plain.beginners(_BEGINNERS))]
    report(whole, others)
    revise.WEIGHTS_FILE.write_text(json.dumps(fit([*whole, *others]), indent=1) + "\n")


if __name__ == "__main__":
    main()
