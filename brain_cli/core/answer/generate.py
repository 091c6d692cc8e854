"""Has the language model answer, and traces its answer back to the statements that it cited."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from brain_cli.core.answer import briefing, draft
from brain_cli.core.answer.draft import Draft, Part
from brain_cli.core.recall.candidate import Found
from brain_cli.core.recall.pipeline import Recalled, Request
from brain_cli.errors import BadReplyError
from brain_cli.language import statements, terms, values
from brain_cli.llm import answering, citations
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import Range
from brain_cli.store.store import Store

# The rest of the room is for what the model asks to see.
_SHARE_AT_FIRST, _SHARE_FOR_A_TOOL = 0.7, 0.15
_MOST_TOKENS = 9_000
_LEAST_CHANCE = 0.5


def generate(
    store: Store,
    model: LanguageModel,
    question: answering.Question,
    request: Request,
    recalled: Recalled,
    local: Draft,
    barred: set[str],
    find: Callable[[str], list[Found]],
    on_text: Callable[[str], None],
) -> Draft:
    """A small model follows the reader: by itself it is wrong more often than the reader is."""
    follows = model.is_small and not question.open_book
    room = min(answering.room(model, question), _MOST_TOKENS)
    brief = briefing.Briefing(room, [part for part, _ in local.read], model.masked)
    hits = briefing.surest(store, request, recalled, local)
    if not model.is_small:
        hits = draft.distinct([*hits, *briefing.others(recalled, local, barred)])
    elif follows and not local.text:
        return local
    brief.add(hits, int(room * _SHARE_AT_FIRST))
    tools = briefing.tools(brief, store, request, recalled, find, int(room * _SHARE_FOR_A_TOOL))
    if follows:
        reply = answering.answer(model, question, brief.shown, (), lambda _: None)
        if not reply or not _agrees(reply, [brief.hits[n] for n in reply.sources], local):
            return local
        on_text(reply.text)
    elif not (reply := answering.answer(model, question, brief.shown, tools, on_text)):
        return Draft(chance=min(local.chance, 1 - _LEAST_CHANCE), model=model.name)
    cited = [brief.hits[index] for index in reply.sources]
    standing = [hit for hit in cited if hit.memory.status != "superseded"]
    if cited and not standing:
        raise BadReplyError(f"{model.name} answered from a note that was replaced")
    said = citations.without_citations(reply.text)
    parts = [_statement(recalled, hit, said, local) for hit in standing]
    ids = {hit.id for hit in cited}
    chances = (chance for part, chance in local.read if part.hit.id in ids)
    return Draft(
        reply.text,
        max(_LEAST_CHANCE, *chances, local.chance * any(h.id in ids for h in local.sources[:1])),
        [next((p.focused() for p in parts if p.hit is hit), hit) for hit in cited],
        [draft.quote(part) for part in parts],
        [id_ for hit in cited for id_ in hit.resolved.reading.memories],
        list(draft.values_of(parts)),
        model=model.name,
        unsupported=reply.unsupported,
    )


def _agrees(reply: citations.Cited, cited: Sequence[Found], local: Draft) -> bool:
    """It has the reader's values, from the reader's notes, and nothing that they overruled."""
    said = set(terms.index_terms(citations.without_citations(reply.text)))
    own = set(terms.index_terms(local.text or ""))
    wanted = {term for value in local.values for term in terms.key_terms(value.text)}
    stale = {term for earlier in local.earlier for term in terms.key_terms(earlier.text)} - own
    quoted = {*(quote.memory for quote in local.quotes), local.sources[0].id}
    return (
        wanted <= said
        and not (stale & said or reply.unsupported or local.maybe_changed_by)
        and all(hit.id in quoted for hit in cited)
    )


def _statement(recalled: Recalled, hit: Found, said: str, local: Draft) -> Part:
    """The statement that has most of what the answer adds to the question, and its value."""
    note, asked = hit.resolved.reading.text, recalled.query.rarity.keys()
    new = set(terms.key_terms(said)) - asked

    def fit(place: Range) -> int:
        has = set(terms.key_terms(place.of(note)))
        return 2 * len(has & new) + len(has & asked)

    place = max((s.place for s in statements.split(note)), key=fit, default=Range(0, len(note)))
    marked = [part.value for part, _ in local.read if part.hit.id == hit.id and part.value]
    options = (*marked, *(figure for _, figure in values.places(note, place)))
    value = next(
        (
            option
            for option in options
            if place.covers(option) and option.of(note).casefold() in said.casefold()
            if not new.isdisjoint(terms.key_terms(option.of(note)))
        ),
        None,
    )
    return Part(hit, place, value)
