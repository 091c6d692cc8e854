"""Corrects the answer from one note, and scores what the store says next.

The cases are model-written and model-labelled.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from tests.benchmarks import support
from tests.benchmarks.support import read_rows, report


def outcome(case):
    with tempfile.TemporaryDirectory() as folder, support.open_store(Path(folder, "b.db")) as brain:
        note = brain.add(case["note"])
        done = brain.apply_correction(
            case["correction"], episode=brain.ask(case["question"]).episode
        )
        answer = brain.ask(case["question"]).text or ""
        memories = [brain.show(id_).memory for id_ in (note.id, done.correction.id)]
    standing = " ".join(memory.reading for memory in memories if memory.status == "current")

    def has(text, field):
        return [words in text.lower() for words in case[field]]

    scores = {
        "answered": all(has(answer, "expect")) and not any(has(answer, "stale")),
        "revised": done.effect == "replaces" and not any(has(standing, "stale")),
        "rest_kept": all(has(standing, "keeps")),
    }
    return scores | {"all_three": all(scores.values())}, {"answer": answer, "standing": standing}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each one")
    args = parser.parse_args()
    rows = []
    for case in read_rows(args.cases):
        scores, texts = outcome(case)
        rows.append(scores)
        if args.misses and not scores["all_three"]:
            report(**case, **scores, **texts)
    report(cases=len(rows), **{name: mean(float(row[name]) for row in rows) for name in rows[0]})


if __name__ == "__main__":
    main()
