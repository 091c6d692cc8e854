"""Chooses what the language model is shown beside a question."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from brain_cli.core import embedding
from brain_cli.core.context import Context
from brain_cli.core.recall import explain
from brain_cli.core.recall.candidate import Candidate, Step
from brain_cli.core.recall.pipeline import Request
from brain_cli.llm.answering import Shown
from brain_cli.model import Edge, EdgeType
from brain_cli.store.filters import Reach

_TYPED: tuple[EdgeType, ...] = ("causes", "part_of", "supports", "contradicts", "related", "links")
_MOST_NEIGHBOURS = 2


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def with_context(ctx: Context, request: Request, hits: Sequence[Candidate]) -> list[Candidate]:
    """The hits, then what they replaced, what adds to them, and the first one's neighbours."""
    store = ctx.store
    steps = [
        Step(hit.id, edge)
        for hit in hits[:3]
        for edge in (*(Edge(hit.id, "replaces", old.id) for old in hit.replaces), *hit.additions)
    ]
    around = store.edges.around(hits[0].id, _TYPED, _MOST_NEIGHBOURS) if hits else []
    steps += (Step(hits[0].id, edge) for edge in around[:_MOST_NEIGHBOURS])
    as_of = request.as_of.timestamp() if request.as_of else None
    allowed = store.nodes.many((step.end for step in steps), Reach(request.filters, as_of))
    shown = {hit.id: hit for hit in hits}
    for step in steps:
        memory = allowed.get(step.end)
        stale = memory and memory.status != "current" and step.edge.type != "replaces"
        passages = store.keywords.passages_of([step.end]) if memory and not stale else []
        spans = [e.span for e in store.edges.entering([step.end], ["replaces"]) if e.span]
        if memory and passages and memory.id not in shown:
            shown[memory.id] = Candidate(memory, passages[0], path=(step,), overruled=spans)
    return list(shown.values())


def describe(shown: Sequence[Candidate]) -> list[Shown]:
    numbers = {candidate.id: number for number, candidate in enumerate(shown, 1)}
    described = []
    for candidate in shown:
        memory = candidate.memory
        notes = [day(memory.at), *explain.spoken_dates(candidate.text, memory)]
        if memory.kind != "note":
            notes.append("an answer the user accepted" if memory.kind == "episode" else memory.kind)
        if memory.origin in ("assistant", "agent"):
            notes.append(f"an {memory.origin}'s words")
        if memory.superseded_by:
            notes.append(
                f"replaced by [{n}]" if (n := numbers.get(memory.superseded_by)) else "stale"
            )
        elif candidate.outdated_by in numbers:
            notes.append(f"older than [{numbers[candidate.outdated_by]}]")
        text = embedding.in_context(candidate.passage, candidate.text)
        if candidate.taught_by and candidate.signals.get("lesson", 0) > 0 and not memory.question:
            text += f" (The user accepted this for: {candidate.taught_by})"
        described.append(Shown(", ".join(notes), text))
    return described
