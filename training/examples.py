"""Turns labelled questions into the reader's examples. Search's own hits are the negatives."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from typing import NamedTuple

from brain_cli.encoders.protocols import in_light_of
from brain_cli.language import statements, terms, windows
from brain_cli.model import Range
from training import plain
from training.people import HERE, WORK, Person, Row, rows

_HITS = 14
_PLAIN_FAMILIES = 500
_SHORT_CHARS = 200
_WITH_A_CONTEXT = ("updated", "standing", "list", "latest", "linked")


class Example(NamedTuple):
    question: str
    text: str
    value: Range | None = None
    answers: bool = False
    leads_on: bool = False
    """It names who or what the question is about, and another note has the answer."""
    wants_list: bool = False


class _Marked(NamedTuple):
    ref: str
    text: str
    value: Range | None = None
    context: str = ""


def hits_of(person: Person) -> list[list[str]]:
    """For each label, the refs that search finds. They are kept, since finding them is slow."""
    kept = WORK / f"{person.name}.hits.json"
    if not kept.exists():
        with person.open(reranker_model="none") as brain:
            found = (brain.search(label["questions"][0], limit=_HITS) for label in person.labels)
            kept.write_text(json.dumps([[hit.memory.ref for hit in hits] for hits in found]))
    return list(json.loads(kept.read_text()))


def of_person(person: Person, epoch: int, chance: random.Random) -> Iterator[Example]:
    """Each epoch takes another wording, and draws other negatives. The first learns the values."""
    answers = [
        marked
        for label in person.labels
        for pair in (*label["answers"], *label.get("earlier", ()))
        for marked in _marked(person, *pair)
    ]
    for number, (label, hits) in enumerate(zip(person.labels, hits_of(person), strict=True)):
        question = label["questions"][(epoch + number) % len(label["questions"])]
        for example in _of_label(person, label, question, hits, answers * bool(epoch), chance):
            yield example._replace(wants_list=label["group"] == "list")


def _of_label(
    person: Person,
    label: Row,
    question: str,
    hits: list[str],
    answers: list[_Marked],
    chance: random.Random,
) -> Iterator[Example]:
    """`answers` are those of every question. As negatives, they keep style from counting."""

    def some(items: list[_Marked], most: int) -> list[_Marked]:
        return chance.sample(items, min(most, len(items)))

    group = label["group"]
    now, before, via = (
        [marked for pair in label.get(name, ()) for marked in _marked(person, *pair)]
        for name in ("answers", "earlier", "via")
    )
    right = {marked.ref for marked in (*now, *before, *via)}
    alike = [_likeliest(person, r, question) for r in label.get("lookalikes", ()) if r not in right]
    near = [_likeliest(person, ref, question) for ref in hits if ref not in right]
    near = [marked for marked in near if marked not in alike]
    beside = [
        _Marked(m.ref, text)
        for m in now[:1]
        for text, _ in _windows(person, m.ref)
        if not any(words in text for _, words in label["answers"])
    ]
    strangers = [_Marked(m.ref, m.text) for m in answers if m.ref not in right]
    rivals = [m for m in strangers if m.ref in hits and len(m.text) <= _SHORT_CHARS]
    strangers = [m for m in strangers if len(m.text) <= _SHORT_CHARS]
    further = some(near[3:] + beside * 3, 1 if not answers or chance.random() < 0.4 else 0)
    wrong = [*some(alike, 2), *some(near[:3], 1), *further, *some(rivals, 1), *some(strangers, 1)]
    # Alone, the note that has the plumber's number does not say that he is the plumber.
    alone = [] if via else [*some(now, 2 if group == "list" else 1), *some(before, 1)]
    yield from (Example(question, m.text, m.value, answers=True) for m in alone)
    yield from (Example(question, m.text, m.value, leads_on=True) for m in some(via, 1))
    yield from (Example(question, m.text) for m in wrong)
    if not (group in _WITH_A_CONTEXT or chance.random() < 0.3):
        return
    anchors = via or (before if chance.random() < 0.8 else []) or now or alike or near
    for anchor in some(anchors, 1):
        others = [m for m in now if m.ref != anchor.ref] or [m for m in before if m != anchor]
        wrong = [*some(alike, 1 + (group == "standing")), *some(rivals or near[:8], 1)]
        for other in (*some(others, 1 + bool(answers)), *wrong, *some(strangers, 1)):
            if other.ref != anchor.ref:
                is_later = person.notes[other.ref]["at"] > person.notes[anchor.ref]["at"]
                asked = in_light_of(question, anchor.context or anchor.text[:170], earlier=is_later)
                yield Example(asked, other.text, other.value, answers=other in others)


def _windows(person: Person, ref: str) -> list[tuple[str, Range]]:
    """Each window's text, and the place in the note that it ends with."""
    text = person.notes[ref]["text"]
    return [(w.prefix("") + w.place.of(text), w.place) for w in windows.split(text)]


def _marked(person: Person, ref: str, words: str) -> list[_Marked]:
    note = person.notes[ref]["text"]
    for text, place in _windows(person, ref):
        if (start := note.find(words[:40], *place)) >= 0:
            value = Range(start, min(start + len(words), place.stop))
            shift = len(text) - place.stop
            inside = Range(value.start + shift, value.stop + shift)
            return [_Marked(ref, text, inside, windows.context(note, value))]
    return []


def _likeliest(person: Person, ref: str, question: str) -> _Marked:
    return _Marked(ref, terms.closest(question, (text for text, _ in _windows(person, ref))))


def of_families(epoch: int, chance: random.Random) -> Iterator[Example]:
    """A note, a later one that changes it, one that only seems to, and a near miss."""
    for path in sorted((HERE / "families").glob("*.jsonl")):
        for row in rows(path):
            question, note = row["question"], row["note"]
            later = in_light_of(question, note[:170], earlier=True)
            options = [
                [_answer(question, note, row["value"]), Example(row["near_miss"], note)],
                [_answer(later, row["update"], row["new_value"]), Example(later, row["decoy"])],
            ]
            yield from options[1]
            yield from options[0] if (epoch + chance.randrange(2)) % 2 else ()


def of_plain_notes(chance: random.Random) -> Iterator[Example]:
    for family in plain.families(_PLAIN_FAMILIES, chance):
        later = in_light_of(family.question, family.note, earlier=True)
        yield _answer(family.question, family.note, family.value)
        yield Example(family.question, family.sibling)
        yield _answer(chance.choice([family.question, later]), family.update, family.new_value)
        yield from [Example(later, family.sibling)] * chance.randrange(2)


def in_own_words(person: Person, chance: random.Random) -> Iterator[Example]:
    """A statement less its value is a question that it answers."""
    for label in person.labels:
        if label["group"] in ("direct", "standing", "corrected"):
            ref, value = label["answers"][0]
            for marked in _marked(person, ref, value):
                said = statements.around(marked.text, marked.value or Range(0, 0)).of(marked.text)
                words = terms.content_words(said.replace(value, " "))
                if 2 <= len(words) <= 5:
                    opening = chance.choice(
                        ["", "what is the ", label["questions"][0].split()[0] + " "]
                    )
                    yield Example(opening + " ".join(words), marked.text, marked.value, True)


def _answer(question: str, text: str, words: str) -> Example:
    start = text.casefold().find(words.casefold())
    return Example(question, text, Range(start, start + len(words)) if start >= 0 else None, True)
