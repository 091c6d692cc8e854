"""Scores recall, refusal and learning on a folder of labelled data (docs/benchmarks.md)."""

import argparse
from pathlib import Path
from statistics import mean

from tests.benchmarks import suites
from tests.benchmarks.support import Stores, read_rows, report


def score(stores, data, suite, *, slept, swap):
    pooled = {}
    for case in suites.cases(data, suite):
        questions = read_rows(case / "questions.jsonl")
        if swap:
            questions = [q | {"taught": not q.get("taught")} for q in questions]
        with stores.copy_of(case) as brain:
            if slept:
                suites.sleep(brain)
            samples = suites.SUITES[suite](brain, questions)
        for name, values in samples.items():
            key = f"{case.name}.{name}" if suite == "multihop" else name
            pooled.setdefault(key, []).extend(map(float, values))
    report(suite=suite, **{name: mean(v) for name, v in sorted(pooled.items()) if v})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--suite", action="append", choices=suites.SUITES)
    parser.add_argument("--stores", default=".cache/stores", help="where imports are kept")
    parser.add_argument("--slept", action="store_true", help="sleep once first, with no feedback")
    parser.add_argument("--swap", action="store_true", help="teach the other half")
    parser.add_argument("--embedding-model", default="", help="give --stores too")
    args = parser.parse_args()
    stores = Stores(args.stores, embedding_model=args.embedding_model)
    for suite in args.suite or suites.SUITES:
        score(stores, args.data, suite, slept=args.slept, swap=args.swap)


if __name__ == "__main__":
    main()
