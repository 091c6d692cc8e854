"""Finishes embedding and linking, catches up with a new model, and refreshes `similar` edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from brain_cli.core.ingest import embedding, similar
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.errors import EncoderError
from brain_cli.model import batches
from brain_cli.store.vectors import Space


def plan(run: SleepRun) -> Iterator[Work]:
    store = run.store
    waiting = store.pending.queue("index", run.scopes)

    def finish() -> int:
        run.indexer.index(waiting)
        return len(waiting)

    yield Work(len(waiting), finish)
    spaces = store.vectors.spaces()
    if len(spaces) > 1 or (spaces and _is_outdated(run, spaces[0])):
        yield Work(max(spaces[0].size, 1), lambda: _change_model(run))
    elif spaces:
        lacking = store.episodes.lacking_vectors(spaces[0].id)
        yield Work(
            len(lacking),
            lambda: embedding.embed_questions(store, embedding.current(run.store, run.models)),
        )
    changed = store.pending.queue("cluster", run.scopes) if spaces else []
    neighbours = {edge.dst for edge in store.edges.leaving(changed, ["similar"])} - set(changed)
    yield Work(len(neighbours), lambda: _refresh(run, sorted(neighbours)))


def _is_outdated(run: SleepRun, space: Space) -> bool:
    """A model's weights or prefixes can change under one name, which only loading it shows."""
    if space.model != run.settings.embedding_model or run.is_dry:
        return space.model != run.settings.embedding_model
    try:
        return run.models.embedder().fingerprint != space.fingerprint
    except EncoderError:
        return False


def _change_model(run: SleepRun) -> int:
    """The old vectors serve every search until the new ones are complete."""
    store, embedded = run.store, 0
    new = embedding.configured(store, run.models)
    new = new._replace(space=(space := embedding.open_space(store, new)))
    while True:
        embedded += embedding.embed_missing(store, new, None, run.reporter.progress)
        embedding.embed_questions(store, new)
        with store.write():
            if not store.vectors.lacking(space.id):
                store.vectors.keep_only(space.id, new.embedder.name)
                break
    if not space.active:
        _refresh(run, store.nodes.ids(similar.LINKED))
    return embedded


def _refresh(run: SleepRun, ids: Sequence[str]) -> int:
    """A new note may be nearer to these than the neighbours they had."""
    near, changed = (
        similar.Neighbours(run.store, embedding.current(run.store, run.models), len(ids)),
        0,
    )
    for number, batch in enumerate(batches(ids, 64)):
        run.reporter.progress("Linking", number * 64, len(ids))
        found = {m.id: near.of(m) for m in run.store.nodes.many(batch).values()}
        with run.store.write():
            changed += sum(similar.replace(run.store, id_, edges) for id_, edges in found.items())
    return changed
