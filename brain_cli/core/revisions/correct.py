"""Stores a correction, with the revision and the verdict that give it effect."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from brain_cli.core.revisions import change
from brain_cli.core.revisions.interpret import Meaning, Quoted, interpret
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.encoders.protocols import Reader, in_light_of
from brain_cli.errors import UsageError
from brain_cli.language import corrections, spans, statements, terms, values
from brain_cli.model import SAID_KINDS, Edge, Episode, Memory, Operation, Quote, Range, new_id
from brain_cli.results import Corrected
from brain_cli.store.store import Store

_CHARS_OF_HISTORY = 2_000
_SURE_OF_THE_VALUE = 0.6


def correct(
    store: Store,
    operation: Operation,
    text: str,
    subject: Episode | Memory,
    reader: Callable[[], Reader | None],
) -> Corrected:
    if not terms.words(corrections.assertion(text).of(text)) and not corrections.denied(text):
        raise UsageError("That does not say what is right. Say it, or run `brain feedback bad`.")
    episode = subject if isinstance(subject, Episode) else None
    correction = Memory(
        new_id(), "correction", text, operation.time, operation.time, scope=subject.scope,
        question=subject.question,
        origin="agent" if operation.caller.channel == "agent" else "user",
    )  # fmt: skip
    said, value = text, None
    if episode:
        # The words are safe, and answer that question, before the reader sees them.
        with store.write(operation):
            store.add(correction)
        said, value = _read(reader, episode, text)
    with store.write(operation):
        quoted = list(_quoted(store, Resolver(store), subject))
        meaning = interpret(said, episode, quoted, value, partial(_is_known, store, correction.id))
        if not episode:
            if meaning.effect == "ambiguous":
                raise UsageError(
                    "That note says several things, and the correction could mean more than one. "
                    "Say what it is about, or use `brain add --replaces ID` to replace all of it."
                )
            store.add(correction)
        correction = _labelled(store, correction, meaning)
        target = _revise(store, correction, meaning)
        if episode and meaning.effect != "unrelated" and not meaning.is_aside:
            store.edges.put(Edge(correction.id, "corrects", episode.id))
            store.judge(episode, "bad", _verdicts(correction, meaning), operation.at)
    after = Resolver(store)
    about = after.get(target or (meaning.source.memory.id if meaning.source else None))
    stored = after.of(correction).memory
    kept = f"{stored.reading} {about.memory.text if about else ''}"
    figures = values.find(corrections.assertion(text).of(text))
    return Corrected(
        operation.id,
        stored,
        episode.id if episode else None,
        meaning.effect,
        about.memory if about else None,
        meaning.place.of(meaning.source.reading.text) if meaning.place and meaning.source else None,
        tuple(one.text for one in figures if one.text not in kept),
    )


def _read(
    reader: Callable[[], Reader | None], episode: Episode, text: str
) -> tuple[str, Range | None]:
    """The words to interpret, and the new value in them."""
    marked = " ".join(quote.value.exact for quote in episode.quotes[:1] if quote.value)
    said = corrections.without_asides(text, marked)
    # A sentence that names its subject may stand as it is, and its reason with it.
    names_subject = set(terms.key_terms(said)) & set(terms.key_terms(episode.question))
    is_kept_whole = names_subject and text.startswith(said)
    return text if is_kept_whole else said, _new_value(reader, episode, said)


def _new_value(reader: Callable[[], Reader | None], episode: Episode, text: str) -> Range | None:
    """The reader takes a correction as it does a later note that changes the answer."""
    if not any(quote.value for quote in episode.quotes) or not (model := reader()):
        return None
    start, stop = corrections.assertion(text)
    asked = in_light_of(episode.question, episode.quotes[0].statement.exact, earlier=True)
    (mark,) = model.read([(asked, text[start:stop])])
    value = Range(start + mark.value.start, start + mark.value.stop)
    is_one_value = len(statements.overlapping(text, value)) == 1
    return (
        value if is_one_value and value.of(text) and mark.sureness >= _SURE_OF_THE_VALUE else None
    )


def _is_known(store: Store, correction: str, term: str) -> bool:
    return bool(set(store.keywords.notes_with_phrase(term, None, 2)) - {correction})


def _quoted(store: Store, resolver: Resolver, subject: Episode | Memory) -> Iterator[Quoted]:
    """The words being corrected, wherever they now stand."""
    if isinstance(subject, Memory):
        named = resolver.get(subject.owner or subject.id)
        if not named or named.memory.kind not in SAID_KINDS:
            raise UsageError(f"An {subject.kind} is derived. Correct the notes that it came from.")
        source = resolver.latest(named)
        yield Quoted(source, Range(0, len(source.reading.text)))
        return
    # An answer that was corrected before is corrected again through that correction.
    earlier = store.nodes.many(
        edge.src for edge in store.edges.entering([subject.id], ["corrects"])
    )
    standing = [resolver.latest(resolved) for resolved in resolver.many(earlier.values())]
    sources = [
        s for s in standing if s.memory.status == "current" and s.memory.question
        if not any(revision.effect == "adds" for revision in s.effects)
    ]  # fmt: skip
    sources.sort(key=lambda source: source.memory.at)
    quotes = () if sources else subject.quotes
    if not quotes and not sources and subject.sources:
        sources = [resolver.latest(s) for s in [resolver.get(subject.sources[0])] if s]
    for source in sources[-1:]:
        yield Quoted(source, Range(0, len(source.reading.text)), None, _history(resolver, source))
    for quote in quotes:
        if found := resolver.get(quote.memory):
            source = resolver.latest(found)
            if source.memory.status == "current" and source.reading.text.strip():
                yield _located(quote, source)._replace(history=_history(resolver, source))


def _located(quote: Quote, source: Resolved) -> Quoted:
    """The words may have been corrected or edited since they were quoted."""
    text = source.reading.text
    if place := spans.locate(quote.statement, text):
        value = quote.value and spans.locate(quote.value, text)
        if quote.value and not quote.statement.prefix + quote.statement.suffix:
            inside = spans.locate(quote.value, place.of(text))
            value = inside and Range(place.start + inside.start, place.start + inside.stop)
        return Quoted(source, place, value if value and place.covers(value) else None)
    places = {statement.place.of(text): statement.place for statement in statements.split(text)}
    return Quoted(source, places[terms.closest(quote.statement.exact, places)])


def _history(resolver: Resolver, source: Resolved) -> str:
    earlier = (resolved.memory for resolved in resolver.predecessors(source))
    later = (resolver.get(id_) for id_ in source.reading.memories)
    asked = (resolved.memory.question or "" for resolved in later if resolved)
    told = (f"{m.title or ''} {m.question or ''} . {m.text[:_CHARS_OF_HISTORY]}" for m in earlier)
    return " . ".join([*asked, *told])


def _labelled(store: Store, correction: Memory, meaning: Meaning) -> Memory:
    """It takes the tags of what it revises, and keeps its question only if it answers that."""
    source = meaning.source.memory if meaning.source and meaning.place else None
    question = correction.question or (source.question if source else None)
    correction = store.nodes.update(
        correction,
        question=None
        if meaning.is_aside or meaning.effect in ("unrelated", "rejects")
        else question,
        tags=source.tags if source else (),
    )
    store.index(correction)
    return correction


def _revise(store: Store, correction: Memory, meaning: Meaning) -> str | None:
    """Returns the memory whose stored words it is about."""
    if not meaning.source or not meaning.place:
        return None
    words, at = meaning.source.reading.part(meaning.place), correction.at.timestamp()
    id_, place = words.origin()
    target = store.nodes.find(id_)
    span = spans.select(target.text, place)
    if meaning.effect == "adds":
        change.revise(store, id_, correction.id, at, span, effect="adds", reason="adds to it")
        return id_
    replacement = meaning.replacement and spans.select(correction.text, meaning.replacement)
    change.revise(store, id_, correction.id, at, span, replacement=replacement)
    # Earlier corrections that were read in this place go with it.
    for other in words.memories:
        if other != id_:
            change.revise(store, other, correction.id, at)
    return id_


def _verdicts(correction: Memory, meaning: Meaning) -> dict[str, int]:
    source = meaning.source.memory.id if meaning.source else ""
    if meaning.effect == "adds":
        return {source: 1}
    if meaning.effect == "rejects":
        return dict.fromkeys(filter(None, (source, correction.id)), -1)
    return {correction.id: 1} | ({} if meaning.place else {source: -1})
