"""Examples for two questions: is this sentence a to-do, and does that note say it is done?"""

from __future__ import annotations

import random
from collections.abc import Iterator

from brain_cli.encoders.protocols import WHAT_IS_TO_DO, is_it_done
from brain_cli.language import intentions, terms
from training.examples import Example, answered
from training.people import HERE, Person, rows

_PLAIN_SENTENCES = 60


def of_intentions(chance: random.Random) -> Iterator[Example]:
    labelled = [row for path in sorted((HERE / "intentions").glob("*.jsonl")) for row in rows(path)]
    finished = [row["done"] for row in labelled if "todo" in row]
    for row in labelled:
        yield from _of_note(row["note"], row.get("todo"))
        if "todo" in row:
            asked = is_it_done(_sentence_with(row["note"], row["todo"]))
            others = (text for text in chance.sample(finished, 30) if text != row["done"])
            yield Example(asked, row["done"], answers=True)
            yield Example(asked, chance.choice([row["open"], terms.closest(row["todo"], others)]))
            yield from [Example(asked, chance.choice(finished))] * (chance.random() < 0.3)


def of_person(person: Person, chance: random.Random) -> Iterator[Example]:
    """Not all of a person's to-dos are labelled, so the negatives are sentences with answers."""
    notes = {ref: note["text"] for ref, note in person.notes.items()}
    for row in rows(HERE / "people" / person.name / "todos.jsonl"):
        ref, task = row["todo"]
        sentence = _sentence_with(notes[ref], task)
        yield answered(WHAT_IS_TO_DO, sentence, task)
        closer = row["done"][0] if row["done"] else None
        if closer:
            yield Example(
                is_it_done(sentence), _sentence_with(notes[closer], row["done"][1]), answers=True
            )
        others = [text[:300] for other, text in notes.items() if other not in (ref, closer)]
        for _ in range(3):
            yield Example(is_it_done(sentence), terms.closest(task, chance.sample(others, 40)))
    facts = [pair for label in person.labels for pair in label["answers"]]
    for ref, words in chance.sample(facts, _PLAIN_SENTENCES):
        if not intentions.is_announced(sentence := _sentence_with(notes[ref], words)):
            yield Example(WHAT_IS_TO_DO, sentence)


def _of_note(note: str, task: str | None) -> Iterator[Example]:
    own = task and _sentence_with(note, task)
    for sentence in intentions.sentences(note):
        text = sentence.shown(note)
        yield (
            answered(WHAT_IS_TO_DO, text, task)
            if task and text == own
            else Example(WHAT_IS_TO_DO, text)
        )


def _sentence_with(note: str, words: str) -> str:
    start = max(note.find(words), 0) + len(words) // 2
    found = intentions.sentences(note)
    return next((s for s in found if s.place.stop > start), found[-1]).shown(note)
