"""Checks the fields of a JSON object or a table row, and makes a record of them."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from brain_cli.errors import InputError
from brain_cli.model import ADDABLE_KINDS, EpisodeRecord, Record, Skipped, Verdict
from brain_cli.readers.strings import clean, distinct, note_text, quoted
from brain_cli.readers.times import stated_time

Fields = Mapping[str, object]
_Choice = TypeVar("_Choice", bound=str)

_VERDICTS: tuple[Verdict, ...] = ("good", "bad")
_LIST_SEPARATOR = re.compile(r"[,;|\n]|\s(?=#)")


def record_from(
    fields: Fields, where: str, *, day_first: bool | None = None
) -> Record | EpisodeRecord | Skipped:
    try:
        if (_string(fields, "origin") or "user") != "user":
            raise InputError('a record cannot set "origin"; remove the field')
        if _is_episode(fields):
            return _episode(fields, day_first)
        return _note(fields, day_first)
    except InputError as error:
        return Skipped(where, str(error))


def _is_episode(fields: Fields) -> bool:
    question, answer = fields.get("question"), fields.get("answer")
    return bool(question and answer) or (bool(question or answer) and not fields.get("text"))


def _note(fields: Fields, day_first: bool | None) -> Record:
    return Record(
        text=_text(fields, "text"),
        title=_string(fields, "title"),
        tags=_tags(fields),
        kind=_choice(fields, "kind", ADDABLE_KINDS),
        scope=_string(fields, "scope"),
        at=_time(fields, day_first),
        ref=_string(fields, "ref"),
        thread=_string(fields, "thread"),
        speaker=_string(fields, "speaker"),
    )


def _episode(fields: Fields, day_first: bool | None) -> EpisodeRecord:
    return EpisodeRecord(
        question=_text(fields, "question"),
        answer=_text(fields, "answer"),
        tools=distinct(_names(fields, "tools")),
        confidence=_confidence(fields),
        verdict=_choice(fields, "verdict", _VERDICTS),
        tags=_tags(fields),
        scope=_string(fields, "scope"),
        at=_time(fields, day_first),
        ref=_string(fields, "ref"),
    )


def _scalar(value: object, field: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f'"{field}" must be text, not {quoted(value)}')
    # Data frames write whole numbers as 7.0 once a column has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _text(fields: Fields, field: str) -> str:
    if fields.get(field) is None:
        raise InputError(f'the record has no "{field}"')
    text = _scalar(fields[field], field)
    if not text.strip():
        raise InputError(f"the {field} is empty")
    return note_text(text)


def _string(fields: Fields, field: str) -> str | None:
    value = fields.get(field)
    return None if value is None else clean(_scalar(value, field)).strip() or None


def _names(fields: Fields, field: str) -> list[str]:
    value = fields.get(field)
    if isinstance(value, list):
        return [_scalar(name, field) for name in value if name is not None]
    text = _string(fields, field)
    if text is None:
        return []
    # A list that was written into a cell as ["a", "b"].
    if text.startswith("[") and text.endswith("]"):
        return [name.strip(" []\"'") for name in text.split(",")]
    return _LIST_SEPARATOR.split(text)


def _tags(fields: Fields) -> tuple[str, ...]:
    return distinct(name.strip().lstrip("#") for name in _names(fields, "tags"))


def _choice(fields: Fields, field: str, choices: tuple[_Choice, ...]) -> _Choice | None:
    value = _string(fields, field)
    if value is None:
        return None
    for choice in choices:
        if value.lower() == choice:
            return choice
    raise InputError(f'"{field}" is {quoted(value)}; use one of {", ".join(choices)}')


def _time(fields: Fields, day_first: bool | None) -> datetime | None:
    text = _string(fields, "at")
    return None if text is None else stated_time(text, day_first=day_first)


def _confidence(fields: Fields) -> float | None:
    text = _string(fields, "confidence")
    if text is None:
        return None
    problem = InputError(f'"confidence" is {quoted(text)}; use a number from 0 to 1')
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        raise problem from None
    confidence = number / 100 if text.endswith("%") else number
    if not 0 <= confidence <= 1:
        raise problem
    return confidence
