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
_PLAIN_FAMILIES = 250
_SHORT_CHARS = 200
_IN_A_LIST = 0.15
_WITH_A_CONTEXT = ("updated", "standing", "list", "latest", "first", "linked")


class Example(NamedTuple):
    question: str
    text: str
    value: Range | None = None
    answers: bool = False
    leads_on: bool = False
    """It names who or what the question is about, and another note has the answer."""
    wants_list: bool = False
    wants_first: bool = False


class Marked(NamedTuple):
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
        for marked in mark(person, *pair)
    ]
    for number, (label, hits) in enumerate(zip(person.labels, hits_of(person), strict=True)):
        question = label["questions"][(epoch + number) % len(label["questions"])]
        for example in _of_label(person, label, question, hits, answers * bool(epoch), chance):
            yield _of_its_kind(example, label)


def _of_its_kind(example: Example, label: Row) -> Example:
    group = label["group"]
    return example._replace(wants_list=group == "list", wants_first=group == "first")


def of_topic(topic: Person, chance: random.Random) -> Iterator[Example]:
    """The negatives are the topic's other notes, mostly those that share the question's words."""
    for label in topic.labels:
        for example in _within_topic(topic, label, chance.choice(label["questions"]), [], chance):
            yield _of_its_kind(example, label)


def across_topics(topics: list[Person], share: float, chance: random.Random) -> Iterator[Example]:
    """Other topics' answers are negatives too.

    Within a topic the answers share fewer words with the question than the negatives do, and from
    those alone a model learns to prefer whatever sounds like an answer and shares none.
    """
    labelled = [(topic, label) for topic in topics for label in topic.labels]
    answers: dict[str, list[Marked]] = {}
    for topic, label in labelled:
        answers.setdefault(label["group"], []).extend(next(labelled_in(topic, label)))
    for topic, label in labelled:
        if chance.random() < share * (1.0 if label["group"] in _WITH_A_CONTEXT else 0.36):
            strangers = chance.sample(answers[label["group"]] or answers["direct"], 2)
            question = chance.choice(label["questions"])
            cited = {
                ref for name in ("answers", "earlier", "via") for ref, _ in label.get(name, ())
            }
            others = [n["text"] for ref, n in topic.notes.items() if ref not in cited]
            for example in _within_topic(topic, label, question, strangers, chance):
                yield _of_its_kind(_among_others(example, others, chance), label)


def _among_others(example: Example, others: list[str], chance: random.Random) -> Example:
    """Now and then a note becomes one line of a list, since topics have few long notes."""
    lines = [text for text in others if len(text) <= 100 and "\n" not in text]
    if chance.random() > _IN_A_LIST or len(example.text) > 130 or len(lines) < 2:
        return example
    bullet, drawn = chance.choice(["\n- ", "\n", ". "]), chance.sample(lines, 2)
    cut = chance.randrange(3)
    before = "".join(line + bullet for line in drawn[:cut])
    text = before + bullet.join([example.text, *drawn[cut:]])
    value = example.value and Range(*(end + len(before) for end in example.value))
    return example._replace(text=text, value=value)


def _within_topic(
    topic: Person, label: Row, question: str, strangers: list[Marked], chance: random.Random
) -> Iterator[Example]:
    def nearest(words: str) -> list[Marked]:
        wanted = set(terms.key_terms(words))
        shared = {m: len(wanted.intersection(terms.key_terms(m.text))) for m in wrong}
        first, *rest = sorted(wrong, key=lambda m: -min(shared[m], 3) - chance.random() * 2.5)
        # Beside a stranger and the nearest, any note of the topic will do.
        return (
            [first, strangers.pop(), *chance.sample(rest, len(rest))]
            if strangers
            else [first, *rest]
        )

    now, before, via = labelled_in(topic, label)
    right = chance.sample([*now, *before], len(now) + len(before))
    cited = {marked.ref for marked in (*right, *via)}
    wrong = [_likeliest(topic, ref, question) for ref in topic.notes if ref not in cited]
    yield from (Example(question, m.text, m.value, answers=True) for m in right[:3] if not via)
    yield from (Example(question, m.text, m.value, leads_on=True) for m in via[:1])
    near = nearest(f"{question} {label['questions'][0]}")
    yield from (Example(question, m.text) for m in near[: 2 + (len(right) > 1 or bool(strangers))])
    if label["group"] not in _WITH_A_CONTEXT and chance.random() < 0.75:
        return
    # The reader sometimes starts from the wrong note, and must still know the right one.
    started_wrong = not via and chance.random() < 0.1
    usual = via or (before if label["group"] == "updated" and chance.random() < 0.8 else right)
    for anchor in (near if started_wrong else usual or near)[:1]:
        context = anchor.context or anchor.text[:170]
        others = [m for m in right if m.ref != anchor.ref][:2]
        count = 3 if strangers or label["group"] == "standing" else 2
        decoys = [m for m in nearest(f"{question} {context}") if m != anchor]
        for other in (*others, *decoys[:count]):
            is_later = int(other.ref[1:]) > int(anchor.ref[1:])
            asked = in_light_of(question, context, earlier=is_later)
            yield Example(asked, other.text, other.value, answers=other in others)


