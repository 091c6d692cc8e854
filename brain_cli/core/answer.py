"""Answers a question from memory, or says that it cannot, and records the episode."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from brain_cli.core import embedding, episodes, follow_up
from brain_cli.core.context import Context
from brain_cli.core.recall import explain
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.confidence import ENOUGH, confidence
from brain_cli.core.recall.excerpt import excerpt
from brain_cli.core.recall.pipeline import Recalled, Request, recall
from brain_cli.core.results import Answer
from brain_cli.errors import LanguageModelError, UsageError
from brain_cli.language import terms
from brain_cli.model import Episode, new_id

_REJECTED = -0.7
_MOST_SOURCES = 5
_MOST_NEAREST = 3
_SOURCE_GAP = 2.5
_LEAST_GROUNDED = 0.6


@dataclass(frozen=True, slots=True)
class Manner:
    follows_up: bool = False
    open_book: bool = False
    use_model: bool = True
    on_text: Callable[[str], None] = lambda _: None
    """Given the model's answer as it arrives."""


class Draft(NamedTuple):
    text: str | None
    sources: list[Candidate]
    excerpt: str | None = None
    model: str | None = None


def ask(ctx: Context, request: Request, manner: Manner) -> Answer:
    model = ctx.llm if manner.use_model else None
    if manner.open_book and not model:
        raise UsageError("--open needs a language model. Name one: brain config set model NAME")
    if model:
        model.warm_up()
    question = request.text
    last = ctx.store.episodes.last_by_user(ctx.caller.terminal, request.filters.scopes)
    if manner.follows_up:
        last = episodes.recent_enough(ctx, last)
        request = replace(request, text=follow_up.standalone(ctx, question, last))
    recalled = recall(ctx, request)
    hits = [hit for hit in recalled.hits if hit.signals.get("lesson", 0.0) > _REJECTED]
    chance = confidence(recalled.query, hits[0]) if hits else 0.0
    answering = hits if chance >= ENOUGH else []
    draft = Draft(None, [])
    if model and (answering or manner.open_book):
        previous = last if manner.follows_up else None
        try:
            draft = _generate(ctx, request, question, answering, previous, manner)
        except LanguageModelError as error:
            ctx.warn(f"{error}. Answering without it.")
    if draft.sources:
        # What a correction would overrule. Picking it waits until the model has been asked.
        draft = draft._replace(excerpt=excerpt(recalled.query, hits[0], recalled.reranker))
    elif answering and not draft.model:
        draft = _extract(ctx, recalled, hits)
    episode = _record(ctx, request, recalled, draft, chance)
    if nudge := follow_up.nudge(ctx, recalled.query, last, follows_up=manner.follows_up):
        with ctx.store.write():
            ctx.store.episodes.update(last.id if last else "", nudge=nudge)
    nearest = [] if draft.text else hits[:_MOST_NEAREST]
    return Answer(
        episode, question, draft.text, chance, draft.model,
        sources=[explain.as_hit(ctx, recalled, hit) for hit in draft.sources],
        nearest=[explain.as_hit(ctx, recalled, hit) for hit in nearest],
        beyond_memory=manner.open_book and bool(draft.model),
    )  # fmt: skip


def _extract(ctx: Context, recalled: Recalled, hits: Sequence[Candidate]) -> Draft:
    """The best memory's own words, with whatever corrections have added to them."""
    query, best = recalled.query, hits[0]
    if query.broad and not query.rarity and best.memory.kind == "insight":
        return _topics(hits)
    if not (words := excerpt(query, best, recalled.reranker)):
        return Draft(None, [])
    joined = (e.src for e in best.additions if not e.span or e.span in words or words in e.span)
    additions = {m.id: m for m in map(ctx.latest, ctx.store.nodes.many(joined).values())}
    sources = [best]
    for addition in additions.values():
        sources += (
            Candidate(addition, p) for p in ctx.store.keywords.passages_of([addition.id])[:1]
        )
    for hit in hits[1:]:
        close = hit.score >= best.score - _SOURCE_GAP and hit.logit is not None
        answers_too = hit.outdated_by == best.id or (close and confidence(query, hit) >= ENOUGH)
        if answers_too and hit.id not in additions and len(sources) < _MOST_SOURCES:
            sources.append(hit)
    text = "\n".join([best.standing(words), *(addition.text for addition in additions.values())])
    return Draft(text, sources, words)


