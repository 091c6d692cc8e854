"""Reads the day that a sentence looks ahead to, against the day on which it was written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from brain_cli.language import statements
from brain_cli.language.dates import (
    COUNT,
    DAY,
    MONTH,
    MONTHS,
    WEEKDAYS,
    YEAR,
    count_of,
    days_of_month,
    shifted,
)
from brain_cli.model import Range

# A day with no year that is this little behind the note is in the past, not next year.
_RECENT_DAYS = 60
_SPELLED_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues|weds|thurs?|fri"
# These are also words, so they count only after a preposition or before a time.
_SHORT_WEEKDAY = r"mon|tue|wed|thu|sat|sun"
_AHEAD = r"by|before|due|for|to|until|till|next|this|is"
_LOOKS_AHEAD = re.compile(rf"\b(?:{_AHEAD})(?: on| the)?:? +$")
_PAST = re.compile(
    r"\b(?:was|were|had|went|saw|did|got|came|took|met|made|sent|paid|ran|left|said|since|last|ago"
    r"|(?!need|schedul|book|plann|expect|confirm)[a-z]{3,}ed)\b"
)
_YEARLY = re.compile(
    r"\b(?:b-?days?|birthdays?|born|dob|anniversary|renews|annually|yearly|(?:every|each) year)\b"
)
_RULED_OUT = re.compile(r"\b(?:not|instead of|last|every|since|was) +$")
_Parts = dict[str, str]


class Upcoming(NamedTuple):
    day: date
    is_yearly: bool

    def next_from(self, today: date) -> date:
        return _next(self.day.month, self.day.day, today) if self.is_yearly else self.day


def _next(month: int, day: int, earliest: date) -> date:
    """The 29th of February is kept on the 28th."""
    date(2000, month, day)
    ends = (days_of_month(year, month)[1] for year in (earliest.year, earliest.year + 1))
    return next(d for end in ends if (d := end.replace(day=min(day, end.day))) >= earliest)


def _calendar(parts: _Parts, written: date) -> date:
    name, day = parts["month"], int(parts["day"])
    month = int(name) if name.isdigit() else MONTHS.index(name[:3]) + 1
    if year := parts.get("year"):
        return date(int(year), month, day)
    return _next(month, day, written - timedelta(_RECENT_DAYS))


def _figures(parts: _Parts, written: date) -> date:
    """3/4 is left unread, since it may be March or April."""
    month, day = sorted((parts["one"], parts["other"]), key=int)
    if int(day) <= 12 and int(month) != int(day):
        raise ValueError(parts)
    return _calendar(parts | {"month": month, "day": day}, written)


def _weekday(parts: _Parts, written: date) -> date:
    wanted = next(n for n, name in enumerate(WEEKDAYS) if name[:3] == parts["weekday"][:3])
    return written + timedelta((wanted - written.weekday()) % 7 or 7)


def _day_of_month(parts: _Parts, written: date) -> date:
    day = int(parts["day"])
    return shifted(written, "month", day < written.day)[0].replace(day=day)


def _from_now(parts: _Parts, written: date) -> date:
    count = count_of(parts["count"])
    if parts["unit"] != "month":
        return written + timedelta(count * (7 if parts["unit"] == "week" else 1))
    last = shifted(written, "month", count)[1]
    return last.replace(day=min(written.day, last.day))


def _end_of_month(parts: _Parts, written: date) -> date:
    month = MONTHS.index(parts["month"][:3]) + 1
    return days_of_month(written.year + (month < written.month), month)[1]


_Form = tuple[str, Callable[[_Parts, date], date]]
_DAYS: tuple[_Form, ...] = (
    (rf"{YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar),
    (rf"(?<![:.]){DAY} (?:of )?{MONTH}(?! \d\d?\b(?![:.]\d| ?[ap]m))(?:,? {YEAR})?", _calendar),
    (rf"{MONTH}\.? (?:the )?{DAY}(?![\d:])(?:,? {YEAR})?", _calendar),
    (rf"(?<!/)(?!24/7)(?P<one>\d\d?)/(?P<other>\d\d?)(?:/{YEAR})?(?!/)", _figures),
    (r"(?:on|by|before|due|to|for) the (?P<day>\d\d?)(?:st|nd|rd|th)(?! floor)", _day_of_month),
    (rf"(?P<weekday>{_SPELLED_WEEKDAY})(?! (?:morning|afternoon|evening|night)s)", _weekday),
    (rf"(?:{_AHEAD}|on) (?P<weekday>{_SHORT_WEEKDAY})", _weekday),
    (rf"(?P<weekday>{_SHORT_WEEKDAY})(?= (?:at )?\d)", _weekday),
    (r"tomorrow|tmrw", lambda _, written: written + timedelta(1)),
    (rf"in {COUNT} (?P<unit>day|week|month)s?", _from_now),
)  # fmt: skip
_LOOSER_DEADLINES: tuple[_Form, ...] = (
    (r"today|tonight|eod", lambda _, written: written),
    (rf"end of {MONTH}", _end_of_month),
    (
        r"(?:end of (?:the )?|this |(?P<next>next) )(?P<unit>weekend|week|month|year)",
        lambda parts, written: shifted(written, parts["unit"], "next" in parts)[1],
    ),
    (
        rf"(?:by|before) {MONTH}",
        lambda parts, written: _end_of_month(parts, written).replace(day=1),
    ),
    (rf"in {MONTH}", _end_of_month),
)
_MAY_NAME_A_DAY = re.compile(
    "|".join(re.sub(r"\?P<\w+>", "?:", rf"\b(?:{form})\b") for form, _ in _DAYS)
)


def may_name_a_day(text: str) -> bool:
    return bool(_MAY_NAME_A_DAY.search(text.lower()))


def due(task: str, written: date) -> date | None:
    return next((day for day, _ in _days(task.lower(), written, _DAYS + _LOOSER_DEADLINES)), None)


def starts(text: str, written: date) -> date | None:
    """The day on which "the rent goes up from March" takes effect."""
    match = re.search(r"\b(?:from|starting|as of|effective) ((?:\w+ ?){1,3})", text, re.IGNORECASE)
    is_a_move = match and " to " in text[match.start() :]
    return due(f"by {match[1]}", written) if match and not is_a_move else None


def in_note(text: str, written: date) -> Iterator[tuple[Range, Upcoming]]:
    """Each sentence that names a day to come, or each of its clauses if several do."""
    prose = (part for part in statements.split(text) if part.shape == "prose")
    for sentence, group in groupby(prose, lambda part: part.sentence):
        if not may_name_a_day(sentence.of(text)):
            continue
        parts = list(group)
        above = " ".join(place.of(text) for place in parts[0].lead)
        found = [
            (p.place, day) for p in parts if (day := _upcoming(p.place.of(text), above, written))
        ]
        if len(found) == 1 and sum(may_name_a_day(p.place.of(text)) for p in parts) == 1:
            found = [(Range(parts[0].place.start, sentence.stop), found[0][1])]
        yield from found


def _upcoming(sentence: str, above: str, written: date) -> Upcoming | None:
    """None for what had already happened."""
    text = sentence.lower()
    for day, match in _days(text, written, _DAYS):
        if (
            _YEARLY.search(f"{above.lower()} {text}")
            and {"month", "one"} & match.groupdict().keys()
        ):
            return Upcoming(day, is_yearly=not ("renews" in text and match["year"]))
        is_stated = bool(match.groupdict().get("year")) or match.group().startswith(
            ("tomorrow", "tmrw")
        )
        looks_ahead = _LOOKS_AHEAD.search(text, 0, match.start()) or re.match(
            rf"(?:{_AHEAD}) ", match.group()
        )
        is_near_date = "month" in match.groupdict() and (day - written).days <= 2 * _RECENT_DAYS
        if day >= written and (is_stated or looks_ahead or is_near_date or not _PAST.search(text)):
            return Upcoming(day, False)
    return None


def _days(
    text: str, written: date, forms: tuple[_Form, ...]
) -> Iterator[tuple[date, re.Match[str]]]:
    """By the most exact form that fits. In "from the 9th to the 12th" the later one is meant."""
    for pattern, read in forms:
        matches = list(re.finditer(rf"\b(?:{pattern})\b", text))
        found = []
        for match in matches[len(matches) > 1 and text.endswith("from ", 0, matches[0].start()) :]:
            parts = {name: value for name, value in match.groupdict().items() if value}
            try:
                found += (
                    []
                    if _RULED_OUT.search(text, 0, match.start())
                    else [(read(parts, written), match)]
                )
            except (ValueError, OverflowError):
                continue
        if found:
            yield from found
            return
