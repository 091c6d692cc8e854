"""Drives two stores and two scopes at random, beside a plain model of what must stand."""

import copy
import itertools
import random
from dataclasses import dataclass, field

SCOPES = ("home", "work")


@dataclass
class Note:
    """It has one value that is only ever corrected, and one that is only ever edited."""

    name: str
    scope: str
    written: int
    edited: int
    file: tuple[int, str] | None = None
    """The machine that syncs it, and its path there."""
    corrections: dict[int, str] = field(default_factory=dict)
    """Each value, with the id of its correction. Values only grow, so the largest is the latest."""
    removed: int = 0
    """When its file was last removed, if it has not been written since."""
    forgotten: bool = False

    def text(self, code):
        return f"{self.name} code {code}. {self.name} shelf {self.edited}"

    def stands(self):
        return not self.forgotten and self.removed < self.edited

    def reading(self):
        return self.text(max([self.written, *self.corrections]))

    def merged(self, other):
        return Note(
            self.name, self.scope, self.written, max(self.edited, other.edited), self.file,
            self.corrections | other.corrections, max(self.removed, other.removed),
            self.forgotten or other.forgotten,
        )  # fmt: skip


class TwoStores:
    def __init__(self, brain, seed):
        self.random = random.Random(seed)
        self.serials = itertools.count(1000)
        self.brains = [brain.another(f"{seed}-{name}") for name in ("desk", "laptop")]
        self.notes = [{}, {}]
        self.exports = []
        self.erased = [set(), set()]
        self.forgotten = set()
        for machine, scope in itertools.product((0, 1), SCOPES):
            # An empty folder is taken for one that is not mounted.
            self.brains[machine].write(f"{scope}{machine}/{scope}{machine}.md", "Keep this folder")

    def step(self):
        self.machine = self.random.randrange(2)
        self.brain, self.own = self.brains[self.machine], self.notes[self.machine]
        for brain in self.brains:
            brain.wait(seconds=600)
        standing = [id_ for id_, note in self.own.items() if note.stands()]
        chosen = self.random.choice(standing) if standing else None
        with_a_note = [self.edit, self.edit, self.correct, self.correct, self.undo, self.forget]
        actions = [self.add, self.add_file, self.export, self.merge, self.merge, self.sleep]
        self.random.choice(actions + with_a_note * bool(chosen))(chosen)
        self.check()

    def _new(self):
        # The same names are used in both scopes, which must not touch each other.
        scope = self.random.choice(SCOPES)
        count = len({n.name for notes in self.notes for n in notes.values() if n.scope == scope})
        return Note(f"thing{count}x", scope, next(self.serials), next(self.serials))

    def add(self, _):
        note = self._new()
        self.own[self.brain.add(note.text(note.written), "--scope", note.scope)] = note

    def add_file(self, _):
        note = self._new()
        note.file = (self.machine, f"{note.scope}{self.machine}/{note.name}.md")
        self.brain.write(note.file[1], note.text(note.written))
        (id_,) = (e["id"] for e in self._sync(note)["added"] if e["ref"] == f"{note.name}.md")
        self.own[id_] = note

    def _sync(self, note):
        return self.brain.json("add", f"{note.scope}{self.machine}", "--scope", note.scope)

    def edit(self, id_):
        note = self.own[id_]
        if not note.file:
            note.edited = next(self.serials)
            draft = self.brain.write("draft", note.text(note.written))
            self.brain("edit", id_, EDITOR=self.brain.editor(f'cp {draft} "$1"'))
        elif note.file[0] == self.machine and id_ not in self.forgotten:
            if self.random.random() < 0.3:
                note.removed = next(self.serials)
                (self.brain.folder / note.file[1]).unlink()
            else:
                note.edited = next(self.serials)
                self.brain.write(note.file[1], note.text(note.written))
            self._sync(note)

    def correct(self, id_):
        note, value = self.own[id_], next(self.serials)
        answer = self.brain.answer(f"{note.name} code", "--scope", note.scope)
        assert answer.rstrip(".") == note.reading().partition(".")[0], answer
        note.corrections[value] = self.brain.json("correct", f"no, {value}")["correction"]["id"]

    def undo(self, id_):
        before = copy.deepcopy(self.own)
        self.random.choice([self.add, self.correct])(id_)
        self.brain("undo")
        self.notes[self.machine] = before

    def forget(self, id_):
        note = self.own[id_]
        self.brain("forget", id_, *note.corrections.values(), "--yes")
        note.forgotten = True
        self.erased[self.machine].add(id_)
        self.forgotten.add(id_)

    def export(self, _):
        self.exports.append((self.brain("export").out, copy.deepcopy(self.own)))

    def merge(self, _):
        """The other store as it is now, or an old export of either."""
        other = 1 - self.machine
        now = (self.brains[other]("export").out, self.notes[other])
        lines, notes = self.random.choice([now, self.random.choice([now, *self.exports])])
        self.brain("add", "--format", "jsonl", stdin=lines)
        for id_, note in notes.items():
            self.own[id_] = note.merged(self.own.get(id_, note))

    def sleep(self, _):
        self.brain("sleep")

    def check(self):
        own = self.notes[self.machine]
        for scope in SCOPES:
            listed = self.brain.show("recent", "--scope", scope, "--kind", "note", "-n", 9999)
            found = {
                note["id"]: note["current_text"]
                for note in listed
                if note["status"] == "current" and note["text"] != "Keep this folder"
            }
            expected = {i: n.reading() for i, n in own.items() if n.stands() and n.scope == scope}
            assert found == expected, set(found.items()) ^ set(expected.items())
            assert self.erased[self.machine].isdisjoint(note["id"] for note in listed)

    def run(self, steps):
        for _ in range(steps):
            self.step()
        for brain in self.brains:
            brain("doctor")
