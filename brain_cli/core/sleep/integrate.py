"""Merges the corrections about one thing with their source, into one canonical fact.

The fact counts for the words that now stand, so they are found by all that led up to them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context
from brain_cli.core.sleep.night import Night, Work
from brain_cli.core.understand import checks
from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.language import cues, terms
from brain_cli.llm import tasks
from brain_cli.model import Edge, Filters, Memory, digest

_CHARS_KEPT = 600


@dataclass
class Story:
    head: Memory
    """The words that stand."""
    earlier: dict[str, str] = field(default_factory=dict)
    """What they overruled, latest first, by memory."""
    additions: dict[str, str] = field(default_factory=dict)
    span: str | None = None

    @property
    def members(self) -> list[str]:
        return [self.head.id, *self.earlier, *self.additions]

    @property
    def id(self) -> str:
        """Follows from its parts, so an unchanged story is not merged again."""
        return digest("canonical", *self.members, *self.standing)

    @property
    def standing(self) -> list[str]:
        return [(self.span or self.head.text)[:_CHARS_KEPT], *self.additions.values()]


def plan(night: Night) -> Iterator[Work]:
    store = night.ctx.store
    corrections = store.nodes.newest(Filters(kinds=("correction",), scopes=night.scopes))
    stories = _stories(night.ctx, [memory for memory in corrections if memory.status == "current"])
    wanted = {story.id: story for story in stories if len(story.members) > 1}
    about = store.edges.entering((memory.id for memory in corrections), ["cites"])
    existing = store.nodes.many({edge.src for edge in about})
    stale = [m for m in existing.values() if m.kind == "fact" and m.id not in wanted]
    yield night.for_each(stale, store.remove)
    failure: list[LanguageModelError] = []
    for id_ in wanted.keys() - existing.keys():
        yield Work(1, partial(_merge, night, wanted[id_], failure))
    if failure:
        raise failure[0]


def _stories(ctx: Context, corrections: list[Memory]) -> list[Story]:
    store = ctx.store
    stories: dict[tuple[str, str | None], Story] = {}
    for correction in reversed(corrections):
        history = _history(ctx, correction)
        joined = store.edges.leaving([correction.id, *history], ["corrects"])
        bases = store.nodes.many(edge.dst for edge in joined)
        addition = next((edge for edge in joined if bases[edge.dst].kind != "episode"), None)
        head = ctx.latest(bases[addition.dst]) if addition else correction
        span = addition.span if addition and head.id == addition.dst else None
        story = stories.setdefault((head.id, span), Story(head, _history(ctx, head), span=span))
        if addition:
            story.additions[correction.id] = correction.text[:_CHARS_KEPT]
    return list(stories.values())


def _history(ctx: Context, memory: Memory) -> dict[str, str]:
    found: dict[str, str] = {}
    frontier = [memory.id]
    while edges := [
        e for e in ctx.store.edges.leaving(frontier, ["replaces"]) if e.dst not in found
    ]:
        replaced = ctx.store.nodes.many(edge.dst for edge in edges)
        found |= {e.dst: (e.span or replaced[e.dst].text)[:_CHARS_KEPT] for e in edges}
        frontier = [edge.dst for edge in edges if not edge.span]
    return found


def _merge(night: Night, story: Story, failure: list[LanguageModelError]) -> int:
    ctx, store, head = night.ctx, night.ctx.store, story.head
    text = " ".join(story.standing)
    try:
        text = _restated(night, story) or text
    except LanguageModelError as error:
        if not isinstance(error, BadReplyError):
            night.note_failure(error)
            failure.append(error)
    asked = (memory.question for memory in store.nodes.many(story.members).values())
    questions = " ".join(dict.fromkeys(filter(None, asked)))[:_CHARS_KEPT]
    fact = Memory(story.id, "fact", text, head.at, head.at, scope=head.scope, origin="derived",
                  question=questions or None, owner=head.id)  # fmt: skip
    with store.write(night.operation):
        if len(store.nodes.many(story.members)) < len(set(story.members)):
            return 0
        store.add(fact)
        store.edges.put(Edge(fact.id, "derived_from", head.id))
        for member in story.members:
            store.edges.put(Edge(fact.id, "cites", member))
    index_or_warn(ctx, [fact.id])
    return 1


def _restated(night: Night, story: Story) -> str | None:
    """The model's wording, if it keeps every correction and adds nothing."""
    if not (model := night.model()):
        return None
    original, *corrections = [*reversed(story.earlier.values()), *story.standing]
    statement = tasks.restate(model, original, corrections)
    keeps_all = cues.substance(" ".join(story.standing)) <= set(terms.index_terms(statement))
    source = " ".join([story.head.question or "", original, *corrections])
    return statement if keeps_all and checks.is_supported(statement, source) else None
