"""Examples for sleep's question: does this note change that one, whatever is asked later?"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from brain_cli.encoders.protocols import what_it_became, what_it_changed
from brain_cli.language import terms
from training import plain
from training.examples import Example, Marked, answered, labelled_in, windows_of
from training.people import HERE, Person, rows

_PLAIN_FAMILIES = 300


def changes_of(person: Person) -> Iterator[tuple[Marked, Marked]]:
    """Each labelled value, with each later one that took its place."""
    for label in person.labels:
        if label["group"] == "updated":
            now, before, _ = labelled_in(person, label)
            chain = [*sorted(before, key=lambda m: person.notes[m.ref]["at"]), *now[:1]]
            yield from ((old, new) for old, new in combinations(chain, 2) if old.ref != new.ref)


class _Unchanged:
    """Draws pairs of a person's notes that share words, and in which nothing changes."""

    def __init__(self, person: Person, chance: random.Random) -> None:
        self._notes, self._chance = person.notes, chance
        self._related = {(old.ref, new.ref) for old, new in changes_of(person)}
        for label in person.labels:
            # What came first may be the start of a series, or a value that has since changed.
            if label["group"] == "first":
                refs = [ref for ref, _ in (*label["answers"], *label.get("earlier", ()))]
                self._related.update(combinations(refs, 2))
        self.texts = [
            Marked(ref, text) for ref in person.notes for text, _ in windows_of(person, ref)
        ]
        self._has = {text: set(terms.key_terms(text.text)) for text in self.texts}
        self._spread = Counter(term for own in self._has.values() for term in own)

    def holds(self, old: Marked, new: Marked) -> bool:
        in_order = self._notes[old.ref]["at"] < self._notes[new.ref]["at"]
        return in_order and (old.ref, new.ref) not in self._related

    def before(self, new: Marked) -> Iterator[Example]:
        for old in self._nearest(new, [m for m in self.texts if self.holds(m, new)]):
            yield Example(what_it_changed(new.text), old.text)

    def after(self, old: Marked) -> Iterator[Example]:
        for new in self._nearest(old, [m for m in self.texts if self.holds(old, m)]):
            yield Example(_became(old), new.text)
            if self._chance.random() < 0.6:
                yield Example(what_it_changed(new.text), old.text)

    def _nearest(self, to: Marked, among: list[Marked]) -> list[Marked]:
        own = set(terms.key_terms(to.text))
        ties = {m: sum(1 / self._spread[term] for term in own & self._has[m]) for m in among}
        return sorted(among, key=lambda m: -ties[m] - 0.4 * self._chance.random())[:1]


def of_person(person: Person, others: int, chance: random.Random) -> Iterator[Example]:
    """Each change is asked from both ends. `others` more pairs are drawn that change nothing."""
    changes, unchanged = list(changes_of(person)), _Unchanged(person, chance)
    for old, new in changes:
        yield Example(what_it_changed(new.text), old.text, old.value, answers=True)
        yield Example(_became(old), new.text, new.value, answers=True)
        yield from unchanged.before(new) if chance.random() < 0.7 else unchanged.after(old)
    for label in person.labels:
        now, before, _ = labelled_in(person, label)
        if label["group"] == "standing":
            yield from (example for old in now[:1] for example in unchanged.after(old))
        elif label["group"] in ("list", "latest") and chance.random() < 0.4:
            pairs = [pair for pair in combinations([*before, *now], 2) if unchanged.holds(*pair)]
            for old, new in chance.sample(pairs, min(len(pairs), 1)):
                backwards = Example(what_it_changed(new.text), old.text)
                yield chance.choice([backwards, Example(_became(old), new.text)])
        elif label["group"] in ("direct", "corrected") and now:
            # The fact beside a changed one stands.
            beside = [new for old, new in changes if old.text == now[0].text]
            if beside and all(old.value != now[0].value for old, _ in changes):
                yield Example(_became(now[0]), chance.choice(beside).text)
    for new in chance.sample(unchanged.texts, min(others, len(unchanged.texts))):
        yield from unchanged.before(new)


def _became(old: Marked) -> str:
    return what_it_became(old.value.of(old.text) if old.value else "", old.context)


def of_families(chance: random.Random) -> Iterator[Example]:
    families = [
        (row["note"], row["value"], row["update"], row["new_value"], row["decoy"])
        for path in sorted((HERE / "families").glob("*.jsonl"))
        for row in rows(path)
    ]
    families += (
        (f.note, f.value, f.update, f.new_value, f.sibling)
        for f in plain.families(_PLAIN_FAMILIES, chance)
    )
    for note, value, update, new_value, decoy in families:
        if chance.random() < 0.5:
            yield answered(what_it_changed(update), note, value)
            yield Example(what_it_changed(decoy), note)
        else:
            yield answered(what_it_became(value, note[:170]), update, new_value)
            yield Example(what_it_became(value, note[:170]), decoy)
