"""Reads dates and times as people and programs write them, without guessing."""

import re
import time
from collections.abc import Iterable
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, timedelta, timezone
from typing import Literal

from brain_cli.errors import InputError
from brain_cli.readers.strings import quoted

Period = Literal["year", "month", "day", "instant"]

_LONGEST_TIME = 100
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:[-/.](\d\d?))?")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_EPOCH = re.compile(r"-?(\d{9,19})(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/._年년] ?(\d\d?) ?[-/._月월] ?(\d\d?)(?!\d)(?:[日일]|\.$)?")
_YEAR_LAST = re.compile(
    r"(?<![\d:])(\d\d?)(?:[-/ ]|\. ?)(\d\d?)(?:[-/ ]|\. ?)(\d{4}|\d\d)(?![\d:])"
)
# dateutil reads GMT+2 the POSIX way, as two hours behind; and JavaScript appends a zone's name.
_ZONE_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)$")
_ZONE_HOURS = {
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip


def stated_time(
    text: str, *, day_first: bool | None = None, end_of_period: bool = False
) -> datetime:
    """An aware time. With `end_of_period`, a day, month or year means its last microsecond."""
    text = text.strip()
    try:
        moment, period = _parse(text, day_first)
        # The first and last years overflow when they are moved to another zone.
        if not MINYEAR < moment.year < MAXYEAR:
            raise InputError(f"the date {quoted(text)} is out of range; check its year")
        if end_of_period:
            moment = _last_moment(moment, period)
        return moment if moment.utcoffset() is not None else moment.astimezone()
    except (ValueError, ArithmeticError, OSError) as error:
        raise InputError(
            f"cannot read {quoted(text)} as a date; write it like 2024-03-10 or 2024-03-10T14:30"
        ) from error


def time_or_none(value: object) -> datetime | None:
    """For another program's own dates, where one that cannot be read must not cost the note."""
    try:
        return stated_time(str(value)) if isinstance(value, str | int | float) and value else None
    except InputError:
        return None


def settle_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a column puts the day before the month; None if its dates do not agree or say."""
    matches = (_year_last(text) for text in texts if len(text) <= _LONGEST_TIME)
    pairs = [(int(match[1]), int(match[2])) for match in matches if match]
    orders = {first > second for first, second in pairs if _only_one_is_a_month(first, second)}
    return orders.pop() if len(orders) == 1 else None


def _only_one_is_a_month(first: int, second: int) -> bool:
    return 1 <= min(first, second) <= 12 < max(first, second) <= 31


def _year_last(text: str) -> re.Match[str] | None:
    return None if _YEAR_FIRST.search(text) else _YEAR_LAST.search(text)


def _parse(text: str, day_first: bool | None) -> tuple[datetime, Period]:
    if len(text) > _LONGEST_TIME:
        raise ValueError(text)
    if match := _YEAR_OR_MONTH.fullmatch(text):
        return datetime(int(match[1]), int(match[2] or 1), 1), "month" if match[2] else "year"
    if match := _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{match[1]}T{match[2]}"), "instant"
    if match := _EPOCH.fullmatch(text):
        # Seconds have up to 11 digits; each three more make milli-, micro- and nanoseconds.
        per_second = 1000 ** ((len(match[1]) - 9) // 3)
        return datetime.fromtimestamp(float(text) / per_second, UTC), "instant"
    try:
        return datetime.fromisoformat(text), "day" if len(text) <= len("2024-03-10") else "instant"
    except ValueError:
        return _parse_loosely(_in_iso_order(text, day_first))


def _in_iso_order(text: str, day_first: bool | None) -> str:
    """Rewrites a date that is all numbers, so that dateutil has no order left to guess."""
    if match := _YEAR_FIRST.search(text):
        day = date(*map(int, match.groups()))
    elif match := _YEAR_LAST.search(text):
        day = _choose_order(match, day_first)
    elif re.search(r"[^\W\d]|\d{4}", text) and not re.fullmatch(r"[\d.,]+", text):
        return text
    else:
        raise ValueError(text)
    return f"{text[: match.start()]}{day.isoformat()}{text[match.end() :]}"


def _choose_order(match: re.Match[str], day_first: bool | None) -> date:
    first, second = int(match[1]), int(match[2])
    year = int(match[3]) if len(match[3]) == 4 else time.strptime(match[3], "%y").tm_year
    if first == second or max(first, second) > 12:
        day_first = first > second
    if day_first is None:
        raise InputError(
            f"the date {quoted(match.string)} could be read two ways; "
            f"write {date(year, second, first)} or {date(year, first, second)}"
        )
    return date(year, second, first) if day_first else date(year, first, second)


def _parse_loosely(text: str) -> tuple[datetime, Period]:
    from dateutil import parser

    text = _ZONE_NOISE.sub("", text)
    # What the text leaves out comes from the default, so two defaults show what it states.
    early, late = (
        parser.parse(text, default=default, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 12, 28, 23))
    )
    if early.year != late.year:
        raise InputError(f"the date {quoted(text)} has no year; write it like 2024-03-10")
    if early.month != late.month or early.day != late.day:
        # "March 45" or "2024 10:30" is more likely a slip than a month or a year.
        if early.month != late.month or early.hour == late.hour or str(early.year) not in text:
            raise ValueError(text)
        return early, "month"
    return early, "instant" if early.hour == late.hour else "day"


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None or name in time.tzname:
        return None
    if name not in _ZONE_HOURS:
        raise InputError(f"cannot tell which time zone {name} is; write an offset like +01:00")
    return timezone(timedelta(hours=_ZONE_HOURS[name]))


def _last_moment(start: datetime, period: Period) -> datetime:
    if period == "instant":
        return start
    if period == "day":
        following = start + timedelta(days=1)
    elif period == "month":
        following = (start + timedelta(days=31)).replace(day=1)
    else:
        following = start.replace(year=start.year + 1)
    return following - timedelta(microseconds=1)
