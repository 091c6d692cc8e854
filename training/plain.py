"""Plain notes, asked about in their own words.

The people's questions avoid their notes' words, and their near misses share them. From those alone,
a model learns that a note which repeats the question does not answer it.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import NamedTuple

from training.people import Person, Row

_WORDS = {
    "owner": "Atlas|Orion|Juniper|staging|office|garage|kitchen|cabin|library|Kestrel|van|school"
    "|studio|billing|guest|Falcon|clinic|bike|payroll|warehouse",
    "part": "server|database|password|code|port|manager|vendor|printer|router|account|language"
    "|host|alarm|framework|colour|budget|supplier|branch|editor|policy",
    "thing": "ladder|spare charger|passport|fuse box|tent|drill|loft key|car key|torch|deed|tripod"
    "|furnace|gutter|piano|mower|chimney|van|water filter|hedge|aquarium",
    "event": "yoga|book club|the review|swimming|the demo|band practice|the board meeting|recycling"
    "|pilates|the team call|market day|football|the sprint planning|bridge night",
    "done": "cleaned|checked|inspected|tuned|renewed|replaced|insured|tested|repaired|oiled",
    "uses": "uses|runs on|keeps its records in|is built on|relies on|stores orders in",
    "name": "Ines|Tomas|Ravi|Wren|Sofia|Malik|Greta|Hugo|Yara|Felix|Nadia|Otto|Mei|Bruno",
    "value": "Django|Redis|Rust|7731|maple77|Acme|green|Kotlin|4096|Nimbus|Angular|MySQL"
    "|v2|Go|blue",
    "place": "in the attic|under the stairs|behind the shed|on the top shelf|in the red box"
    "|by the back door|in the hall drawer|at the office|under the mat",
    "when": "on Monday|on Tuesday|on Wednesday|on Friday|on Sunday|at ten|at 8:30|at six|at 4pm",
    "month": "in January|in April|in June|in August|in October|every spring|yearly|on 3 May",
    "town": "Bristol|Lyon|Porto|Denver|Osaka|Ghent|Tartu|Perth|Cork",
    "sum": "£12|$40|€85|950 a month|£300|$7|1,200",
}
# A note, the slot that answers, and ways to ask.
_PATTERNS = (
    ("The {owner} {part} is {value}", "value", "what is the {owner} {part}?|{owner} {part}"),
    ("{owner} {part}: {value}", "value", "what's the {part} for {owner}|which {owner} {part}"),
    (
        "{owner} {part}: {owner} {uses} {value}",
        "value",
        "which {part} does {owner} use?|what {part} is {owner} on",
    ),
    (
        "The {thing} was first {done} in {town}",
        "town",
        "where was the {thing} first {done}?|in which town was the {thing} first {done}",
    ),
    ("The {thing} is {place}", "place", "where is the {thing}?|where do I keep the {thing}"),
    ("{event} is {when}", "when", "when is {event}?|what day or time is {event}"),
    ("The {thing} is {done} {month}", "month", "when is the {thing} {done}?|{thing} {done} when"),
    ("{name} lives in {town}", "town", "where does {name} live?|which town is {name} in"),
    ("{name} runs {event}", "name", "who runs {event}?|who is in charge of {event}"),
    ("{event} costs {sum}", "sum", "how much is {event}?|what does {event} cost"),
    ("{event} happens {when}", "when", "which day does {event} happen?|when does {event} happen"),
)
_CHANGES = ("{}", "{} now", "{} from now on", "{} these days")


class Family(NamedTuple):
    question: str
    note: str
    value: str
    update: str
    new_value: str
    sibling: str
    """The same sentence about something else."""
    sibling_question: str


def families(count: int, chance: random.Random) -> Iterator[Family]:
    for _ in range(count):
        pattern, slot, questions = chance.choice(_PATTERNS)
        drawn = {name: chance.sample(words.split("|"), 3) for name, words in _WORDS.items()}
        own = {name: words[0] for name, words in drawn.items()}
        changed = own | {slot: drawn[slot][1]}
        asked_about = (name for name in own if f"{{{name}}}" in questions and name != slot)
        other = chance.choice(list(asked_about))
        sibling = own | {other: drawn[other][1], slot: drawn[slot][2]}
        question = chance.choice(questions.split("|"))
        update = chance.choice(_CHANGES).format(pattern.format(**changed))
        if chance.random() < 0.3:
            update = pattern.replace(" is ", " is now ").format(**changed)
        yield Family(
            question.format(**own), pattern.format(**own), own[slot], update, changed[slot],
            pattern.format(**sibling), question.format(**sibling),
        )  # fmt: skip


def beginners(count: int) -> Iterator[Person]:
    """Stores of a few notes, as on someone's first day."""
    chance = random.Random("beginners")
    for number in range(count):
        notes: dict[str, Row] = {}
        labels: list[Row] = []
        for family in families(chance.randint(1, 4), chance):
            if any(family.question in label["questions"] for label in labels):
                continue
            label = {"group": "direct", "questions": [family.question] * 2}
            answer = [[_note(notes, family.note), family.value]]
            if chance.random() < 0.3:
                later = [[_note(notes, family.update), family.new_value]]
                labels.append(label | {"group": "updated", "answers": later, "earlier": answer})
            else:
                labels.append(label | {"answers": answer})
            if chance.random() < 0.5:
                _note(notes, family.sibling)
            else:
                asked = [family.sibling_question] * 2
                labels.append({"group": "absent", "questions": asked, "answers": []})
        yield Person(f"beginner-{number}", notes, labels)


def _note(notes: dict[str, Row], text: str) -> str:
    ref = f"n{len(notes)}"
    notes[ref] = {"ref": ref, "at": f"2026-01-{len(notes) + 1:02}T09:00:00", "text": text}
    return ref
