"""Ninety days of use: three notes and twelve questions a day, some judged, and a nightly sleep."""

import argparse
import random
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from brain_cli.model import DAY, Filters
from tests.benchmarks import suites, support
from tests.benchmarks.support import read_rows, report

_NOTES_A_DAY, _QUESTIONS_A_DAY, _CORRECTIONS_A_DAY = 3, 12, 3


def is_right(answer, question):
    text = answer.text or ""
    return question["expect"] in text and not (question["stale"] and question["stale"] in text)


def live_a_day(brain, notes, questions, chance):
    """Returns the seconds that each question took."""
    for _ in range(_NOTES_A_DAY):
        brain.add(notes.pop()["text"])
    for question in chance.sample(questions, _QUESTIONS_A_DAY):
        started = time.perf_counter()
        answer = brain.ask(question["question"])
        yield time.perf_counter() - started
        if chance.random() < 0.2:
            brain.feedback(answer.episode, "good" if is_right(answer, question) else "bad")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    facts, chance = suites.cases(args.data, "facts")[0], random.Random(0)
    questions = read_rows(facts / "questions.jsonl")
    everyday = [q for q in questions if q["group"] in ("untouched", "updated")]
    wrong = [q for q in questions if "correction" in q][: 7 * _CORRECTIONS_A_DAY]
    notes = read_rows(suites.cases(args.data, "conversations")[0] / "memories.jsonl")
    day, waits = 0, []
    with tempfile.TemporaryDirectory() as folder:
        brain = support.open_store(Path(folder, "brain.db"), lambda: time.time() + day * DAY)
        brain.add_files(facts / "memories.jsonl")
        for day in range(1, 91):
            for question in wrong[(day - 1) * _CORRECTIONS_A_DAY : day * _CORRECTIONS_A_DAY]:
                episode = brain.ask(question["first_question"]).episode
                brain.correct(question["correction"], episode=episode)
            waits += live_a_day(brain, notes, everyday, chance)
            slept = suites.sleep(brain)
            if day in (7, 30, 60, 90):
                held = [is_right(brain.ask(q["question"]), q) for q in wrong]
                size = brain._store.db.value("PRAGMA page_count") * brain._store.db.value(
                    "PRAGMA page_size"
                )
                report(
                    day=day, megabytes=size / 1e6, **brain._store.nodes.count_by_kind(Filters()),
                    ask_seconds=median(waits[-7 * _QUESTIONS_A_DAY :]),
                    sleep_seconds=sum(phase.seconds for phase in slept.phases),
                    corrections_held=mean(map(float, held)),
                )  # fmt: skip
        brain.close()


if __name__ == "__main__":
    main()
