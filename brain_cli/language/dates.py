"""Reads the dates that running English mentions, against the day on which it was said.

Libraries that do this take longer to import than a whole search.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_VAGUE_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3}
_NEAR_DAYS = {"the day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1}
_SHIFTS = {"last": -1, "this": 0, "next": 1}

MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)"
_UNIT = r"(?P<unit>day|weekend|week|month|year)"
COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join([*_NUMBERS, *sorted(_VAGUE_NUMBERS, reverse=True)])})"

Days = tuple[date, date]


class Period(NamedTuple):
    first: date
    last: date
    words: str
    relative: bool

    def days_to(self, first: date, last: date) -> int:
        """0 if the two overlap; negative if the other one is earlier."""
        if last < self.first:
            return (last - self.first).days
        return max((first - self.last).days, 0)


def days_of_month(year: int, month: int) -> Days:
    """The month may be out of range: month 0 is the December before."""
    start, end = (date(year + (m - 1) // 12, (m - 1) % 12 + 1, 1) for m in (month, month + 1))
    return start, end - timedelta(1)


def shifted(today: date, unit: str, by: int) -> Days:
    monday = today - timedelta(today.weekday()) + timedelta(weeks=by)
    if unit == "day":
        return today + timedelta(by), today + timedelta(by)
    if unit in ("week", "weekend"):
        return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)
    if unit == "month":
        return days_of_month(today.year, today.month + by)
    return date(today.year + by, 1, 1), date(today.year + by, 12, 31)


def count_of(word: str) -> int:
    return int(word) if word.isdigit() else _VAGUE_NUMBERS.get(word) or _NUMBERS.index(word) + 1


def _calendar(parts: dict[str, str], today: date) -> Days:
    if "month" not in parts:
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    name = parts["month"]
    month = int(name) if name.isdigit() else MONTHS.index(name[:3]) + 1
    year = int(parts.get("year") or today.year - (month > today.month))
    if "day" not in parts:
        return days_of_month(year, month)
    return date(year, month, int(parts["day"])), date(year, month, int(parts["day"]))


def _weekday(parts: dict[str, str], today: date) -> Days:
    ahead = (WEEKDAYS.index(parts["weekday"]) - today.weekday()) % 7
    return shifted(today, "day", (ahead or 7) if parts["shift"] == "next" else ahead - 7)


def _past(parts: dict[str, str], today: date) -> Days:
    days = {"day": 1, "weekend": 7, "week": 7, "month": 31, "year": 366}[parts["unit"]]
    return today - timedelta(days * count_of(parts.get("count", "1"))), today


_Reader = Callable[[dict[str, str], date], Days]
_FORMS: tuple[tuple[str, _Reader], ...] = (
    (rf"{YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar),
    (rf"{DAY} (?:of )?{MONTH}(?:,? ?{YEAR})?", _calendar),
    (rf"{MONTH} {DAY}(?!\d)(?:,? ?{YEAR})?", _calendar),
    (rf"{MONTH},? (?:of )?{YEAR}", _calendar),
    (rf"(?:in|during|last|early|late) {MONTH}", _calendar),
    (rf"(?:in|during|of|summer|winter|spring|autumn|fall) {YEAR}", _calendar),
    (
        rf"(?P<name>{'|'.join(_NEAR_DAYS)}|today|tonight|this (?:morning|afternoon|evening))",
        lambda parts, today: shifted(today, "day", _NEAR_DAYS.get(parts["name"], 0)),
    ),
    (rf"(?:the last|past) (?:{COUNT} )?{_UNIT}s?(?! of| before)", _past),
    (
        rf"(?P<shift>last|this|next) {_UNIT}(?! of| before)",
        lambda parts, today: shifted(today, parts["unit"], _SHIFTS[parts["shift"]]),
    ),
    (rf"(?P<shift>last|next) (?P<weekday>{'|'.join(WEEKDAYS)})(?! of)", _weekday),
    (
        rf"{COUNT} {_UNIT}s? ago",
        lambda parts, today: shifted(today, parts["unit"], -count_of(parts["count"])),
    ),
)


def periods(text: str, today: date) -> list[Period]:
    """In order of precision. Words are read once, by the first form that fits them."""
    found: list[Period] = []
    text = text.lower()
    for pattern, read in _FORMS:
        for match in re.finditer(rf"\b{pattern}\b", text):
            parts = {name: value for name, value in match.groupdict().items() if value}
            try:
                first, last = read(parts, today)
            except (ValueError, OverflowError):
                continue
            found.append(Period(first, last, match.group(), read is not _calendar))
            text = text[: match.start()] + "|" * len(match.group()) + text[match.end() :]
    return found


def spelled_out(text: str, written: date) -> list[str]:
    """What "yesterday" and its like meant on the day that the text was written."""
    return [
        f"“{period.words}” is {in_words(period.first)}"
        + (f" to {in_words(period.last)}" if period.last != period.first else "")
        for period in periods(text, written)
        if period.relative
    ][:2]


def in_words(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
