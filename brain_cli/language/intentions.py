"""Finds a note's to-dos by their form: a box, a label, or an opening such as "need to"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from brain_cli.language import pieces, statements, terms
from brain_cli.model import Range

_LEAD_CHARS = 60
_MOST_CHARS = 240
_MOST_ITEM_WORDS = 8
_BOX = re.compile(
    r"^[ \t>]*(?:(?:[-*+•]|\d+[.)])[ \t]+)?"
    r"(?:(?P<open>\[ ?\]|☐|TODO(?= +[^-: ]))|\[[xX]\]|[☑☒✓✔]|DONE(?= ))"
    r"[ \t]*(?![(\[:])(?P<task>\S.*?)[ \t\r]*$",
    re.MULTILINE,
)
_LABEL = r"(?:to[- ]?dos?(?: list)?|action items? \(me\)|reminder)"
_LABELLED = re.compile(
    rf"(?:(?:^|(?<=[,;.!(] )|(?<=\())\**{_LABEL}\** ?(?::| -)\**|^#?todo)[ \t]+(?=[^\s-])",
    re.IGNORECASE,
)
_ITEM = re.compile(r"(?:and )?([^,\s](?:[^,]|,(?=\d))*)")
_LIST_OF_TODOS = re.compile(rf"[#* ]*(?:my )?{_LABEL}\b.{{0,30}}", re.IGNORECASE)
_ANNOUNCED = re.compile(
    r"(?:^|(?<=[,;:.(] )|(?<=and )|(?<=but )|(?<=so ))(?:(?:i|we)(?: have|['’]ve)?\s+)?"
    r"(?:(?:really|still|also|urgently)\s+)?"
    r"(?:need to|have to|got to|gotta|must(?! (?:be|have|not)\b)|remember to"
    r"|don['’]?t forget to)\s+\w",
    re.IGNORECASE,
)
_AHEAD = re.compile(
    r"\b(?:should|shall|will|i['’]ll|going to|gonna|ought to|needs? to|ha(?:ve|s)n['’]?t|forget"
    r"|next (?:job|step)s?|tomorrow|tmrw|tonight|(?:this|next) week(?:end)?|due|asap"
    r"|(?:by|before) (?:the \d|(?:mon|tue|wed|thu|fri|sat|sun)))",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"\b(?:\w{2,}ed|done|did|sent|paid|bought|got|rang|wrote|written|spoke|told|gave|took|made"
    r"|went|came|ran|put|said|found|sold|met|saw|had|left|brought)\b",
    re.IGNORECASE,
)
# Most notes have none of these, and need not be split into sentences as they are added.
_SIGNS = (
    "[]", "[ ]", "[x]", *"☐☑☒✓✔", "done ", "todo", "to-do", "to do", "remind", "action item",
    "need to", "have to", "got to", "gotta", "must", "remember to", "forget to",
)  # fmt: skip


class Task(NamedTuple):
    place: Range
    form: Literal["open", "checked", "announced"]
    """Words that are only announced may be advice, or part of a story."""


class Sentence(NamedTuple):
    place: Range
    """Without its bullet or box."""
    lead: str

    def shown(self, text: str) -> str:
        """As the reader sees it."""
        return f"{self.lead}: " * bool(self.lead) + self.place.of(text)[:_MOST_CHARS]


def sentences(text: str) -> list[Sentence]:
    """Those of the prose, or of the code if there is nothing else."""
    parts = statements.split(text)
    found: dict[Range, Sentence] = {}
    for part in [part for part in parts if part.shape != "code"] or parts:
        lead = "".join(place.of(text).strip("#*: ")[:_LEAD_CHARS] for place in part.lead[-1:])
        found.setdefault(part.sentence, Sentence(Range(part.place.start, part.sentence.stop), lead))
    return list(found.values())


def is_announced(sentence: str) -> bool:
    return bool(_ANNOUNCED.search(sentence))


def looks_ahead(sentence: str) -> bool:
    return bool(_AHEAD.search(sentence))


def looks_back(sentence: str) -> bool:
    return bool(_PAST.search(sentence))


def _items(text: str, place: Range) -> list[Range]:
    """Three or more short phrases between commas are each a task. Names and asides are not."""
    items = [Range(*match.span(1)) for match in _ITEM.finditer(text, *place)]
    phrases = [item.of(text).split() for item in items]
    are_tasks = all(1 < len(words) <= _MOST_ITEM_WORDS for words in phrases) and all(
        first.isalpha() and first.islower() and first not in terms.STOP_WORDS
        for first, *_ in phrases[1:]
    )
    return items if len(items) > 2 and are_tasks else [place]


def tasks(text: str) -> Iterator[Task]:
    lower_case = text.lower()
    if not any(sign in lower_case for sign in _SIGNS):
        return
    prose = [block.place for block in pieces.blocks(text) if block.shape != "code"]
    boxes = [box for block in prose for box in _BOX.finditer(text, *block)]
    yield from (
        Task(Range(*box.span("task")), "open" if box["open"] else "checked") for box in boxes
    )
    boxed = {box.start() for box in boxes}
    for place, lead in sentences(text) if prose else ():
        words, line = place.of(text), text.rfind("\n", 0, place.start) + 1
        if line in boxed:
            continue
        if label := _LABELLED.search(words):
            listed = Range(place.start + label.end(), place.stop)
            yield from (Task(item, "open") for item in _items(text, listed))
        elif _LIST_OF_TODOS.fullmatch(lead) and not words.startswith("~~"):
            if not text[line : place.start].strip("-*+•0123456789.) \t"):
                yield Task(place, "open")
        elif opening := _ANNOUNCED.search(words):
            yield Task(Range(place.start + opening.start(), place.stop), "announced")
