"""Ranks with keywords alone, with vectors alone, and with every signal but one."""

import argparse
import math
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from brain_cli.core.recall.weights import DEFAULTS
from tests.benchmarks import suites
from tests.benchmarks.support import Stores, read_rows, recalled, report

# For each suite, its columns and how deep each looks.
DEPTHS = {
    "conversations": {"all@10": 10, "hit@1": 1},
    "multihop": {"recall@5": 5},
    "notes": {"hit@1": 1},
}
_COUNTS_AS = {"all@10": math.floor, "hit@1": math.ceil, "recall@5": float}
# The data has no feedback, insights or assistants for these to act on.
IDLE = ("lesson", "insight", "secondhand")


def variants():
    yield "everything", DEFAULTS
    for name in ("keywords", "meaning"):
        yield f"{name} alone", dict.fromkeys(DEFAULTS, 0.0) | {name: 1.0}
    for name in (name for name in DEFAULTS if name not in IDLE):
        yield f"without {name}", DEFAULTS | {name: 0.0}


def found_with(brain, questions, depths, weights):
    def rank(brain, question):
        with patch("brain_cli.core.recall.weights.load", lambda _: weights):
            return [hit.memory.ref for hit in recalled(brain, question).hits]

    return suites.gold_found(brain, questions, *depths, rank=rank)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stores", default=".cache/stores", help="where imports are kept")
    args = parser.parse_args()
    stores, table = Stores(args.stores), {}
    for suite, depths in DEPTHS.items():
        for case in suites.cases(args.data, suite):
            questions = read_rows(case / "questions.jsonl")
            with stores.copy_of(case) as brain:
                for variant, weights in variants():
                    found = found_with(brain, questions, depths.values(), weights)
                    for figure, shares in zip(depths, found, strict=True):
                        column = f"{case.name if suite == 'multihop' else suite} {figure}"
                        values = map(_COUNTS_AS[figure], shares)
                        table.setdefault(variant, {}).setdefault(column, []).extend(values)
    for variant, columns in table.items():
        report(variant=variant, **{name: mean(shares) for name, shares in columns.items()})


if __name__ == "__main__":
    main()
