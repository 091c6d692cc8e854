from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_cli.language import deadlines, intentions

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("task", "due"),
    [
        ("call the bank by friday", "2026-03-13"),
        ("send it by Wed", "2026-03-18"),
        ("renew passport before 2 Feb", "2026-02-02"),
        ("book the hall by Jan 5th", "2027-01-05"),
        ("pay it by Friday 27 March", "2026-03-27"),
        ("pay it due 2026-04-01", "2026-04-01"),
        ("file it by 4/15", "2026-04-15"),
        ("file it by 3/4", None),
        ("pay rent by the 1st", "2026-04-01"),
        ("ring mum tomorrow", "2026-03-12"),
        ("do it in two weeks", "2026-03-25"),
        ("by end of the month", "2026-03-31"),
        ("by end of april", "2026-04-30"),
        ("return what I bought last friday", None),
        ("buy 2 sun hats", None),
        ("by 31 feb", None),
    ],
)
def test_a_due_day_is_read_against_the_day_it_was_written(task, due):
    assert deadlines.due(task, WEDNESDAY) == (due and date.fromisoformat(due))


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("dentist tues 3pm", ["2026-03-17"]),
        ("dentist moved from march 20 to march 24", ["2026-03-24"]),
        ("saw Tom on friday", []),
        ("went to Leeds on 2 March", []),
        ("swimming every thursday", []),
        ("Birthdays\n- Ana 2 feb 1990\n- Bo march 14", ["2027-02-02", "2026-03-14"]),
        ("mot 20 march, haircut 22 march", ["2026-03-20", "2026-03-22"]),
        ("```\nrun 2026-04-01\n```\nso it goes", []),
    ],
)
def test_only_days_to_come_are_found(text, days):
    found = deadlines.in_note(text, WEDNESDAY)
    assert [str(upcoming.next_from(WEDNESDAY)) for _, upcoming in found] == days


@pytest.mark.parametrize(
    ("text", "tasks"),
    [
        (
            "- [ ] oil it. Soon\r\n* [x] paint it\r\n",
            [("oil it. Soon", "open"), ("paint it", "checked")],
        ),
        ("todo: renew passport", [("renew passport", "open")]),
        ("Nice day. TODO - ring Al", [("ring Al", "open")]),
        ("## To do\n- milk\n- eggs\n\n## Notes\n- rain", [("milk", "open"), ("eggs", "open")]),
        ("rain again, need to fix the roof", [("need to fix the roof", "announced")]),
        ("you need to hold the button", []),
        ("it must be the fuse", []),
        ("```\n- [ ] an example\n# TODO: tidy\n```", []),
        ("- [x](https://example.org) is a link", []),
    ],
)
def test_to_dos_are_found_by_their_form(text, tasks):
    assert [(task.place.of(text), task.form) for task in intentions.tasks(text)] == tasks


WORDS = "by|the|31st|29|feb|9999|2026|/|-|[ ]|todo:|need to|in|999|months|friday|born|\n|.|İ|```| "


@given(
    st.lists(st.sampled_from(WORDS.split("|"))).map(" ".join),
    st.dates(date(1970, 1, 1), date(2200, 1, 1)),
)
def test_what_is_found_lies_within_the_text_and_is_not_long_past(text, written):
    assert all(task.place.of(text).strip() for task in intentions.tasks(text))
    for place, upcoming in deadlines.in_note(text, written):
        assert place.of(text).strip()
        assert upcoming.next_from(written) >= written
