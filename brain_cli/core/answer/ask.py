"""Answers a question from memory, or says that it cannot, and records the episode."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from brain_cli.core.answer import follow_up, local
from brain_cli.core.answer.draft import Draft, distinct
from brain_cli.core.ingest import embedding
from brain_cli.core.learning import episodes, profile
from brain_cli.core.recall import explain
from brain_cli.core.recall.candidate import Found
from brain_cli.core.recall.pipeline import Recalled, Request, recall
from brain_cli.core.recall.query import checked_question
from brain_cli.encoders.models import Models
from brain_cli.errors import LanguageModelError, UsageError
from brain_cli.language import dates
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import Episode, Operation, new_id
from brain_cli.results import Answer, Sent
from brain_cli.store.store import Store

if TYPE_CHECKING:
    from brain_cli.llm.answering import Question

_MOST_NEAREST = 3
_NEAR_IN_MEANING = 0.45


@dataclass(frozen=True, slots=True)
class AskOptions:
    follows_up: bool = False
    open_book: bool = False
    on_text: Callable[[str], None] = lambda _: None
    """Given the model's answer, a checked sentence at a time."""


class Answerer:
    def __init__(
        self, store: Store, models: Models, llm: LanguageModel | None, warn: Callable[[str], None]
    ) -> None:
        self._store = store
        self._models = models
        self._llm = llm
        self._warn = warn

    def ask(self, operation: Operation, request: Request, options: AskOptions) -> Answer:
        store, question, scopes = self._store, request.text, request.filters.scopes
        if options.open_book and not self._llm:
            raise UsageError("--open needs a language model. Name one: brain config set model NAME")
        if self._llm:
            self._llm.warm_up()
        last = store.episodes.last_by_user(operation.caller.terminal, scopes)
        previous = episodes.last(store, operation, scopes) if options.follows_up else None
        if previous:
            request = replace(request, text=follow_up.standalone(store, question, previous))
        recalled, barred, draft = local.attempt(store, self._models, request, self._warn)
        hits = [hit for hit in recalled.hits if hit.id not in barred]
        closest, sent = distinct(part.focused() for part in draft.closest), None
        is_worth_asking = draft.text or closest or any(map(_is_relevant, hits))
        if self._llm and (is_worth_asking or options.open_book):
            asked = self._question(operation, question, request, previous, options)
            used = replace(self._llm.usage)
            draft = self._by_model(self._llm, asked, request, recalled, draft, barred, options)
            if (used := self._llm.usage.since(used)).calls:
                sent = Sent(self._llm.host, self._llm.last_sent, used)
        episode = self._record(operation, request, recalled, draft)
        nudge = follow_up.nudge(
            store, operation, recalled.query, last, follows_up=options.follows_up
        )
        if last and nudge:
            with store.write():
                store.episodes.update(last.id, nudge=nudge)
        nearest = [] if draft.text else (closest or hits)[:_MOST_NEAREST]
        return Answer(
            episode, question, draft.text, draft.chance, draft.model,
            sources=[explain.as_hit(store, recalled, hit) for hit in draft.sources],
            nearest=[explain.as_hit(store, recalled, hit) for hit in nearest],
            beyond_memory=options.open_book and bool(draft.model),
            values=draft.values, earlier=draft.earlier, maybe_changed_by=draft.maybe_changed_by,
            unsure=bool(closest) and not draft.text, unsupported=draft.unsupported, sent=sent,
        )  # fmt: skip

    def _question(
        self,
        operation: Operation,
        text: str,
        request: Request,
        previous: Episode | None,
        options: AskOptions,
    ) -> Question:
        from brain_cli.llm.answering import Question

        moment = request.reach.as_of or operation.at
        traits = [t.reading for t in profile.traits(self._store, request.filters.scopes, moment)]
        last = (previous.question, previous.answer or "") if previous else None
        return Question(text, dates.in_words(request.today), traits, last, options.open_book)

    def _by_model(
        self,
        model: LanguageModel,
        question: Question,
        request: Request,
        recalled: Recalled,
        by_reader: Draft,
        barred: set[str],
        options: AskOptions,
    ) -> Draft:
        from brain_cli.core.answer.generate import generate

        def find(query: str) -> list[Found]:
            again = replace(request, text=checked_question(query[:500].strip() or request.text))
            hits = recall(self._store, self._models, again, self._warn).hits
            return [hit for hit in hits if hit.id not in barred and _is_relevant(hit)]

        try:
            draft = generate(
                self._store, model, question, request, recalled, by_reader, barred, find,
                options.on_text,
            )  # fmt: skip
        except LanguageModelError as error:
            self._warn(f"{error}. Answering without it.")
            return by_reader
        if draft.unsupported:
            self._warn(f"Not in the answer's sources: {', '.join(draft.unsupported)}.")
        return draft

    def _record(
        self,
        operation: Operation,
        request: Request,
        recalled: Recalled,
        draft: Draft,
    ) -> str:
        store, query = self._store, recalled.query
        episode = Episode(
            new_id(),
            request.text,
            draft.text,
            operation.at,
            draft.sources[0].memory.scope if draft.sources else request.filters.scopes[0],
            operation.caller,
            confidence=draft.chance,
            model=draft.model,
            tools=("recall", "language model") if draft.model else ("recall",),
            quotes_note=not draft.model,
            quotes=tuple(draft.quotes),
            sources=tuple(dict.fromkeys([*(hit.id for hit in draft.sources), *draft.drawn_from])),
            walked=tuple(
                (step.edge.src, step.edge.type, step.edge.dst, hit.id)
                for hit in recalled.hits
                for step in hit.candidate.path
            ),
        )
        space = query.embedding and embedding.open_space(store, query.embedding)
        with store.write(operation):
            if len(store.nodes.existing(episode.sources)) < len(episode.sources):
                # A source was erased meanwhile, and its words must not outlive it.
                episode = replace(episode, answer=None, quotes=(), sources=())
            episodes.record(store, episode)
            if space and query.vector is not None:
                store.episodes.put_vector(episode.id, space.id, query.vector)
        return episode.id


def _is_relevant(hit: Found) -> bool:
    return bool(hit.candidate.matched) or (hit.candidate.relevance or 0.0) >= _NEAR_IN_MEANING
