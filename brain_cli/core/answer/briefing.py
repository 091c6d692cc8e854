"""Chooses the memories that the language model is shown, and gives it ways to see more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from brain_cli.core.answer.draft import Draft, Part, distinct
from brain_cli.core.recall import periods
from brain_cli.core.recall.candidate import Found, as_found
from brain_cli.core.recall.pipeline import Recalled, Request
from brain_cli.language import dates, pieces
from brain_cli.llm import answering
from brain_cli.llm.citations import Shown
from brain_cli.llm.protocol import Tool
from brain_cli.model import SAID_KINDS, EdgeType
from brain_cli.store.store import Store

_TYPED: tuple[EdgeType, ...] = ("causes", "part_of", "supports", "related", "links")
_MOST_NEIGHBOURS = 2
_BEST = 3
_MOST_CONSIDERED, _MOST_OF_A_PERIOD = 150, 60
_WHOLE_UP_TO_CHARS = 420
_PLACES_IN_A_NOTE = 2
_LABEL_TOKENS = 12


def surest(store: Store, request: Request, recalled: Recalled, local: Draft) -> list[Found]:
    """What the reader chose, with what that replaced or is joined to."""
    resolver = recalled.resolver
    chosen = distinct([*local.sources, *(part.focused() for part in local.closest)])
    best = chosen[:_BEST]
    replaced = [r.target for hit in best for r in hit.resolved.effects if r.effect == "replaces"]
    others = [revision.by or "" for hit in best for revision in hit.resolved.additions]
    for hit in best[:1]:
        edges = store.edges.around(hit.id, _TYPED, _MOST_NEIGHBOURS)[:_MOST_NEIGHBOURS]
        edges += (e for e in resolver.edges([hit.candidate.memory]) if e.type == "contradicts")
        others += (edge.dst if edge.src == hit.id else edge.src for edge in edges)
    joined = resolver.many(store.nodes.many([*replaced, *others], request.reach).values())
    kept = (r for r in joined if r.memory.status == "current" or r.memory.id in replaced)
    return distinct([*chosen, *map(as_found, kept)])


def others(recalled: Recalled, local: Draft, barred: set[str]) -> list[Found]:
    """The rest of what was read or found, by turns, since either ranking may be the wrong one."""
    further = [c for c in recalled.considered[:_MOST_CONSIDERED] if c.memory.kind in SAID_KINDS]
    resolved = recalled.resolver.many(candidate.memory for candidate in further)
    rest = (as_found(own, c.passage) for own, c in zip(resolved, further, strict=True))
    rankings = (
        distinct(part.hit for part, _ in local.read),
        distinct([*recalled.hits, *(hit for hit in rest if hit.memory.status == "current")]),
    )
    ranked = sorted((pair for hits in rankings for pair in enumerate(hits)), key=lambda p: p[0])
    return distinct(hit for _, hit in ranked if hit.id not in barred)


class Briefing:
    """The numbered memories that a model has been shown, within its room."""

    def __init__(self, room: int, read: Sequence[Part], masked: Callable[[str, str], str]) -> None:
        self.hits: list[Found] = []
        self.shown: list[Shown] = []
        self._room = room
        self._read = read
        self._masked = masked

    def add(self, hits: Iterable[Found], tokens: int) -> str:
        """As many of the first as fit, numbered in time order. Returns their lines."""
        chosen: list[tuple[Found, str]] = []
        tokens, start = min(tokens, self._room), len(self.hits)
        seen = {(hit.id, memory.text) for hit, memory in zip(self.hits, self.shown, strict=True)}
        for hit in hits:
            text = self._words(hit)
            size = min(pieces.count_tokens(text), answering.MEMORY_TOKENS) + _LABEL_TOKENS
            if size <= tokens and (hit.id, text) not in seen:
                chosen.append((hit, text))
                tokens, self._room = tokens - size, self._room - size
        chosen.sort(key=lambda pair: pair[0].memory.at)
        self.hits += (hit for hit, _ in chosen)
        self.shown += (self._described(hit, text) for hit, text in chosen)
        lines = [answering.line(n, m) for n, m in enumerate(self.shown[start:], start + 1)]
        return "\n".join(lines) or "Nothing more."

    def _words(self, hit: Found) -> str:
        """A short note is shown whole, and a long one by the places that were read or matched."""
        note = hit.resolved.reading.text
        read = [part for part in self._read if part.hit.id == hit.id][:_PLACES_IN_A_NOTE]
        if len(note) <= _WHOLE_UP_TO_CHARS:
            words = self._masked(note, note)
        elif read and hit.id not in (earlier.id for earlier in self.hits):
            words = " … ".join(
                self._masked(part.words.strip(), note)
                for part in sorted(read, key=lambda p: p.place)
            )
            opening = self._masked(note.partition("\n")[0][:80], note)
            words = words if hit.heading or words.startswith(opening) else f"{opening} … {words}"
        else:
            words = self._masked(hit.text, note)
        above = " / ".join(filter(None, (hit.heading, hit.memory.speaker)))
        words = f"{above}: {words}" if above else words
        if (taught := hit.candidate.taught) and hit.candidate.signal("lesson") > 0:
            words += f" (The user accepted this for: {taught.question})" * (not hit.memory.question)
        return words

    def _described(self, hit: Found, text: str) -> Shown:
        numbers = {other.id: number for number, other in enumerate(self.hits, 1)}
        memory = hit.memory
        notes = [dates.in_words(memory.at), *dates.spelled_out(text, memory.at.date())]
        if memory.kind != "note":
            notes.append("an answer the user accepted" if memory.kind == "episode" else memory.kind)
        if memory.origin in ("assistant", "agent"):
            is_mail = memory.is_from_another_person
            notes.append("someone else's words" if is_mail else f"an {memory.origin}'s words")
        if memory.status == "superseded":
            number = numbers.get(memory.superseded_by or "")
            notes.append(f"replaced by [{number}]" if number else "stale")
        elif by := [numbers[id_] for id_ in hit.resolved.reading.memories if id_ in numbers]:
            notes += (f"as corrected by [{number}]" for number in by if number != numbers[hit.id])
        return Shown(", ".join(notes), text, f"{memory.at:%A %B %m}")


def tools(
    briefing: Briefing,
    store: Store,
    request: Request,
    recalled: Recalled,
    find: Callable[[str], list[Found]],
    tokens: int,
) -> list[Tool]:
    """They keep to the question's scopes, filters and time. Each may add `tokens`."""

    def list_days(first: str, last: str) -> str:
        try:
            days = date.fromisoformat(first[:10]), date.fromisoformat(last[:10])
            notes = periods.notes(store, recalled.resolver, request.reach, *days, _MOST_OF_A_PERIOD)
        except (ValueError, OverflowError):
            return "Give two days, as YYYY-MM-DD."
        return briefing.add(notes, tokens)

    def open_note(number: str) -> str:
        hits = {str(n): hit for n, hit in enumerate(briefing.hits, 1)}
        if not (hit := hits.get(number.strip("[] "))):
            return "No memory has that number."
        return briefing.add(_passages(hit), tokens)

    return [
        Tool("search", "Search the user's notes again, in other words.", {"query": "A few words"},
             lambda query: briefing.add(find(query), tokens)),
        Tool("list_period", "List the notes that were written on some days.",
             {"first": "The first day, as YYYY-MM-DD", "last": "The last day"}, list_days),
        Tool("open_note", "Read more of a note that is shown only in part.",
             {"number": "The memory's number"}, open_note),
    ]  # fmt: skip


def _passages(hit: Found) -> Iterator[Found]:
    for passage in pieces.passages(hit.resolved.reading.text):
        yield replace(hit, heading=passage.heading or hit.memory.title or "", text=passage.text)
