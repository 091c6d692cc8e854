"""Random runs of commands against a simple model of what must hold."""

import random

import pytest

THINGS = [f"thing{letter}" for letter in "abcde"]


class Simulation:
    """The model is each thing's values, oldest first, as (id, text). The last one answers."""

    def __init__(self, brain, seed):
        self.brain = brain
        self.random = random.Random(seed)
        self.values = {thing: [] for thing in THINGS}
        self.undoable = []
        self.erased = []
        self.serial = 1000

    def question(self, thing):
        return f"what is the code of {thing}?"

    def tell(self, thing):
        self.serial += 1
        text = f"The code of {thing} is x{self.serial}x"
        if self.values[thing]:
            self.brain.ask(self.question(thing))
            done = self.brain.json("correct", text)
            id_ = done["correction"]["id"]
        else:
            done = self.brain.json("add", text)
            id_ = done["added"][0]["id"]
        self.values[thing].append((id_, text))
        self.undoable.append((done["operation"], thing))

    def feedback(self, thing):
        if self.values[thing]:
            self.brain.ask(self.question(thing))
            self.undoable.append((self.brain.json("feedback", "good")["operation"], None))

    def sleep(self, _):
        report = self.brain.json("sleep")
        if any(phase["changed"] for phase in report["phases"]):
            self.undoable.append((report["operation"], None))

    def undo(self, _):
        if self.undoable:
            operation, thing = self.undoable.pop()
            self.brain("undo", operation)
            if thing:
                self.values[thing].pop()

    def forget(self, thing):
        if values := self.values[thing]:
            id_, text = values.pop(self.random.randrange(len(values)))
            self.brain("forget", id_, "--yes")
            self.erased.append(text.split()[-1])
            self.undoable.clear()

    def check(self):
        stored = {(memory["id"], memory["text"]) for memory in self.brain.show("recent", "-n", 999)}
        assert stored == {value for values in self.values.values() for value in values}
        for thing, values in self.values.items():
            if values:
                assert self.brain.found(self.question(thing))[0] == values[-1][0]
        if self.erased:
            data = self.brain.bytes_on_disk()
            assert not [value for value in self.erased if value.encode() in data]


@pytest.mark.parametrize("seed", range(6))
def test_words_are_kept_the_latest_answers_and_the_erased_stay_gone(quick, seed):
    run = Simulation(quick, seed)
    steps = [run.tell, run.tell, run.tell, run.feedback, run.sleep, run.undo, run.forget]
    for _ in range(45):
        run.random.choice(steps)(run.random.choice(THINGS))
        run.check()
    quick("doctor")
