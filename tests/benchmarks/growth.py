"""Times work that could be quadratic, at a usual size and at ten times that."""

import argparse
import tempfile
import time
from pathlib import Path

from tests.benchmarks.support import environment, report
from tests.shell import STAND_INS, Shell


def episodes(size):
    return [{"question": f"Is job {n} done?", "answer": "yes"} for n in range(size)]


def turns(size):
    return [
        {"text": "yes", "thread": "chat", "speaker": "Ola", "at": 1.7e9 + n} for n in range(size)
    ]


def adding(rows):
    return lambda brain, size: lambda: brain.add_records(rows(size), "--source", "log")


def merging(rows):
    def prepare(brain, size):
        other = brain.another()
        other.add_records(rows(size), "--source", "log", "--defer")
        brain.add("Oil the hinge")
        lines = other("export").out
        return lambda: brain("add", "--format", "jsonl", stdin=lines)

    return prepare


def renaming(brain, size):
    for n in range(size):
        brain.write(f"vault/old/{n}.md", f"Note {n} is about topic{n % 97} and thing{n}")
    brain("add", "vault", "--defer")
    (brain.folder / "vault/old").rename(brain.folder / "vault/new")
    return lambda: brain("add", "vault", "--defer")


def tagging(brain, size):
    def work():
        for shift in (0, 1):
            tags = ", ".join(f"t{n + shift}" for n in range(size))
            inline = " ".join(f"#u{n + shift}" for n in range(size))
            brain.write("vault/a.md", f"---\ntags: [{tags}]\n---\nOil the hinge {inline}")
            report = brain.json("add", "vault")
            brain("edit", (report["added"] or report["updated"])[0]["id"], "--tag", "mine")
        brain("add", "--format", "jsonl", stdin=brain("export").out)

    return work


WORK = {
    "add identical episodes": adding(episodes),
    "add identical turns": adding(turns),
    "merge identical episodes": merging(episodes),
    "merge identical turns": merging(turns),
    "rename a synced folder": renaming,
    "a note's tags": tagging,
}


def seconds(prepare, size):
    with tempfile.TemporaryDirectory() as folder:
        brain = Shell(Path(folder), environment(Path(folder, "none"), daemon=0) | STAND_INS)
        work = prepare(brain, size)
        started = time.perf_counter()
        work()
        return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500)
    size = parser.parse_args().size
    for name, prepare in WORK.items():
        _, usual, large = (seconds(prepare, n) for n in (5, size, size * 10))
        report(work=name, usual=usual, large=large, ratio=large / usual)


if __name__ == "__main__":
    main()