def _topics(hits: Sequence[Candidate]) -> Draft:
    """For "what are my notes about?", which no one insight answers."""
    insights = [hit for hit in hits if hit.memory.kind == "insight"]
    insights = sorted(insights, key=lambda hit: -hit.memory.strength)[:_MOST_SOURCES]
    return Draft("\n".join(hit.memory.text.partition("\n")[0] for hit in insights), insights)


def _generate(
    ctx: Context,
    request: Request,
    question: str,
    hits: Sequence[Candidate],
    previous: Episode | None,
    manner: Manner,
) -> Draft:
    from brain_cli.core import briefing, profile
    from brain_cli.llm import answering

    assert ctx.llm
    near = [h for h in hits[:_MOST_SOURCES] if h.score >= hits[0].score - 2 * _SOURCE_GAP]
    shown = briefing.with_context(ctx, request, near)
    notes = answering.Briefing(
        question,
        briefing.day(request.as_of or ctx.now()),
        briefing.describe(shown),
        [trait.text for trait in profile.traits(ctx, request.filters.scopes)],
        (previous.question, previous.answer or "") if previous else None,
        manner.open_book,
    )
    reply = answering.answer(ctx.llm, notes, manner.on_text)
    if not reply:
        return Draft(None, [], model=ctx.llm.name)
    given = set(terms.index_terms(" ".join([question, *chain.from_iterable(notes.memories)])))
    said = {term for term in terms.key_terms(reply.text) if not term.isdigit()}
    if said and not manner.open_book and terms.share(said, given) < _LEAST_GROUNDED:
        ctx.warn("Much of that answer is not in its sources. --no-llm gives their own words.")
    # The numbers in the answer are positions in the list of sources.
    used = max(reply.cited, default=_likeliest(reply.text, shown))
    return Draft(reply.text, shown[: used + 1], model=ctx.llm.name)


def _likeliest(answer: str, shown: Sequence[Candidate]) -> int:
    """Which memory an answer with no citation drew on."""
    texts = [candidate.text for candidate in shown]
    return texts.index(terms.closest(answer, texts)) if texts else 0


def _record(ctx: Context, request: Request, recalled: Recalled, draft: Draft, chance: float) -> str:
    query, scopes = recalled.query, request.filters.scopes
    episode = Episode(
        new_id(),
        request.text,
        draft.text,
        ctx.clock(),
        draft.sources[0].memory.scope if draft.sources else scopes[0],
        ctx.caller,
        confidence=chance,
        model=draft.model,
        tools=("recall", "language model") if draft.model else ("recall",),
        quotes_note=not draft.model,
        excerpt=draft.excerpt,
        sources=tuple(hit.id for hit in draft.sources),
        walked=tuple(
            (step.edge.src, step.edge.type, step.edge.dst, hit.id)
            for hit in recalled.hits
            for step in hit.path
        ),
    )
    vectors = query.embedding
    space = vectors and (vectors.space or embedding.open_space(ctx, vectors.embedder))
    with ctx.store.write(ctx.operation("ask")):
        if len(ctx.store.nodes.many(episode.sources)) < len(episode.sources):
            # A source was erased meanwhile, and its words must not outlive it.
            episode = replace(episode, answer=None, excerpt=None, sources=())
        episodes.record(ctx, episode)
        if space and query.vector is not None:
            ctx.store.episodes.put_vector(episode.id, space.id, query.vector)
    return episode.id
