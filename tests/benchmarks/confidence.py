"""Fits the logistic models in core/answer/confidence.py, and cross-validates them.

example_questions.jsonl is model-written and model-labelled.
"""

import argparse
import random
import tempfile
from collections import Counter
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from brain_cli.core.answer import confidence
from brain_cli.language import terms
from brain_cli.model import Filters
from tests.benchmarks import suites, support
from tests.benchmarks.support import Stores, read_rows, report

# How much each group counts in all: its answerable questions, then the rest.
SHARES = {
    "facts": (5, 2), "facts in lower case": (2, 0.6), "notes": (3, 1.3), "examples": (2, 1.2),
    "a few notes": (2.5, 1.2), "another store's": (0, 0.7), "conversations": (1, 0.5),
    "a word or two": (1.5, 0),
}  # fmt: skip
EXAMPLE_QUESTIONS = read_rows(Path(__file__).with_name("example_questions.jsonl"))


class Sample(NamedTuple):
    group: str
    answerable: bool
    size: str
    evidence: dict


def samples(brain, group, questions):
    """A question comes with True, False, or the names of its notes, one of which must lead."""
    for question, gold in questions:
        recalled = support.recalled(brain, question)
        for hit in recalled.hits[:1]:
            if gold in (True, False) or {hit.memory.ref, hit.memory.title} & set(gold):
                evidence = confidence.evidence(recalled.query, hit, [])
                yield Sample(group, bool(gold), confidence.size_of(hit), evidence)


def rarest_words(brain, note):
    words = terms.content_words(note.title or "")
    words.sort(key=lambda word: brain._store.keywords.frequency(terms.stem(word)))
    return " ".join(words[: 1 + len(words) % 2]), [note.ref]


def from_data(stores, data):
    for case in suites.cases(data, "facts"):
        rows = [q for q in read_rows(case / "questions.jsonl") if "correction" not in q]
        with stores.copy_of(case) as brain:
            for group, spell in (("facts", str), ("facts in lower case", str.lower)):
                asked = [(spell(q["question"]), q["group"] != "absent") for q in rows]
                yield from samples(brain, group, asked)
    for case in suites.cases(data, "notes"):
        asked = [(q["question"], bool(q["gold"])) for q in read_rows(case / "questions.jsonl")]
        with stores.copy_of(case) as brain:
            yield from samples(brain, "notes", asked)
            titled = brain._store.nodes.newest(Filters(kinds=("note",)), 150)
            yield from samples(brain, "a word or two", map(rarest_words, repeat(brain), titled))
            foreign = [(q["question"], False) for q in EXAMPLE_QUESTIONS[:24]]
            yield from samples(brain, "another store's", foreign)
    first, second, *_ = suites.cases(data, "conversations")
    rows = read_rows(first / "questions.jsonl")
    with stores.copy_of(first) as brain:
        yield from samples(brain, "conversations", [(q["question"], q["gold"]) for q in rows])
    with stores.copy_of(second) as brain:
        yield from samples(brain, "conversations", [(q["question"], False) for q in rows[::3]])


def from_examples():
    """All the example notes, then a handful at a time, as on a user's first day."""
    notes = read_rows(support.EXAMPLE_NOTES)
    handfuls = [notes[start::10] for start in range(10)]
    for group, chosen in (("examples", notes), *(("a few notes", some) for some in handfuls)):
        titles = {note["title"] for note in chosen}
        asked = [(q["question"], [q["title"]]) for q in EXAMPLE_QUESTIONS if q["title"] in titles]
        absent = [(q["question"], False) for q in EXAMPLE_QUESTIONS if not q["title"]]
        if len(chosen) < len(notes):
            absent = random.Random(len(asked)).sample(absent, 15)
        with tempfile.TemporaryDirectory() as folder:
            brain = support.open_store(Path(folder, "brain.db"))
            brain.add_files(support.write_rows(Path(folder, "notes.jsonl"), chosen))
            yield from samples(brain, group, asked + absent)
            brain.close()


def fit(rows, names, weights):
    """The coefficients, and each row's chance when it is left out of the fit."""
    values = np.array([[row.evidence[name] for name in names] for row in rows])
    labels = [row.answerable for row in rows]
    model = LogisticRegression(max_iter=2_000)
    chances = cross_val_predict(
        model, values, labels, method="predict_proba", params={"sample_weight": weights},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    )  # fmt: skip
    model.fit(values, labels, sample_weight=weights)
    coefficients = np.round([*model.intercept_, *model.coef_[0]], 2).tolist()
    return dict(zip(["", *names], coefficients, strict=True)), chances[:, 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stores", default=".cache/stores", help="where imports are kept")
    args = parser.parse_args()
    everything = [*from_data(Stores(args.stores), args.data), *from_examples()]
    everything = [row for row in everything if "logit" in row.evidence]
    sizes = Counter(row[:2] for row in everything)
    for tier in range(len(confidence.MODELS["short"])):
        right = Counter()
        for size, models in confidence.MODELS.items():
            rows = [row for row in everything if row.size == size]
            weights = [100 * SHARES[r.group][not r.answerable] / sizes[r[:2]] for r in rows]
            model, chances = fit(rows, [name for name in models[tier] if name], weights)
            print(size, model)
            for row, chance in zip(rows, chances, strict=True):
                right[row[:2]] += int((chance >= confidence.ENOUGH) == row.answerable)
        report(**{f"{g}: {'answered' if a else 'refused'}": right[g, a] / n
                  for (g, a), n in sizes.items()})  # fmt: skip


if __name__ == "__main__":
    main()
