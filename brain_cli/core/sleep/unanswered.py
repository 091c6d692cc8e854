"""Asks again the recent questions that had no answer, once new notes have been read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from brain_cli.core.admin import today
from brain_cli.core.answer import local
from brain_cli.core.recall.pipeline import Request
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.language import terms
from brain_cli.model import Episode, Filters

_QUESTIONS_READ, _MOST_ASKED = 200, 12
_SURE = 0.6


def plan(run: SleepRun) -> Iterator[Work]:
    latest: dict[tuple[str, str], Episode] = {}
    for episode in run.store.episodes.newest(_QUESTIONS_READ, run.scopes):
        latest.setdefault((episode.scope, terms.phrase(episode.question)), episode)
    told = {one.episode for one in today.found_answers(run.store)}
    # With a correction, the user has given the answer themself.
    waiting = [e for e in latest.values() if not (e.answer or e.verdict) and e.id not in told]
    yield Work(
        min(len(waiting), _MOST_ASKED) * run.has_read, lambda: _ask(run, waiting[:_MOST_ASKED])
    )


def _ask(run: SleepRun, episodes: Sequence[Episode]) -> int:
    found = []
    for number, episode in enumerate(episodes):
        run.reporter.progress("Asking again", number, len(episodes))
        request = Request(
            episode.question, run.operation.time.date(), Filters(scopes=(episode.scope,))
        )
        attempt = local.attempt(run.store, run.models, request, run.reporter.warn)
        if attempt.draft.quotes and attempt.draft.chance >= _SURE:
            quote = attempt.draft.quotes[0]
            source = attempt.recalled.resolver.get(quote.memory)
            if source and (start := source.reading.text.find(quote.statement.exact)) >= 0:
                stop = start + len(quote.statement.exact)
                found.append(today.FoundAnswer(episode.id, quote.memory, start, stop, run.now))
    with run.store.write(run.operation):
        today.keep_answers(run.store, found)
    return len(found)
