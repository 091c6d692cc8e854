"""Works through the notes that wait for the language model, within a budget of calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from brain_cli.core.context import Context
from brain_cli.core.understand import notes
from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import Edge, Memory, Operation

MOST_ATTEMPTS = 3


def work_through(
    ctx: Context,
    model: LanguageModel,
    ids: Sequence[str],
    work: Callable[[Memory], None],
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
