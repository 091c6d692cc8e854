"""Ranks with keywords alone, with vectors alone, and with every signal but one."""

import argparse
from pathlib import Path
from statistics import mean

from brain_cli.core.recall.pipeline import Request, recall
from brain_cli.core.recall.weights import DEFAULTS
from tests.benchmarks import suites
from tests.benchmarks.support import Stores, read_rows, report

DEPTHS = {"conversations": 10, "multihop": 5, "notes": 1}
# The data has no feedback, insights or assistants for these to act on.
IDLE = ("lesson", "kinship", "insight", "secondhand")


def variants():
    yield "everything", DEFAULTS
    for name in ("keywords", "meaning"):
        yield f"{name} alone", dict.fromkeys(DEFAULTS, 0.0) | {name: 1.0}
    for name in (name for name in DEFAULTS if name not in IDLE):
        yield f"without {name}", DEFAULTS | {name: 0.0}


def found_with(ctx, questions, depth, weights):
    def rank(ctx, question):
        return [hit.memory.ref for hit in recall(ctx, Request(question, weights=weights)).hits]

    return suites.gold_found(ctx, questions, depth, rank=rank)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stores", default=".cache/stores", help="where imports are kept")
    args = parser.parse_args()
    stores, table = Stores(args.stores), {}
    for suite, depth in DEPTHS.items():
        for case in suites.cases(args.data, suite):
            questions = read_rows(case / "questions.jsonl")
            with stores.copy_of(case) as ctx:
                for variant, weights in variants():
                    shares = found_with(ctx, questions, depth, weights)
                    if suite == "conversations":
                        shares = [float(share == 1) for share in shares]
                    column = case.name if suite == "multihop" else suite
                    table.setdefault(variant, {}).setdefault(column, []).extend(shares)
    for variant, columns in table.items():
        report(variant=variant, **{name: mean(shares) for name, shares in columns.items()})


if __name__ == "__main__":
    main()
