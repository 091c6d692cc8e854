"""The public Python API. The command line and the MCP server go through it too."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from brain_cli import config, wiring
from brain_cli.core import answer, feedback, profile, search
from brain_cli.core.capture import add
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.capture.intake import AddOptions
from brain_cli.core.context import Context
from brain_cli.core.correcting import correct
from brain_cli.core.recall.pipeline import Request
from brain_cli.core.recall.query import checked_question
from brain_cli.core.results import Answer, Hit
from brain_cli.errors import BrainError, UsageError
from brain_cli.model import (
    ADDABLE_KINDS,
    Caller,
    EpisodeRecord,
    Filters,
    Memory,
    Origin,
    Record,
    Verdict,
)

__all__ = ["Answer", "Brain", "BrainError", "Filters", "Hit", "Memory"]
MOST_HITS = 1_000


class Brain:
    """An open store, with the same settings as the command line. Use it from one thread at a time.

    Every failure is a BrainError, and warnings go to the `brain_cli` logger.
    """

    def __init__(
        self, db: str | os.PathLike[str] | None = None, *, scope: str | None = None
    ) -> None:
        import logging

        settings = config.load(os.environ, Path.cwd(), db=db, scope=scope).settings
        around = wiring.Surroundings(
            os.environ, Caller("batch"), warn=logging.getLogger("brain_cli").warning
        )
        self._ctx = wiring.open_context(settings, around)

    @classmethod
    def _over(cls, ctx: Context) -> Self:
        brain = cls.__new__(cls)
        brain._ctx = ctx
        return brain

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._ctx.store.close()

    def add(
        self,
        text: str,
        *,
        title: str | None = None,
        tags: Sequence[str] = (),
        kind: Literal["note", "preference", "profile"] = "note",
        at: datetime | None = None,
    ) -> Memory:
        """Remember some text. A repeat returns the note that is already there."""
        if kind not in ADDABLE_KINDS:
            raise UsageError(f"The kind must be one of {', '.join(ADDABLE_KINDS)}.")
        origin: Origin = "agent" if self._ctx.caller.channel == "agent" else "user"
        at = at and at.astimezone()
        return self._add(Record(text, title, _listed(tags), kind, at=at, origin=origin))

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        filters: Filters | None = None,
        as_of: datetime | None = None,
        history: bool = False,
    ) -> list[Hit]:
        """The best memories first. Calls no language model, and records nothing."""
        if not 1 <= limit <= MOST_HITS:
            raise UsageError(f"The number of hits must be from 1 to {MOST_HITS:,}.")
        request = replace(self._request(query, filters, as_of), limit=limit, history=history)
        return search.search(self._ctx, request)

    def ask(
        self,
        question: str,
        *,
        filters: Filters | None = None,
        as_of: datetime | None = None,
        use_model: bool = True,
        open_book: bool = False,
        follow_up: bool = False,
        on_text: Callable[[str], None] = lambda _: None,
    ) -> Answer:
        """Answer from memory, and record an episode. `on_text` streams a model's answer."""
        manner = answer.Manner(follow_up, open_book, use_model, on_text)
        return answer.ask(self._ctx, self._request(question, filters, as_of), manner)

    def record(
        self,
        question: str,
        answer: str,
        *,
        sources: Sequence[str] = (),
        tools: Sequence[str] = (),
        confidence: float | None = None,
    ) -> str:
        """Record your own agent's answer, with the ids that it used. Returns the episode's id."""
        if confidence is not None and not 0 <= confidence <= 1:
            raise UsageError("The confidence must be from 0 to 1.")
        used = tuple(self._ctx.find(id_).id for id_ in _listed(sources))
        asked, said = checked_question(question), add.checked_text(answer, "answer")
        return self._add(EpisodeRecord(asked, said, _listed(tools), confidence, sources=used)).id

    def feedback(
        self,
        episode: str,
        verdict: Verdict,
        *,
        useful: Sequence[str] = (),
        misleading: Sequence[str] = (),
    ) -> None:
        """Judge an answer `good` or `bad`, and name memories that helped or misled."""
        feedback.give(self._ctx, verdict, self._ctx.find(episode).id, useful, misleading)

    def correct(
        self, text: str, *, episode: str | None = None, memory: str | None = None
    ) -> Memory:
        """Correct an answer or a memory. Returns the correction."""
        if not episode and not memory:
            raise UsageError("Give the episode or the memory to correct.")
        return correct.correct(self._ctx, text, episode, memory).correction

    def profile(self) -> list[Memory]:
        """The user's preferences and facts about them; the inferred have origin `derived`."""
        return profile.traits(self._ctx, self._ctx.confined_to or [self._ctx.settings.scope])

    def _request(self, text: str, filters: Filters | None, as_of: datetime | None) -> Request:
        filters = filters or Filters()
        filters = replace(
            filters,
            scopes=filters.scopes or (self._ctx.settings.scope,),
            since=filters.since and filters.since.astimezone(),
            until=filters.until and filters.until.astimezone(),
        )
        return Request(checked_question(text), filters, as_of=as_of and as_of.astimezone())

    def _add(self, record: Record | EpisodeRecord) -> Memory:
        report = add.add_record(self._ctx, record, AddOptions())
        index_or_warn(self._ctx, report.changed_ids())
        return self._ctx.find([*report.added, *report.unchanged][0].id)


def _listed(values: Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
