"""Has the reader find the to-dos that have no box or label, and the notes that finish one."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from brain_cli.core.revisions import change
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.revisions.todos import still_open
from brain_cli.core.sleep.neighbours import Pair
from brain_cli.core.sleep.run import SleepRun
from brain_cli.encoders.protocols import WHAT_IS_TO_DO, Reader, is_it_done
from brain_cli.language import intentions, spans, statements, terms, windows
from brain_cli.model import Filters, Memory, Range
from brain_cli.store.store import Store

# Logits, measured by `python -m tests.benchmarks.todos`. "Need to" is evidence of its own.
_IF_ANNOUNCED, _IF_AHEAD, _OTHERWISE = -1.0, -0.5, 2.5
# By itself the reader lets nearly any news on a to-do's subject finish it.
_SHARED_TERM, _MOST_SHARED, _LOOKS_BACK, _LOOKS_AHEAD, _DONE = 2.9, 3, 4.6, -3.0, 9.2
# "Buy stamps, post the parcel" is done only when both are.
_NEXT_TASK = re.compile(
    r"(?:, (?:and |then )?| and )(?=(?!by |before |due )[a-z]+ (?:the|an?|my|some) )"
)
_SENTENCES_READ = 150
# In a longer text a bare imperative is an instruction far more often than a task.
_QUICK_NOTE_CHARS = 600
_DAYS_TO_FINISH = 120


class Finished(NamedTuple):
    pair: Pair
    task: Range
    logit: float


def find(run: SleepRun, reader: Reader, notes: Sequence[Memory], legible: Collection[str]) -> None:
    found = {}
    for number, note in enumerate(notes):
        run.reporter.progress("Looking for to-dos", number, len(notes))
        found[note.id] = (
            note.text,
            list(intended(reader, note.text)) if note.id in legible else None,
        )
    with run.store.write():
        for now in run.store.nodes.many(found).values():
            text, places = found[now.id]
            if now.text == text:
                run.store.agenda.index(now, places)


def intended(reader: Reader, text: str) -> Iterator[Range]:
    sentences = [
        (sentence, is_announced)
        for sentence in intentions.sentences(text[: _SENTENCES_READ * 200])[:_SENTENCES_READ]
        for is_announced in [intentions.is_announced(sentence.place.of(text))]
        if is_announced or len(text) <= _QUICK_NOTE_CHARS
    ]
    marks = reader.read([(WHAT_IS_TO_DO, sentence.shown(text)) for sentence, _ in sentences])
    for (sentence, is_announced), mark in zip(sentences, marks, strict=True):
        least = _IF_AHEAD if intentions.looks_ahead(sentence.shown(text)) else _OTHERWISE
        if mark.answers > (_IF_ANNOUNCED if is_announced else least):
            task = windows.marked(text, sentence.place, sentence.shown(text), mark.value)
            start = statements.around(text, task).start if task.of(text) else sentence.place.start
            yield Range(max(start, sentence.place.start), sentence.place.stop)


def finished(store: Store, reader: Reader, pairs: Sequence[Pair]) -> list[Finished]:
    """For each to-do, the later note that most surely says it is done."""
    tasks = defaultdict(list)
    stored = store.agenda.tasks(Filters(), of={pair.old.note.id for pair in pairs})
    waiting = {todo.key for todo in still_open(store, Resolver(store), stored)}
    for task in (task for task in stored if task.key in waiting):
        tasks[task.note].append(task.place)
    asked = [
        (pair, task)
        for pair in pairs
        for task in tasks[pair.old.note.id]
        if task.overlaps(pair.old.place) and not _repeats(pair, task)
        if (pair.new.note.at - pair.old.note.at).days <= _DAYS_TO_FINISH
    ]
    marks = reader.read([(is_it_done(t.of(p.old.note.text)[:240]), p.new.shown) for p, t in asked])
    found = (
        Finished(*one, mark.answers + _evidence_of_words(*one))
        for one, mark in zip(asked, marks, strict=True)
    )
    best = {(one.pair.old.note.id, one.task): one for one in sorted(found, key=lambda f: f.logit)}
    return [one for one in best.values() if one.logit > _DONE]


def _evidence_of_words(pair: Pair, task: Range) -> float:
    later, words = pair.new.shown, task.of(pair.old.note.text)
    shared = set(terms.key_terms(words)) & set(terms.index_terms(later))
    parts = (set(terms.key_terms(part)) for part in _NEXT_TASK.split(words))
    if not all(part & shared for part in parts) and _NEXT_TASK.search(words):
        return -math.inf
    return (
        _SHARED_TERM * min(len(shared), _MOST_SHARED)
        + _LOOKS_BACK * intentions.looks_back(later)
        + _LOOKS_AHEAD * (intentions.is_announced(later) or intentions.looks_ahead(later))
    )


def _repeats(pair: Pair, task: Range) -> bool:
    """A list that carries a to-do over does not finish it."""
    return task.of(pair.old.note.text).casefold() in pair.new.shown.casefold() and any(
        one.place.overlaps(pair.new.place) for one in intentions.tasks(pair.new.note.text)
    )


def close(store: Store, done: Sequence[Finished]) -> None:
    """Called inside a write."""
    for (old, new, _), task, _ in done:
        change.revise(
            store, old.note.id, new.note.id, new.note.at.timestamp(),
            spans.select(old.note.text, task), effect="closes", decided_by="local model",
        )  # fmt: skip
