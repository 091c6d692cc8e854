"""Works through the notes that wait for the language model, within a budget of calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from brain_cli.core.context import Context
from brain_cli.core.understand import notes
from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import SAID_KINDS, Edge, Filters, Memory, Operation
from brain_cli.store.locks import beside

MOST_ATTEMPTS = 3
_MOST_IN_BACKGROUND = 10
_SECONDS_RECENT = 60


def work_through(
    ctx: Context,
    model: LanguageModel,
    ids: Sequence[str],
    work: Callable[[Memory], object],
    most_calls: float,
) -> int:
    """One bad reply holds up only its own memory. A model that is down stops the queue."""
    done = 0
    for number, id_ in enumerate(ids):
        if model.usage.calls + notes.MOST_CALLS > most_calls:
            break
        memory = ctx.store.nodes.get(id_)
        if not memory or not ctx.store.pending.has("understand", id_):
            continue
        ctx.progress(f"Asking {model.name}", number, len(ids))
        try:
            work(memory)
            done += 1
        except LanguageModelError as error:
            own_fault = isinstance(error, BadReplyError)
            with ctx.store.write():
                ctx.store.pending.put_off("understand", [id_], str(error), blame=own_fault)
            if not own_fault:
                raise
            ctx.warn(f"{ctx.store.nodes.short_id(id_)} stays pending: {error}.")
    return done


def understand_now(ctx: Context, ids: Sequence[str], operation: Operation) -> list[Edge]:
    """For `add --wait` and the warm process, where a model that is down is only a warning."""
    links: list[Edge] = []
    if model := ctx.llm:
        try:
            work_through(
                ctx,
                model,
                ids,
                lambda note: links.extend(notes.understand(ctx, model, note, operation)),
                float("inf"),
            )
        except LanguageModelError as error:
            ctx.warn(f"{error}. Your words are saved, and `brain sleep` links them later.")
    return links


def understand_in_background(ctx: Context, id_: str) -> None:
    """One worker at a time links the latest few notes, so a loop of adds starts no crowd."""
    from filelock import FileLock, Timeout

    tried: set[str] = set()
    note = ctx.store.nodes.get(id_)
    latest = Filters(kinds=SAID_KINDS, scopes=(note.scope,) if note else ())
    since = ctx.clock() - _SECONDS_RECENT
    with suppress(Timeout), FileLock(beside(ctx.store.path, "linking"), timeout=0, mode=0o600):
        while note and len(tried) < _MOST_IN_BACKGROUND:
            tried.add(note.id)
            understand_now(ctx, [note.id], ctx.operation("link"))
            if ctx.store.pending.has("understand", note.id):
                break
            others = reversed(ctx.store.nodes.newest(latest, _MOST_IN_BACKGROUND))
            waiting = (m for m in others if ctx.store.pending.has("understand", m.id))
            note = next(
                (m for m in waiting if m.at.timestamp() > since and m.id not in tried), None
            )
