"""Shows the language model the notes and questions that it has not seen."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from brain_cli.core import profile
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.sleep.night import Night, Work
from brain_cli.core.understand import notes, queue
from brain_cli.errors import BadReplyError
from brain_cli.llm import tasks
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import SAID_KINDS, Episode, Filters
from brain_cli.store.filters import Reach

_SHARE_OF_BUDGET = 0.8
_FEWEST_QUESTIONS, _MOST_QUESTIONS = 3, 30


def plan(night: Night) -> Iterator[Work]:
    ctx, model = night.ctx, night.model()
    if not model:
        return
    budget = ctx.settings.sleep_calls
    waiting = ctx.store.pending.queue("understand", night.scopes, queue.MOST_ATTEMPTS)
    said = list(ctx.store.nodes.many(waiting[: budget * 2], Reach(Filters(kinds=SAID_KINDS))))

    def work_through() -> int:
        # The later phases need calls too.
        allowed = max(budget * _SHARE_OF_BUDGET, min(budget, notes.MOST_CALLS))
        return queue.work_through(
            ctx, model, said, lambda m: notes.understand(ctx, model, m, night.operation), allowed
        )

    yield Work(min(len(said), budget // 2), work_through)
    for scope in night.scopes or ctx.store.nodes.scopes():
        seen = ctx.store.state(_state_key(scope)) or 0
        recent = ctx.store.episodes.newest(_MOST_QUESTIONS, [scope])
        asked = [e for e in recent if e.at > seen and e.caller.channel == "user"]
        if len(asked) >= _FEWEST_QUESTIONS and night.model():
            yield Work(1, partial(_read_questions, night, model, asked))


def _state_key(scope: str) -> str:
    return f"questions read in {scope}"


def _read_questions(night: Night, model: LanguageModel, asked: list[Episode]) -> int:
    ctx = night.ctx
    try:
        traits = tasks.infer_traits(model, [episode.question for episode in asked])
    except BadReplyError:
        traits = []
    with ctx.store.write(night.operation):
        evidence = list(ctx.store.nodes.many(episode.id for episode in asked).values())
        kept = [memory for trait in traits if (memory := profile.infer(ctx, trait, evidence))]
        ctx.store.set_state(_state_key(asked[0].scope), asked[0].at)
    index_or_warn(ctx, [memory.id for memory in kept])
    return len(kept)
