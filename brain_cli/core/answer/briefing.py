"""Has the language model answer, from the memories that it is shown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import chain

from brain_cli.core.answer import draft
from brain_cli.core.answer.draft import Draft, Part
from brain_cli.core.answer.excerpt import excerpt
from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.recall.pipeline import Recalled, Request
from brain_cli.language import dates, terms
from brain_cli.llm import answering
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import EdgeType
from brain_cli.store.store import Store

_TYPED: tuple[EdgeType, ...] = ("causes", "part_of", "supports", "related", "links")
_MOST_NEIGHBOURS = 2
_SOURCE_GAP = 5.0
_NEIGHBOUR_CHARS = 1_200
_LEAST_GROUNDED = 0.6


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def choose(
    store: Store, request: Request, recalled: Recalled, read: Sequence[Found], hits: Sequence[Found]
) -> list[Found]:
    """What the reader chose and the best hits, then what is joined to the first of them."""
    resolver, gap = recalled.resolver, _SOURCE_GAP
    near = (hit for hit in hits[: draft.MOST_SOURCES] if hit.score >= hits[0].score - gap)
    shown = {hit.id: hit for hit in draft.distinct([*read, *near])}
    best = list(shown.values())[:3]
    replaced = [r.target for hit in best for r in hit.resolved.effects if r.effect == "replaces"]
    others = [revision.by or "" for hit in best for revision in hit.resolved.additions]
    for hit in best[:1]:
        edges = store.edges.around(hit.id, _TYPED, _MOST_NEIGHBOURS)[:_MOST_NEIGHBOURS]
        edges += (e for e in resolver.edges([hit.candidate.memory]) if e.type == "contradicts")
        others += (edge.dst if edge.src == hit.id else edge.src for edge in edges)
    for other in resolver.many(store.nodes.many([*replaced, *others], request.reach).values()):
        if other.memory.status == "current" or other.memory.id in replaced:
            found = as_found(other)
            shown.setdefault(found.id, replace(found, text=found.text[:_NEIGHBOUR_CHARS]))
    return list(shown.values())


def describe(shown: Sequence[Found]) -> list[answering.Shown]:
    numbers = {hit.id: number for number, hit in enumerate(shown, 1)}
    described = []
    for hit in shown:
        memory, taught = hit.memory, hit.candidate.taught
        notes = [day(memory.at), *dates.spelled_out(hit.text, memory.at.date())]
        if memory.kind != "note":
            notes.append("an answer the user accepted" if memory.kind == "episode" else memory.kind)
        if memory.origin in ("assistant", "agent"):
            notes.append(f"an {memory.origin}'s words")
        if memory.superseded_by:
            notes.append(
                f"replaced by [{n}]" if (n := numbers.get(memory.superseded_by)) else "stale"
            )
        elif hit.outdated_by in numbers:
            notes.append(f"older than [{numbers[hit.outdated_by]}]")
        text = f"{hit.heading}: {hit.text}" if hit.heading else hit.text
        if taught and hit.candidate.signal("lesson") > 0 and not memory.question:
            text += f" (The user accepted this for: {taught.question})"
        described.append(answering.Shown(", ".join(notes), text))
    return described


def generate(
    model: LanguageModel,
    briefing: answering.Briefing,
    shown: Sequence[Found],
    recalled: Recalled,
    local: Draft,
    on_text: Callable[[str], None],
    warn: Callable[[str], None],
) -> Draft:
    if not (reply := answering.answer(model, briefing, on_text)):
        return Draft(chance=local.chance, model=model.name)
    given = set(terms.index_terms(" ".join([briefing.question, *chain(*briefing.memories)])))
    said = {term for term in terms.key_terms(reply.text) if not term.isdigit()}
    if said and not briefing.open_book and terms.share(said, given) < _LEAST_GROUNDED:
        warn("Much of that answer is not in its sources. --no-llm gives their own words.")
    texts = [hit.text for hit in shown]
    cited = reply.cited or [texts.index(terms.closest(reply.text, texts))] if shown else []
    quoted = [shown[n] for n in cited if shown[n].memory.status == "current"]
    marked = {quote.memory: quote for quote in local.quotes}
    # The numbers in the answer are positions in the list of sources.
    sources = shown[: max(cited, default=0) + 1]
    return Draft(
        reply.text,
        local.chance,
        sources,
        [
            marked.get(hit.id)
            or draft.quote(Part(hit, excerpt(recalled.query, hit, recalled.reranker)))
            for hit in quoted
        ],
        [id_ for hit in sources for id_ in hit.resolved.reading.memories],
        model=model.name,
    )
