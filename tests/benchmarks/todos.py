"""Scores the to-dos that a night leaves open, on notes whose to-dos are all labelled."""

import argparse
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from brain_cli.language import terms
from brain_cli.model import Filters
from tests.benchmarks.support import open_store, read_rows, report, write_rows

NOTES = Path(__file__).with_name("todo_notes.jsonl")


def is_same(found, labelled):
    ours, theirs = set(terms.key_terms(found)), set(terms.key_terms(labelled))
    return max(terms.share(ours, theirs), terms.share(theirs, ours)) >= 0.6


def compare(found, labelled):
    """Yields an outcome for each. Both are pairs of a note's ref and some words."""
    for ref, words in found:
        is_right = any(is_same(words, other) for _, other in labelled)
        yield ("right" if is_right else "extra"), ref, words
    for ref, words in labelled:
        is_found = any(is_same(other, words) for _, other in found)
        yield ("found" if is_found else "missed"), ref, words


def outcomes(notes, folder):
    records = [{name: note[name] for name in ("ref", "at", "text")} for note in notes]
    labelled = [(note["ref"], todo) for note in notes for todo in note["todos"]]
    with open_store(folder / "brain.db") as brain:
        brain.add_files(write_rows(folder / "notes.jsonl", records))
        brain.sleep(only=["read"])
        stored = {memory.id: memory for memory in brain._store.nodes.stream(Filters())}
        tasks = brain._store.agenda.tasks(Filters())
        ever = [(stored[t.note].ref, t.place.of(stored[t.note].text)) for t in tasks]
        still = [(stored[todo.note].ref, todo.text) for todo in brain.todos()]
    open_ones = [(ref, todo["words"]) for ref, todo in labelled if not todo["done_by"]]
    for outcome in compare(still, open_ones):
        yield "open", *outcome
    # A box that a later list has checked is not among the tasks, so only the extras count here.
    for outcome in compare(ever, [(ref, todo["words"]) for ref, todo in labelled]):
        if outcome[0] in ("right", "extra"):
            yield "ever", *outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, nargs="?", default=NOTES)
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    counts = Counter()
    for _, notes in groupby(read_rows(args.notes), key=lambda note: note["person"]):
        with tempfile.TemporaryDirectory() as folder:
            for of, outcome, ref, words in outcomes(list(notes), Path(folder)):
                counts[of, outcome] += 1
                if args.misses and outcome in ("extra", "missed"):
                    print(of, outcome, ref, words)

    def share(of, good, bad):
        return counts[of, good] / (counts[of, good] + counts[of, bad])

    report(
        precision=share("open", "right", "extra"),
        recall=share("open", "found", "missed"),
        precision_done_or_not=share("ever", "right", "extra"),
    )


if __name__ == "__main__":
    main()
