"""The resolver's invariants, over seeded runs of add, correct, edit, undo, forget and merge."""

import copy
import itertools
import random

import pytest

from brain_cli.model import DAY, local_time

LAYOUTS = (", ", "\n", ". ")


class Run:
    """The model: each note's facts, and for each fact its value, then its corrections."""

    def __init__(self, brain, seed):
        self.brain = brain
        self.random = random.Random(seed)
        self.serials = itertools.count(1000)
        self.clocks = [brain]
        self.notes = {}
        self.said_on = {}

    def fork(self, name):
        other = copy.copy(self)
        other.brain, other.notes = self.copy_of_store(name), copy.deepcopy(self.notes)
        return other

    def copy_of_store(self, name, *others):
        brain = self.brain.another(name)
        brain.wait(seconds=self.brain.ahead)
        self.clocks.append(brain)
        for run in others or [self]:
            brain("add", "--format", "jsonl", stdin=run.brain("export").out)
        return brain

    def value(self):
        self.said_on[value := str(next(self.serials))] = self.brain.now()
        return value

    def fact(self):
        return f"thing{next(self.serials)}x", [(self.value(), None)]

    def text(self, id_, version):
        joiner, facts = self.notes[id_]
        return joiner.join(f"{thing} code {values[version][0]}" for thing, values in facts)

    def add(self):
        self.notes["new"] = (self.random.choice(LAYOUTS), [self.fact() for _ in range(3)])
        id_ = self.brain.add(self.text("new", 0))
        self.notes[id_] = self.notes.pop("new")

    def some_fact(self):
        return self.random.choice(self.random.choice(list(self.notes.values()))[1][:3])

    def correct(self):
        thing, values = self.some_fact()
        assert self.brain.answer(f"{thing} code").rstrip(".") == f"{thing} code {values[-1][0]}"
        value = self.value()
        words = self.random.choice([f"no, {value}", f"oops it's {value}", f"{value}, sorry"])
        values.append((value, self.brain.json("correct", words)))

    def edit(self):
        id_ = self.random.choice(list(self.notes))
        facts = self.notes[id_][1]
        facts.insert(self.random.randrange(len(facts)), self.fact())
        draft = self.brain.write("draft", self.text(id_, 0))
        self.brain("edit", id_, EDITOR=self.brain.editor(f'cp {draft} "$1"'))

    def some_correction(self):
        chains = [values for _, facts in self.notes.values() for _, values in facts if values[1:]]
        values = self.random.choice(chains) if chains else None
        return values and values.pop(self.random.randrange(1, len(values)))[1]

    def undo(self):
        if done := self.some_correction():
            id_ = done["correction"]["id"]
            if done["operation"] in {
                entry["operation"] for entry in self.brain.show("log", "-n", 999)
            }:
                self.brain("undo", done["operation"])
            else:
                self.brain("edit", id_, "--status", "archived")

    def forget(self):
        if done := self.some_correction():
            self.brain("forget", done["correction"]["id"], "--yes")

    def merge(self):
        """An older export of the same store must change nothing."""
        older, self.backup = getattr(self, "backup", None), self.brain("export").out
        if older:
            self.brain("add", "--format", "jsonl", stdin=older)

    def steps(self, count):
        choices = [self.add, self.edit, self.undo, self.forget, self.merge, *[self.correct] * 5]
        for _ in range(count):
            for clock in self.clocks:
                clock.wait(days=1)
            (self.random.choice(choices) if self.notes else self.add)()
            yield


def standing(brain):
    memories = brain.show("recent", "-n", 999)
    return {m["id"]: m["current_text"] for m in memories if m["status"] == "current"}


@pytest.mark.parametrize("seed", range(6))
def test_a_revision_changes_only_its_span_and_outlives_the_links_before_it(quick, seed):
    run = Run(quick, seed)
    for _ in run.steps(35):
        found = standing(quick)
        for id_ in run.notes:
            assert quick.show(id_)["text"] == run.text(id_, 0)
            assert found.pop(id_) == run.text(id_, -1)
        latest = {
            f"{thing} code {values[-1][0]}"
            for _, facts in run.notes.values()
            for thing, values in facts
            if values[1:]
        }
        assert {text.rstrip(".") for text in found.values()} == latest
    quick("doctor")


@pytest.mark.parametrize("seed", range(4))
def test_as_of_shows_nothing_that_was_said_later(quick, seed):
    run = Run(quick, seed)
    days = [quick.now() for _ in run.steps(25)]
    quick("sleep")
    for day in days[::3]:
        hits = quick.hits("code", "-n", "99", "--history", "--as-of", f"{local_time(day):%F}")
        shown = {word.strip(",.") for hit in hits for word in hit["text"].split()}
        assert hits
        assert not [value for value in shown if run.said_on.get(value, 0) > day + DAY / 2]


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_a_merge_does_not_matter(quick, seed):
    here = Run(quick, seed)
    list(here.steps(12))
    there = here.fork("there")
    for _ in range(8):
        for run in (here, there):
            list(run.steps(1))
    one_way = standing(here.copy_of_store("a", here, there))
    assert standing(here.copy_of_store("b", there, here)) == one_way
    exports = [run.brain("export").out for run in (there, here)]
    for run, export in zip((here, there), exports, strict=True):
        run.brain("add", "--format", "jsonl", stdin=export)
        assert standing(run.brain) == one_way
