"""The labelled people, and a store for each."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from brain_cli import config, wiring
from brain_cli.brain import Brain
from brain_cli.encoders.cache import Loaded
from brain_cli.model import AddOptions, Caller

HERE = Path(__file__).parent
WORK = HERE.parent / ".cache/training"
# One from each writer, and one of each other sort of notes. The reader never sees these.
HELD_OUT = ("odile", "carys", "imogen", "lachlan", "cormac", "rosalind", "quentin")
_ONE_TOPIC_IN = 25
_LOADED: Loaded = {}

Row = dict[str, Any]


class Person(NamedTuple):
    name: str
    notes: dict[str, Row]
    labels: list[Row]

    def open(self, **settings: str) -> Brain:
        """Their notes are added the first time."""
        db = WORK / f"{self.name}.db"
        is_new = not db.exists()
        env = {k: v for k, v in os.environ.items() if not k.startswith("BRAIN_")}
        given = {"db": str(db), "config": str(db.with_suffix(".toml")), **settings}
        env |= {config.variable(name): value for name, value in given.items()}
        around = wiring.Surroundings(env, Caller("batch"), _LOADED)
        brain = Brain.within(config.load(env, HERE).settings, around)
        if is_new:
            lines = "".join(json.dumps(note) + "\n" for note in self.notes.values())
            brain.take(io.BytesIO(lines.encode()), AddOptions(format="jsonl"))
        return brain


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def people(*, held_out: bool) -> Iterator[Person]:
    for folder in sorted((HERE / "people").iterdir()):
        if (folder.name in HELD_OUT) == held_out and (folder / "labels.jsonl").exists():
            notes = {note["ref"]: note for note in rows(folder / "notes.jsonl")}
            yield Person(folder.name, notes, rows(folder / "labels.jsonl"))


def topics(*, held_out: bool, batch: int | str = "*") -> Iterator[Person]:
    """A dozen notes about one corner of a life, in which every note is a near miss for another."""
    for path in sorted((HERE / "topics").glob(f"{batch}-*.jsonl")):
        for number, row in enumerate(rows(path), 1):
            if (number % _ONE_TOPIC_IN == 0) == held_out:
                notes = {
                    ref: {"ref": ref, "at": str(date(2025, 1, 6) + timedelta(23 * n)), "text": text}
                    for n, (ref, text) in enumerate(row["notes"].items())
                }
                yield Person(f"topic-{path.stem}-{number}", notes, row["labels"])
