from datetime import date, timedelta

import pytest

from brain_cli.errors import InputError
from brain_cli.readers import parse_time

pytestmark = pytest.mark.usefixtures("in_new_york")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024", "2024-01-01T00:00:00-05:00"),
        ("2024-07", "2024-07-01T00:00:00-04:00"),
        ("May 2023", "2023-05-01T00:00:00-04:00"),
        ("3 Mar 2026", "2026-03-03T00:00:00-05:00"),
        ("March 3rd, 2026 2pm", "2026-03-03T14:00:00-05:00"),
        ("2024/3/4 5:06", "2024-03-04T05:06:00-05:00"),
        ("2024年3月4日", "2024-03-04T00:00:00-05:00"),
        ("13.02.24", "2024-02-13T00:00:00-05:00"),
        ("2/13/2024", "2024-02-13T00:00:00-05:00"),
        ("02/02/2024", "2024-02-02T00:00:00-05:00"),
        ("202403041430", "2024-03-04T14:30:00-05:00"),
        ("1710000000", "2024-03-09T16:00:00+00:00"),
        ("1710000000500", "2024-03-09T16:00:00.500000+00:00"),
        ("2024-03-04T05:06:07Z", "2024-03-04T05:06:07+00:00"),
        ("Tue, 03 Mar 2026 10:00:00 PST", "2026-03-03T10:00:00-08:00"),
        ("Tue Mar 03 2026 10:00:00 GMT+0100 (Central European Time)", "2026-03-03T10:00:00+01:00"),
    ],
)
def test_spellings(text, expected):
    assert parse_time(text).isoformat() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024", "2024-12-31T23:59:59.999999-05:00"),
        ("Feb 2024", "2024-02-29T23:59:59.999999-05:00"),
        ("2024-12", "2024-12-31T23:59:59.999999-05:00"),
        ("2024-03-10", "2024-03-10T23:59:59.999999-04:00"),
        ("10 March 2024", "2024-03-10T23:59:59.999999-04:00"),
        ("2024-03-10 00:00", "2024-03-10T00:00:00-05:00"),
    ],
)
def test_end_of_period(text, expected):
    assert parse_time(text, end_of_period=True).isoformat() == expected


def test_yesterday():
    assert parse_time("Yesterday").date() == date.today() - timedelta(days=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2024", "'01/02/2024' could be read two ways; write 2024-02-01 or 2024-01-02"),
        ("1.2.24 10:00", "two ways"),
        ("2024-02-30", "cannot read '2024-02-30'"),
        ("soon", "like 2024-03-10"),
        ("12", "cannot read"),
        ("", "cannot read"),
        ("0001-01-01", "out of range"),
        ("9999-12-31", "out of range"),
        ("3 Mar 2026 10:00 XYZ", "time zone XYZ"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_time(text)
