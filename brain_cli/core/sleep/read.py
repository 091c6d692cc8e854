"""Has the reader go through new notes, for their to-dos and for what they change or finish.

It needs no language model. The newest come first, and a night reads no more than its budget.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from brain_cli.core.ingest import embedding
from brain_cli.core.sleep import compare, neighbours, revise, todos
from brain_cli.core.sleep.neighbours import Pair
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.encoders.protocols import Reader
from brain_cli.model import Memory, batches

PARTS_A_NIGHT = 1_000
"""A part is a quick note, or about 50 words of a longer one."""
_PAIRS_AT_ONCE = 64


def plan(run: SleepRun) -> Iterator[Work]:
    store = run.store
    notes, room = [], PARTS_A_NIGHT
    for note in store.nodes.many(store.pending.newest("read", run.scopes, room)).values():
        notes.append(note)
        if (room := room - len(neighbours.parts(note))) <= 0:
            break
    yield Work(len(notes), lambda: _read(run, notes))


def _read(run: SleepRun, notes: Sequence[Memory]) -> int:
    store = run.store
    if not (reader := run.models.reader_or_warn(run.reporter.warn)):
        return 0
    legible = [n for n in notes if n.status != "archived" and reader.understands(n.text[:2_000])]
    todos.find(run, reader, notes, {note.id for note in legible})
    parts = [part for note in legible for part in neighbours.parts(note)]
    pairs = neighbours.all_pairs(
        store, embedding.current(store, run.models), parts, run.reporter.progress
    )
    compared = _compare(run, reader, pairs)
    finished = todos.finished(store, reader, pairs)
    with store.write(run.operation):
        # A note may have been edited or erased while it was read.
        read = {note.id: note for note in notes} | {
            p.note.id: p.note for pair in pairs for p in pair[:2]
        }
        same = {id_ for id_, now in store.nodes.many(read).items() if now.text == read[id_].text}
        unchanged = [one for one in compared if _notes_of(one.pair) <= same]
        revise.apply(store, unchanged, len(notes), run.operation.time.date())
        todos.close(store, [one for one in finished if _notes_of(one.pair) <= same])
        store.pending.finish("read", same.intersection(note.id for note in notes))
    run.has_read = True
    return len(notes)


def _notes_of(pair: Pair) -> set[str]:
    return {pair.old.note.id, pair.new.note.id}


def _compare(run: SleepRun, reader: Reader, pairs: Sequence[Pair]) -> list[compare.Comparison]:
    found = []
    for number, batch in enumerate(batches(pairs, _PAIRS_AT_ONCE)):
        run.reporter.progress("Reading", number * _PAIRS_AT_ONCE, len(pairs))
        found += compare.compare(reader, batch)
    return found
