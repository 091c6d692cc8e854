"""Times search, add and sleep at several sizes, and measures what the vector index costs in recall.

It starts from the store that `speed` made. Notes past its size are copies with a new title and
closing word, and each gets its original's real vector plus noise. They span twenty years.
"""

import argparse
import itertools
import shutil
import tempfile
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from statistics import mean

import numpy as np

from brain_cli.core.ingest import embedding
from brain_cli.geometry import unit
from brain_cli.language import terms
from brain_cli.model import Filters, batches
from brain_cli.store import vectors
from brain_cli.store.filters import Reach
from tests.benchmarks import speed, support
from tests.benchmarks.support import BRAIN, environment, report, timed, warm_process

_NOISE = 0.012
_DAYS = 7_300
_MOST_LINKED = 100_000


def originals(brain):
    """Each note, and the real vector of each note's first passage."""
    notes = list(brain._store.nodes.stream(Filters(kinds=("note",))))
    first = [ids[0] for ids in (brain._store.keywords.passage_ids([n.id])[n.id] for n in notes)]
    found = brain._store.vectors.get(support.vectors_of(brain).space.id, first)
    return notes, np.array([found[id_] for id_ in first])


def build(db, size, notes, real):
    order = np.random.default_rng(0).permutation(len(notes))
    chosen = [int(index) for index in itertools.islice(itertools.cycle(order), size)]
    today = date.today()
    records = (
        {"ref": str(number), "at": str(today - timedelta(number * _DAYS // size + 1)),
         "title": f"{notes[index].title}{number // len(notes) or ''}",
         "text": f"{notes[index].text} copy{number // len(notes)}"}
        for number, index in enumerate(chosen)
    )  # fmt: skip
    brain, noise = support.open_store(db), np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        path = support.write_rows(Path(folder, "notes.jsonl"), records)
        seconds, megabytes = timed([BRAIN, "add", "--defer", path], environment(db))
    report(size=size, work="add --defer", seconds=seconds, megabytes=megabytes)
    space = embedding.open_space(brain._store, support.vectors_of(brain))
    passages = brain._store.db.rows("SELECT p.id, ref FROM passages p JOIN nodes n ON n.id = node")
    for batch in batches(passages, 2_000):
        rows = noisy(real[[chosen[int(ref)] for _, ref in batch]], noise)
        with brain._store.write():
            brain._store.vectors.put(space.id, {id_: rows[n] for n, (id_, _) in enumerate(batch)})
    brain.close()
    seconds, megabytes = timed([BRAIN, "sleep", "--only", "pending"], environment(db))
    report(size=size, work="linking", seconds=seconds, megabytes=megabytes)


def multiply(db, times):
    """Copies every note with its edges, in SQL, since linking a million would take hours."""
    with support.open_store(db) as brain, brain._store.write():
        store, noise = brain._store, np.random.default_rng(2)
        sql, space = store.db, store.vectors.spaces()[0]
        last, notes = (sql.value(f"SELECT max(rowid) FROM {t}") for t in ("passages", "nodes"))
        sql.execute("PRAGMA cache_size = -2000000")
        sql.execute("DELETE FROM pending")
        for table in ("edges", "names"):
            sql.execute(f"CREATE TEMP TABLE first_{table} AS SELECT * FROM {table}")
        texts = [
            (id_, *(" ".join(terms.index_terms(text)) for text in texts))
            for id_, *texts in sql.rows("SELECT id, heading, text FROM passages")
        ]
        real = store.vectors.get(space.id, (id_ for id_, *_ in texts))
        columns = sql.column("SELECT name FROM pragma_table_info('nodes')")
        for copy in range(1, times):
            new = {name: f"{name} || 'x{copy}'" for name in ("id", "ref", "digest")}
            for statement in (
                f"nodes SELECT {', '.join(new.get(c, c) for c in columns)} FROM nodes "
                f"WHERE rowid <= {notes}",
                f"passages SELECT id + {last * copy}, node || 'x{copy}', owner || 'x{copy}', "
                f"heading, text FROM passages WHERE id <= {last}",
                f"edges SELECT src || 'x{copy}', type, dst || 'x{copy}', weight, reason, 0, NULL "
                "FROM first_edges",
                f"names SELECT name, scope, role, node || 'x{copy}' FROM first_names",
            ):
                sql.execute(f"INSERT INTO {statement}")
            sql.execute_many(
                "INSERT INTO keywords (rowid, labels, body) VALUES (?, ?, ?)",
                ((id_ + last * copy, *rest) for id_, *rest in texts),
            )
            moved = noisy(np.array(list(real.values())), noise)
            store.vectors.put(
                space.id, dict(zip((i + last * copy for i in real), moved, strict=True))
            )


def noisy(rows, noise):
    return unit(rows + noise.normal(0, _NOISE, rows.shape))


def stored(beside, size, notes, real):
    if not (db := beside.with_name(f"scale-{size}.db")).exists():
        if size <= _MOST_LINKED:
            build(db, size, notes, real)
        else:
            shutil.copy(stored(beside, _MOST_LINKED, notes, real), db)
            multiply(db, size // _MOST_LINKED)
    return db


def sleeps(size, env, folder):
    """With the import's own reading done, which would otherwise fill each night's budget."""
    with support.open_store(env["BRAIN_DB"]) as brain, brain._store.write():
        brain._store.db.execute("DELETE FROM pending WHERE task = 'read'")
    seconds, megabytes = timed([BRAIN, "sleep"], env)
    report(size=size, work="first sleep", seconds=seconds, megabytes=megabytes)
    questions = itertools.islice(itertools.cycle(speed.QUESTIONS), 20)
    new = ({"text": f"Note {n} on {question}"} for n, question in enumerate(questions))
    timed([BRAIN, "add", support.write_rows(folder / "new.jsonl", new)], env)
    report(size=size, work="sleep after 20 notes", seconds=timed([BRAIN, "sleep"], env)[0])


def questions(brain, notes):
    """As vectors: the timed questions, and the words after the titles of a hundred notes."""
    summaries = (" ".join(note.text.split()[3:12]) for note in notes[:: len(notes) // 100])
    return list(map(support.vectors_of(brain).embedder.embed_query, [*speed.QUESTIONS, *summaries]))


def top_ten_kept(db, queries):
    """The share of an exact scan's ten nearest passages that the index finds."""
    with support.open_store(db) as brain:
        stored, space = brain._store.vectors, support.vectors_of(brain).space
        ids, matrix = stored.matrix(space.id)
        packed = vectors.unpack([vectors.pack(query) for query in queries])
        cosines = np.hstack(
            [packed @ vectors.unpack(list(part)).T for part in batches(map(bytes, matrix), 50_000)]
        )
        return mean(
            len({ids[i] for i in np.argpartition(exact, -10)[-10:]} & set(list(found)[:10])) / 10
            for query, exact in zip(queries, cosines, strict=True)
            for found in [stored.nearest(space, query, Reach(Filters()), 60)]
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, default=Path(".cache/stores/speed.db"))
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    args = parser.parse_args()
    notes, real = originals(brain := support.open_store(args.store))
    queries = questions(brain, notes)
    report(work="real vectors", top_ten_kept=top_ten_kept(args.store, queries))
    with ExitStack() as stack:
        folder, commands = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        for size in args.sizes:
            kept = stored(args.store, size, notes, real)
            report(size=size, top_ten_kept=top_ten_kept(kept, queries))
            env = environment(shutil.copy(kept, folder), daemon=0)
            if size <= _MOST_LINKED:
                sleeps(size, env, folder)
            warm = stack.enter_context(warm_process(env | {"BRAIN_DAEMON": "1"}))
            runs = speed.warm_commands(warm) | {
                "cold search": ([BRAIN, "search", "{}"], env),
                "warm search --exact": ([BRAIN, "search", "--exact", "{}"], warm),
                "warm show journal": ([BRAIN, "show", "journal"], warm),
                "warm show today": ([BRAIN, "show", "today"], warm),
            }
            commands |= {(size, name): run for name, run in runs.items()}
        for (size, name), (seconds, megabytes) in speed.side_by_side(commands).items():
            report(size=size, work=name, seconds=seconds, megabytes=megabytes)


if __name__ == "__main__":
    main()
