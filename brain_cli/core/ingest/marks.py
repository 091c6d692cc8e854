"""Hashes by which a forgotten note is known when a source or an export offers it again."""

from __future__ import annotations

from brain_cli.language import pieces
from brain_cli.model import Memory, Record, digest

# A text this long is the same note wherever it turns up. A shorter one may only be a "yes".
_DISTINCTIVE_CHARS = 40
_SENTENCES_KEPT, _CHARS_READ = 8, 100_000
# So few letters say little about a sentence, and seldom match another by chance.
_SENTENCE_MARK_CHARS = 5


def of_id(id_: str) -> str:
    return digest("id", id_)


def left_by(note: Memory) -> list[str]:
    """Typed text leaves none: the hash of a short secret would give it away."""
    if not note.source:
        return []
    longest = sorted(_sentences(note.text), key=len)[-_SENTENCES_KEPT:]
    return _marks(note.scope, note.source, note, longest)


def of_text(note: Memory) -> list[str]:
    return _marks(note.scope, note.source, note, []) if note.source else []


def looked_for(scope: str, source: str | None, note: Memory | Record) -> list[str]:
    """It is the forgotten note if it has its text, or its ref and one of its sentences."""
    if not source:
        return []
    of_format_1 = [digest("text", scope, note.text.strip()), digest("ref", source, note.ref or "")]
    return [*_marks(scope, source, note, _sentences(note.text)), *of_format_1]


def _sentences(text: str) -> list[str]:
    return [sentence.strip().rstrip(".!") for sentence in pieces.sentences(text[:_CHARS_READ])]


def _marks(scope: str, source: str, note: Memory | Record, sentences: list[str]) -> list[str]:
    text, ref = note.text.strip(), note.ref or ""
    if len(text) >= _DISTINCTIVE_CHARS and not note.thread:
        found = [digest("text", scope, text)]
    else:
        # Under its own name it may have changed source; within its source, its name.
        name = ref.replace("#", "/").rpartition("/")[2]
        found = (
            [digest("named", scope, name, note.thread or "", text)] if name or note.thread else []
        )
        found += [] if note.thread else [digest("within", scope, source, text)]
    place = digest("place", scope, source, ref)
    return found + [place + digest(place, s)[:_SENTENCE_MARK_CHARS] for s in sentences if ref]
