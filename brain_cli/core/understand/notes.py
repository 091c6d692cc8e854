"""Shows one note to the model: once or twice for its facts, and once with its neighbours."""

from __future__ import annotations

from brain_cli.core import profile
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context
from brain_cli.core.understand import checks
from brain_cli.language import pieces, terms
from brain_cli.llm import tasks
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import SAID_KINDS, Edge, Filters, Memory, Operation, new_id
from brain_cli.store.filters import Reach

MOST_CALLS = 3
_NEIGHBOURS = 3
_NEIGHBOUR_CHARS = 1_200


def understand(
    ctx: Context, model: LanguageModel, note: Memory, operation: Operation
) -> list[Edge]:
    """Nothing is written until every call has succeeded. Returns the typed links made."""
    facts: list[str] = []
    traits: list[tasks.Trait] = []
    for part in _parts(note, tasks.note_room(model)):
        more_facts, more_traits = tasks.extract(model, part)
        facts += more_facts
        traits += more_traits
    neighbours = _neighbours(ctx, note)
    links = []
    if neighbours:
        shown = [_nearest_words(other, note) for other in neighbours]
        links = tasks.relate(model, _nearest_words(note, neighbours[0]), shown)
    store = ctx.store
    with store.write(operation):
        now = store.nodes.many([note.id, *(other.id for other in neighbours)])
        if note.id not in now or now[note.id].text != note.text:
            return []
        made = _keep_facts(ctx, note, facts)
        made += (profile.infer(ctx, trait, [note]) for trait in traits)
        edges = [
            _keep_link(ctx, link, other, now[note.id])
            for link in links
            if (other := now.get(neighbours[link.neighbour].id)) == neighbours[link.neighbour]
            if other
        ]
        store.pending.finish("understand", [note.id])
    index_or_warn(ctx, [memory.id for memory in made if memory])
    return edges


def _parts(note: Memory, room: int) -> list[str]:
    """Prose comes before code, and what is left after two calls is found by its passages."""
    lead = "".join(f"{label}: " for label in (note.title, note.question, note.speaker) if label)
    text = note.text[: room * 40]
    if pieces.count_tokens(text) > room:
        text = "\n".join(text[b.start : b.stop] for b in pieces.blocks(text) if b.shape != "code")
    parts = [lead]
    for section in pieces.passages(text):
        if parts[-1] != lead and pieces.count_tokens(parts[-1] + section.text) > room * 0.9:
            parts.append(lead)
        parts[-1] += section.text + "\n"
    return [part.strip() for part in parts[: MOST_CALLS - 1]]


def _neighbours(ctx: Context, note: Memory) -> list[Memory]:
    """The nearest earlier notes. A later one is compared with this one in its own turn."""
    store = ctx.store
    edges = sorted(store.edges.around(note.id, ["similar"], 20), key=lambda edge: -edge.weight)
    ids = [edge.dst if edge.src == note.id else edge.src for edge in edges]
    within = Reach(Filters(kinds=SAID_KINDS, scopes=(note.scope,)))
    rare_first = sorted(terms.key_terms(note.text[:2_000])[:60], key=store.keywords.frequency)
    shared = [term for term in rare_first if store.keywords.frequency(term) > 1][:8]
    matches = store.keywords.search(shared, within, _NEIGHBOURS + 1)
    owners = store.keywords.owners(matches, within)
    ids += (owners[passage] for passage in matches if passage in owners)
    found = store.nodes.many(ids, within)
    return [
        other
        for other in found.values()
        if other.id != note.id and other.status == "current" and other.origin != "derived"
        if other.at <= note.at or not store.pending.has("understand", other.id)
        if not store.edges.get(note.id, "corrects", other.id)
    ][:_NEIGHBOURS]


def _nearest_words(memory: Memory, other: Memory) -> str:
    if len(memory.text) <= _NEIGHBOUR_CHARS:
        return memory.text
    sections = [section.text for section in pieces.passages(memory.text[:100_000])]
    return terms.closest(other.text[:_NEIGHBOUR_CHARS], sections)


def _keep_facts(ctx: Context, note: Memory, facts: list[str]) -> list[Memory | None]:
    store = ctx.store
    source = "\n".join(filter(None, (note.title, note.question, note.speaker, note.text)))
    known = {terms.phrase(memory.text) for memory in (note, *store.nodes.facts_of(note.id))}
    kept: list[Memory | None] = []
    for text in facts:
        if terms.phrase(text) not in known and checks.is_fact_of(text, source):
            known.add(terms.phrase(text))
            fact = Memory(new_id(), "fact", text, note.at, note.at, scope=note.scope,
                          origin="derived", owner=note.id)  # fmt: skip
            kept.append(store.add(fact))
            store.edges.put(Edge(fact.id, "derived_from", note.id))
    return kept


def _keep_link(ctx: Context, link: tasks.Link, other: Memory, note: Memory) -> Edge:
    store = ctx.store
    edge = Edge(note.id, link.relation, other.id, reason=link.reason or None)
    if link.relation in ("replaces", "contradicts"):
        if other.at > note.at:
            link = link._replace(old_words=link.new_words, new_words=link.old_words)
            note, other = other, note
        stale = checks.replaced_sentence(link, other, note) if note.status == "current" else None
        if not stale or link.relation == "contradicts":
            edge = Edge(note.id, "contradicts", other.id, reason=edge.reason)
        elif len(pieces.sentences(other.text)) > 1:
            edge = Edge(note.id, "replaces", other.id, reason=edge.reason, span=stale)
        else:
            edge = Edge(note.id, "replaces", other.id, reason=edge.reason)
            store.supersede(other, edge)
    store.edges.put(edge)
    return edge
