"""The names that a record's fields go by in other programs' files."""

import re
from collections.abc import Mapping
from functools import lru_cache

# Earlier spellings win when a file has several.
_SPELLINGS = {
    "text": "text note notes content contents body message memo entry notetext comment "
    "comments highlight quote description",
    "title": "title subject heading headline notetitle name",
    "tags": "tags tag labels label keywords categories category",
    "kind": "kind",
    "scope": "scope",
    "at": "at date datetime timestamp createdat created datecreated createddate creationdate "
    "createdon createdtime when day time",
    "ref": "ref id uuid noteid messageid",
    "thread": "thread threadid conversation conversationid",
    "speaker": "speaker sender",
    "question": "question",
    "answer": "answer",
    "tools": "tools",
    "confidence": "confidence",
    "verdict": "verdict",
    "origin": "origin",
}
_FIELD_OF = {
    spelling: (rank, field)
    for field, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split())
}
_DECORATION = re.compile(r"\([^()]*\)|[\W_]")


def bare_name(name: str) -> str:
    """A name without case, punctuation or a remark in brackets: "Created at (UTC)" is createdat."""
    return _DECORATION.sub("", name).casefold()


@lru_cache(maxsize=32)
def field_positions(names: tuple[str, ...]) -> Mapping[str, int]:
    """Which of the names, by position, holds each field."""
    known = [
        (*_FIELD_OF[bare], position)
        for position, bare in enumerate(map(bare_name, names))
        if bare in _FIELD_OF
    ]
    return {field: position for _, field, position in sorted(known, reverse=True)}
