"""Shows one note to the model: once or twice for its facts, and once with its neighbours."""

from __future__ import annotations

from brain_cli.core.learning import profile
from brain_cli.core.revisions import change, detect
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import pieces, spans, terms
from brain_cli.llm import tasks
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import SAID_KINDS, Edge, Filters, Memory, Operation, new_id
from brain_cli.store.filters import Reach
from brain_cli.store.store import Store

MOST_CALLS = 3
_NEIGHBOURS = 3
_NEIGHBOUR_CHARS = 1_200


def understand(
    store: Store, model: LanguageModel, note: Memory, operation: Operation
) -> list[Edge]:
    """Nothing is written until every call has succeeded. Returns the typed links made."""
    resolver = Resolver(store)
    facts: list[str] = []
    traits: list[tasks.Trait] = []
    for part in _parts(note, model.masked(note.text, note.text), tasks.note_room(model)):
        more_facts, more_traits = tasks.extract(model, part)
        facts += more_facts
        traits += more_traits
    neighbours = _neighbours(store, resolver, note)
    links = []
    if neighbours:
        shown = [model.masked(_nearest_words(other, note), other.text) for other in neighbours]
        links = tasks.relate(
            model, model.masked(_nearest_words(note, neighbours[0]), note.text), shown
        )
    with store.write(operation):
        now = store.nodes.many([note.id, *(other.id for other in neighbours)])
        if note.id not in now or now[note.id].text != note.text:
            return []
        _keep_facts(store, note, facts)
        for trait in traits:
            profile.infer(store, trait, [note], operation.at)
        edges = [
            _keep_link(store, link, other, now[note.id])
            for link in links
            if (other := now.get(neighbours[link.neighbour].id))
            if other.text == neighbours[link.neighbour].text
        ]
        store.pending.finish("understand", [note.id])
    return edges


def _parts(note: Memory, text: str, room: int) -> list[str]:
    """Prose comes before code, and what is left after two calls is found by its passages."""
    lead = "".join(f"{label}: " for label in (note.title, note.question, note.speaker) if label)
    text = text[: room * 40]
    if pieces.count_tokens(text) > room:
        text = "\n".join(text[b.start : b.stop] for b in pieces.blocks(text) if b.shape != "code")
    parts = [lead]
    for section in pieces.passages(text):
        if parts[-1] != lead and pieces.count_tokens(parts[-1] + section.text) > room * 0.9:
            parts.append(lead)
        parts[-1] += section.text + "\n"
    return [part.strip() for part in parts[: MOST_CALLS - 1]]


def _neighbours(store: Store, resolver: Resolver, note: Memory) -> list[Memory]:
    """The nearest earlier notes. A later one is compared with this one in its own turn."""
    edges = sorted(store.edges.around(note.id, ["similar"], 20), key=lambda edge: -edge.weight)
    ids = [edge.dst if edge.src == note.id else edge.src for edge in edges]
    within = Reach(Filters(kinds=SAID_KINDS, scopes=(note.scope,)))
    rare_first = sorted(terms.key_terms(note.text[:2_000])[:60], key=store.keywords.frequency)
    shared = [term for term in rare_first if store.keywords.frequency(term) > 1][:8]
    matches = store.keywords.search(shared, within, _NEIGHBOURS + 1)
    owners = store.keywords.owners(matches, within)
    ids += (owners[passage] for passage in matches if passage in owners)
    revised = {revision.target for revision in resolver.of(note).effects}
    return [
        other
        for other in resolver.memories(store.nodes.many(ids, within).values())
        if other.id != note.id and other.status == "current" and other.origin != "derived"
        if other.at <= note.at or not store.pending.has("understand", other.id)
        if other.id not in revised
    ][:_NEIGHBOURS]


def _nearest_words(memory: Memory, other: Memory) -> str:
    if len(memory.reading) <= _NEIGHBOUR_CHARS:
        return memory.reading
    sections = [section.text for section in pieces.passages(memory.reading[:100_000])]
    return terms.closest(other.text[:_NEIGHBOUR_CHARS], sections)


def _keep_facts(store: Store, note: Memory, facts: list[str]) -> None:
    source = "\n".join(filter(None, (note.title, note.question, note.speaker, note.text)))
    known = {terms.phrase(memory.text) for memory in (note, *store.nodes.facts_of(note.id))}
    for text in facts:
        if terms.phrase(text) not in known and detect.is_fact_of(text, source):
            known.add(terms.phrase(text))
            fact = Memory(new_id(), "fact", text, note.at, note.at, scope=note.scope,
                          origin="derived", owner=note.id)  # fmt: skip
            store.add(fact)
            store.edges.put(Edge(fact.id, "derived_from", note.id))


def _keep_link(store: Store, link: tasks.Link, other: Memory, note: Memory) -> Edge:
    edge = Edge(note.id, link.relation, other.id, reason=link.reason or None)
    if link.relation not in ("replaces", "contradicts"):
        store.edges.put(edge)
        return edge
    if other.at > note.at:
        link = link._replace(old_words=link.new_words, new_words=link.old_words)
        note, other = other, note
    stands = Resolver(store).of(note).memory.status == "current"
    stale = stands and link.relation == "replaces" and detect.replaced_sentence(link, other, note)
    change.revise(
        store, other.id, note.id, note.at.timestamp(),
        spans.select_words(other.text, stale) if stale else None,
        decided_by="language model", state="applied" if stale else "proposed", reason=edge.reason,
    )  # fmt: skip
    return Edge(note.id, "replaces" if stale else "contradicts", other.id, reason=edge.reason)
