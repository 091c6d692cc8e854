"""Answers from a note whose value a later note has changed.

The later note seldom names its subject, so the reader is shown the earlier one with the new value
in place. Nobody wrote that sentence, so the answer quotes the later note instead.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.recall.pipeline import Recalled
from brain_cli.core.revisions import reading
from brain_cli.core.revisions.reading import Change
from brain_cli.core.revisions.resolve import Resolved
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.language import spans, statements, terms
from brain_cli.model import Range, local_time


def with_subjects(recalled: Recalled, hits: Sequence[Found]) -> list[Found]:
    """Each hit, after any note that it superseded by giving it a new value."""
    considered = {candidate.id: candidate for candidate in recalled.considered}
    found: dict[str, Found] = {}
    for hit in hits:
        for old in recalled.resolver.predecessors(hit.resolved):
            memory = old.memory
            if (
                memory.status == "superseded"
                and memory.id in considered
                and _by_notes(recalled.resolver, old)
            ):
                words = old.read()
                subject = Found(considered[memory.id], replace(old, reading=words), "", words.text)
                found.setdefault(memory.id, subject)
        found.setdefault(hit.id, hit)
    return list(found.values())


def _by_notes(resolver: Resolver, resolved: Resolved) -> list[Change]:
    return [
        change
        for change in resolved.changes
        if change.words.segments and (author := resolver.get(change.revision.by))
        if author.memory.kind != "correction"
    ]


def proposed(resolver: Resolver, answer: Evidence) -> list[Found]:
    """The note that sleep thinks may have changed this value, until the user settles it.

    Or the note that finished what the answer left open, as when a loan comes back.
    """
    own = answer.hit.resolved
    for closing in own.closings:
        is_quoted = closing.span and closing.span.exact in answer.text
        if is_quoted and (later := resolver.get(closing.by)):
            return [as_found(later)]
    for revision in resolver.conflicts():
        if revision.target == answer.hit.id and revision.span and revision.replacement:
            was = set(terms.words(revision.span.exact))
            if was & answer.value_words and (later := resolver.get(revision.by)):
                text = later.reading.text
                place = spans.locate(revision.replacement, text) or Range(0, len(text))
                words = statements.around(text, place).of(text)
                return [replace(as_found(later), text=words, focus=words)]
    return []


def as_written(recalled: Recalled, evidence: Evidence) -> Evidence:
    """The same value, in the note that says it; or the old one, if the question is about then."""
    own, resolver = evidence.hit.resolved, recalled.resolver
    changes = _by_notes(resolver, own)
    if own.memory.status != "superseded":
        marked = own.reading.part(evidence.value).memories if changes else []
        changes = [change for change in changes if set(change.words.memories) & set(marked)]
    if not changes:
        return evidence
    if evidence.backwards or recalled.query.is_before(local_time(changes[0].at)):
        stored = reading.read(own.memory, (), Range(0, len(own.memory.text)))
        return _moved(evidence, replace(own, reading=stored, changes=()), changes[0].place)
    words = changes[0].words
    author = resolver.latest(resolver.get(words.memories[-1]) or own)
    text = author.reading.text
    place = spans.locate(spans.select_words(text, words.text), text)
    return _moved(evidence, author, place or Range(0, len(text)))


def _moved(evidence: Evidence, to: Resolved, value: Range) -> Evidence:
    text = to.reading.text
    window = statements.sentences_around(text, value)
    inside = Range(value.start - window.start, value.stop - window.start)
    hit = replace(as_found(to), candidate=replace(evidence.hit.candidate, memory=to.memory))
    mark = evidence.mark._replace(value=inside, sureness=1.0)
    return Evidence(hit, window, window.of(text), mark, backwards=evidence.backwards)
