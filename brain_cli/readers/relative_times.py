"""Reads a time as it is typed at the command line, where it may be `7d` or `last friday`."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from brain_cli.errors import InputError
from brain_cli.readers.times import stated_time

_LONGEST = 60
_MONTH = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")


def parse_time(text: str, *, end_of_period: bool = False, now: datetime | None = None) -> datetime:
    """With `end_of_period`, a day, week, month or year means its last microsecond."""
    words = " ".join(text.lower().split())
    if len(words) <= _LONGEST and re.search("[a-z]", words) and not re.search(r"\d{4}", words):
        with suppress(ValueError, OverflowError):
            read = _latest if _MONTH.search(words) else _relative
            text = read(words, now or datetime.now(), end_of_period) or text
    try:
        return stated_time(text, end_of_period=end_of_period)
    except InputError as error:
        more = ", or like 7d, friday or last month" * ("write it like" in str(error))
        raise InputError(f"{error}{more}") from None


def _latest(words: str, now: datetime, _: bool) -> str | None:
    """A day or a month with no year is the last one that has begun."""
    for year in (now.year, now.year - 1):
        with suppress(InputError):
            if stated_time(f"{words} {year}") <= now.astimezone():
                return f"{words} {year}"
    return None


def _relative(words: str, now: datetime, end_of_period: bool) -> str | None:
    """The same time, in figures."""
    import parsedatetime

    constants = parsedatetime.Constants("en_US", usePyICU=False)
    constants.DOWParseStyle, constants.CurrentDOWParseStyle = -1, True
    calendar = parsedatetime.Calendar(constants, version=parsedatetime.VERSION_CONTEXT_STYLE)
    words += " ago" * bool(re.fullmatch(r"\d+ ?(?![ap]m)[a-z]+", words))
    if [found[-1] for found in calendar.nlp(words, now) or ()] != [words]:
        return None
    moment, context = calendar.parseDT(words, now)
    if context.hasTime or not context.hasDate:
        return str(moment.isoformat()) if context.hasTime else None
    day, unit = moment.date(), words.rpartition(" ")[2]
    if unit == "week":
        day += timedelta(6 * end_of_period - day.weekday())
    elif (
        words.startswith("last ") and unit not in ("month", "year") and (now.date() - day).days > 7
    ):
        day += timedelta(7)  # The library means the Friday of last week.
    return str(day.strftime({"month": "%Y-%m", "year": "%Y"}.get(unit, "%Y-%m-%d")))