def labelled_in(person: Person, label: Row) -> Iterator[list[Marked]]:
    """What answers now, what answered before, and what leads to the answer."""
    for name in ("answers", "earlier", "via"):
        yield [marked for pair in label.get(name, ()) for marked in mark(person, *pair)]


def _of_label(
    person: Person,
    label: Row,
    question: str,
    hits: list[str],
    answers: list[Marked],
    chance: random.Random,
) -> Iterator[Example]:
    """`answers` are those of every question. As negatives, they keep style from counting."""

    def some(items: list[Marked], most: int) -> list[Marked]:
        return chance.sample(items, min(most, len(items)))

    group = label["group"]
    now, before, via = labelled_in(person, label)
    right = {marked.ref for marked in (*now, *before, *via)}
    alike = [_likeliest(person, r, question) for r in label.get("lookalikes", ()) if r not in right]
    near = [_likeliest(person, ref, question) for ref in hits if ref not in right]
    near = [marked for marked in near if marked not in alike]
    beside = [
        Marked(m.ref, text)
        for m in now[:1]
        for text, _ in windows_of(person, m.ref)
        if not any(words in text for _, words in label["answers"])
    ]
    strangers = [Marked(m.ref, m.text) for m in answers if m.ref not in right]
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


def windows_of(person: Person, ref: str) -> list[tuple[str, Range]]:
    """Each window's text, and the place in the note that it ends with."""
    text = person.notes[ref]["text"]
    return [(w.prefix("") + w.place.of(text), w.place) for w in windows.split(text)]


def mark(person: Person, ref: str, words: str) -> list[Marked]:
    note = person.notes[ref]["text"]
    for text, place in windows_of(person, ref):
        if (start := note.find(words[:40], *place)) >= 0:
            value = Range(start, min(start + len(words), place.stop))
            shift = len(text) - place.stop
            inside = Range(value.start + shift, value.stop + shift)
            return [Marked(ref, text, inside, windows.context(note, value))]
    return []


def _likeliest(person: Person, ref: str, question: str) -> Marked:
    return Marked(ref, terms.closest(question, (text for text, _ in windows_of(person, ref))))


def of_families(epoch: int, chance: random.Random) -> Iterator[Example]:
    """A note, a later one that changes it, one that only seems to, and a near miss."""
    for path in sorted((HERE / "families").glob("*.jsonl")):
        for row in rows(path):
            question, note = row["question"], row["note"]
            later = in_light_of(question, note[:170], earlier=True)
            options = [
                [answered(question, note, row["value"]), Example(row["near_miss"], note)],
                [answered(later, row["update"], row["new_value"]), Example(later, row["decoy"])],
            ]
            yield from options[1]
            yield from options[0] if (epoch + chance.randrange(2)) % 2 else ()


def of_plain_notes(chance: random.Random) -> Iterator[Example]:
    for family in plain.families(_PLAIN_FAMILIES, chance):
        later = in_light_of(family.question, family.note, earlier=True)
        yield answered(family.question, family.note, family.value)
        yield Example(family.question, family.sibling)
        yield answered(chance.choice([family.question, later]), family.update, family.new_value)
        yield from [Example(later, family.sibling)] * chance.randrange(2)


def in_own_words(person: Person, chance: random.Random) -> Iterator[Example]:
    """A statement less its value is a question that it answers."""
    for label in person.labels:
        if label["group"] in ("direct", "standing", "corrected"):
            ref, value = label["answers"][0]
            for marked in mark(person, ref, value):
                said = statements.around(marked.text, marked.value or Range(0, 0)).of(marked.text)
                words = terms.content_words(said.replace(value, " "))
                if 2 <= len(words) <= 5:
                    opening = chance.choice(
                        ["", "what is the ", label["questions"][0].split()[0] + " "]
                    )
                    yield Example(opening + " ".join(words), marked.text, marked.value, True)


def answered(question: str, text: str, words: str) -> Example:
    start = text.casefold().find(words.casefold())
    return Example(question, text, Range(start, start + len(words)) if start >= 0 else None, True)
