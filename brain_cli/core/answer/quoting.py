"""How much of a note to quote around the words that answer."""

from __future__ import annotations

from brain_cli.core.answer.read import Evidence
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, pieces, statements, terms, values
from brain_cli.language.pieces import Piece
from brain_cli.model import Range

WHOLE_UP_TO_CHARS = 240
_MOST_CHARS, _MOST_BLOCK_CHARS = 360, 1_500
_SURE_OF_THE_VALUE = 0.6
_MOST_OF_THE_QUESTION = 0.5
_LEANS_BACK = frozenset({"it", "this", "that", "these", "they", "so", "but", "then", "he", "she"})
_ENDS_LEANING_BACK = (["in", "it"], ["on", "it"], ["in", "there"])


def around_value(query: Query, evidence: Evidence, *, in_a_list: bool) -> list[Range]:
    """Places that could be quoted for the marked value, the best first."""
    note, value = evidence.note, evidence.value
    parts = pieces.pieces(note[: evidence.window.stop + 8_000])
    if not (touched := [n for n, part in enumerate(parts) if part.place.overlaps(value)]):
        return [value]
    first, last = (
        with_context(note, parts, touched[0])[0],
        with_context(note, parts, touched[-1])[1],
    )
    sentence = Range(parts[first].start, parts[last].stop)
    clause = narrowed(query, note, sentence)
    if (
        clause != sentence
        and "\n" not in sentence.of(note)
        and query.found_in(clause.of(note)) == query.rarity.keys()
    ):
        return [clause, value]
    places = [clause if clause.covers(value) else sentence, statements.around(note, value)]
    if in_a_list:
        places.insert(0, _whole_list(query, note, sentence))
    # An event is all of its note, and a value that is in doubt may be anywhere near.
    is_event = cues.asks_for_an_event(query.text)
    wide = trimmed(note, statements.extent([evidence.window, places[0]]))
    in_doubt = evidence.mark.sureness < _SURE_OF_THE_VALUE and not _singled_out(
        query, note, sentence, clause
    )
    if (is_event or in_doubt) and len(wide.of(note)) <= WHOLE_UP_TO_CHARS:
        places.insert(0, wide)
    room = _MOST_BLOCK_CHARS if "\n" in places[0].of(note) else _MOST_CHARS
    return [*(place for place in places if len(place.of(note)) <= room), value]


def labelled(query: Query, evidence: Evidence) -> tuple[Range, Range] | None:
    """The one statement that is only the question's words and a figure, and that figure."""
    note, found = evidence.note, []
    for statement in statements.overlapping(note, evidence.window):
        figures = [place for _, place in values.places(note, statement.place)]
        label = statement.place.of(note).replace(figures[0].of(note), " ") if figures else ""
        if len(figures) == 1 and set(terms.key_terms(label)) == query.rarity.keys():
            found.append((statement.place, figures[0]))
    return found[0] if len(found) == 1 else None


def _singled_out(query: Query, note: str, sentence: Range, clause: Range) -> bool:
    return clause != sentence or query.found_in(sentence.of(note)) == query.rarity.keys()


def _whole_list(query: Query, note: str, item: Range) -> Range:
    """All the items under one lead-in, if that has more of the question than this item has."""
    lead = next((s.lead for s in statements.overlapping(note, item)), ())
    above = query.found_in(" ".join(place.of(note) for place in lead))
    if not pieces.ITEM.match(note, item.start) or above <= query.found_in(item.of(note)):
        return item
    siblings = (s.sentence for s in statements.split(note) if s.lead == lead)
    return statements.extent([item, *(p for p in siblings if pieces.ITEM.match(note, p.start))])


def trimmed(text: str, place: Range) -> Range:
    words = place.of(text)
    return Range(place.stop - len(words.lstrip()), place.start + len(words.rstrip()))


def narrowed(query: Query, text: str, place: Range) -> Range:
    """One of several statements side by side, if the question's words single it out."""
    parts = [statement.place for statement in statements.overlapping(text, place)]
    if len(parts) < 2 or any(set(terms.words(p.of(text))[:1]) & _LEANS_BACK for p in parts):
        return place
    found = [query.found_in(part.of(text)) for part in parts]
    best = max(found, key=query.weight)
    alone = sum(not others < best for others in found) == 1
    return (
        parts[found.index(best)] if alone and query.weight(best) >= _MOST_OF_THE_QUESTION else place
    )


def with_context(text: str, parts: list[Piece], index: int) -> tuple[int, int]:
    """Code comes with the sentence that introduces it, and that sentence with its code."""

    def words(i: int) -> str:
        return text[parts[i].start : parts[i].stop]

    def same_line(i: int) -> bool:
        return 0 < i < len(parts) and "\n" not in text[parts[i - 1].stop : parts[i].start]

    first = last = index
    if parts[index].shape == "code":
        return index - (index > 0 and parts[index - 1].shape == "prose"), index
    own = terms.words(words(index))
    if same_line(index) and (set(own[:1]) & _LEANS_BACK or own[-2:] in _ENDS_LEANING_BACK):
        first -= 1
    if same_line(index + 1) and (
        words(index).endswith("?")
        or words(index + 1).endswith(":")
        or set(terms.words(words(index + 1))[:1]) & _LEANS_BACK
    ):
        last += 1
    if last + 1 < len(parts) and (words(last).endswith(":") or parts[last + 1].shape == "code"):
        last += 1
        while last + 1 < len(parts) and _is_item(words(last)) and _is_item(words(last + 1)):
            last += 1
    return first, last


def _is_item(line: str) -> bool:
    return line.lstrip().startswith(("- ", "* ", "|")) and not line.endswith(":")
