"""Shows the language model the notes and questions that it has not seen."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from brain_cli.core.ingest import queue
from brain_cli.core.ingest.understand import MOST_CALLS
from brain_cli.core.learning import profile
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.errors import BadReplyError
from brain_cli.llm import tasks
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import SAID_KINDS, Episode, Filters
from brain_cli.store.filters import Reach

_SHARE_OF_BUDGET = 0.8
_FEWEST_QUESTIONS, _MOST_QUESTIONS = 3, 30


def plan(run: SleepRun) -> Iterator[Work]:
    model = run.model()
    if not model:
        return
    budget = run.settings.sleep_calls
    waiting = run.store.pending.queue("understand", run.scopes, queue.MOST_ATTEMPTS)
    said = list(run.store.nodes.many(waiting[: budget * 2], Reach(Filters(kinds=SAID_KINDS))))

    def work_through() -> int:
        # The later phases need calls too.
        allowed = max(budget * _SHARE_OF_BUDGET, min(budget, MOST_CALLS))
        asking = run.queue(model)
        return asking.work_through(
            said, lambda note: asking.understand(note, run.operation), allowed
        )

    yield Work(min(len(said), budget // 2), work_through)
    for scope in run.scopes or run.store.nodes.scopes():
        seen = run.store.state(_state_key(scope)) or 0
        recent = run.store.episodes.newest(_MOST_QUESTIONS, [scope])
        asked = [e for e in recent if e.at > seen and e.caller.channel == "user"]
        if len(asked) >= _FEWEST_QUESTIONS and run.model():
            yield Work(1, partial(_read_questions, run, model, asked))


def _state_key(scope: str) -> str:
    return f"questions read in {scope}"


def _read_questions(run: SleepRun, model: LanguageModel, asked: list[Episode]) -> int:
    try:
        traits = tasks.infer_traits(model, [episode.question for episode in asked])
    except BadReplyError:
        traits = []
    with run.store.write(run.operation):
        evidence = list(run.store.nodes.many(episode.id for episode in asked).values())
        kept = [
            memory
            for trait in traits
            if (memory := profile.infer(run.store, trait, evidence, run.now))
        ]
        run.store.set_state(_state_key(asked[0].scope), asked[0].at)
    run.indexer.index_or_warn([memory.id for memory in kept])
    return len(kept)
