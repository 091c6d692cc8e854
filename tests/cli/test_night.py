"""What sleep's reading changes, and how the user settles what it only proposes."""

import json
from datetime import date, timedelta

import pytest

from brain_cli.core.revisions import review
from brain_cli.core.sleep import read, revise
from brain_cli.store.store import Store
from tests.shell import EXAMPLE_NOTES
from tests.terminal import Terminal


@pytest.fixture
def notes(brain):
    return [
        brain.add("garage keypad 4417, shed padlock 2093", "--at", "2025-03-04"),
        brain.add("changed the shed padlock to 8861", "--at", "2026-01-12"),
    ]


@pytest.fixture
def proposed(brain, notes, monkeypatch):
    monkeypatch.setattr(revise, "SURE", 1.0)
    brain("sleep")
    return notes


def test_a_sure_change_is_applied_to_its_value_alone_and_everywhere(brain, notes):
    old, new = notes
    operation = brain.json("sleep")["operation"]
    assert brain.show(old)["current_text"] == "garage keypad 4417, shed padlock 8861"
    assert brain.show(new)["current_text"] == "changed the shed padlock to 8861"
    assert [hit["id"] for hit in brain.hits("shed padlock")] == [new, old]
    answer = brain.ask("what is the shed padlock code?")
    assert (answer["answer"], answer["sources"][0]["id"]) == (
        "changed the shed padlock to 8861",
        new,
    )
    assert [one["text"] for one in answer["earlier"]] == ["2093"]
    assert brain.answer("garage keypad code") == "garage keypad 4417"
    assert "2093" in brain.answer("shed padlock", "--as-of", "2025-12-31")
    exported = [json.loads(line) for line in brain("export").out.splitlines()]
    assert any(line.get("type") == "replaces" for line in exported)
    assert "“shed padlock 2093” is now “8861”" in brain("show", "today").out
    brain("undo", operation)
    assert "2093" in brain.show(old)["current_text"]


def test_a_note_that_said_only_that_is_superseded_and_still_lends_its_subject(brain, monkeypatch):
    monkeypatch.setattr(revise, "SURE", revise.WORTH_ASKING)
    old = brain.add("my dentist is dr abernathy", "--at", "2025-03-04")
    new = brain.add("switched from dr abernathy to dr voskuijlen", "--at", "2026-01-12")
    brain("sleep")
    assert brain.show(old)["superseded_by"] == new
    answer = brain.ask("who is my dentist?")
    assert [value["text"] for value in answer["values"]] == ["dr voskuijlen"]
    assert "abernathy" not in answer["answer"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("bins go out on tuesday", "bins go out friday this week, holiday"),
        ("I am allergic to penicillin", "I am allergic to walnuts"),
        ("The Atlas server is on port 8080", "The Orion server is on port 9090"),
        ("my dentist is dr abernathy", "mum's dentist is dr okoro"),
        ("oil change at 41,300 miles", "oil change at 46,900 miles"),
        ("changed the oil, 41,300 miles", "changed the oil today, 46,900 miles"),
        ("Van in for oil, 66,050 mi", "Van's oil changed, 84,900"),
        ("weighed in at 82.4 kg", "weighed in at 80.9 kg"),
    ],
)
def test_what_only_looks_like_a_change_is_not_applied(brain, earlier, later):
    old = brain.add(earlier, "--at", "2025-03-04")
    brain.add(later, "--at", "2026-01-12")
    brain("sleep")
    assert brain.edges(old, "replaces") == []


def test_a_change_lapses_when_its_note_is_edited_or_forgotten(brain, notes):
    old, new = notes
    brain("sleep")
    brain("edit", new, EDITOR=brain.editor('echo "oiled the shed door" > "$1"'))
    assert ("2093" in brain.show(old)["current_text"], brain.edges(old, "replaces")) == (True, [])
    brain("forget", new, "--yes")
    assert b"8861" not in brain.bytes_on_disk()


def test_a_change_that_the_user_took_back_is_not_made_again(brain, notes):
    old, new = notes
    brain("sleep")
    brain("edit", old, "--status", "current")
    brain("edit", new, "--tag", "shed")
    brain("sleep")
    assert ("2093" in brain.show(old)["current_text"], brain.show("conflicts")) == (True, [])


def test_without_a_terminal_review_lists_the_conflicts(brain, proposed):
    (conflict,) = brain.json("review")["conflicts"]
    assert [conflict["older"]["id"], conflict["newer"]["id"]] == proposed
    assert (conflict["was"], conflict["now"]) == ("2093", "8861")
    assert brain("review").out == brain("show", "conflicts").out


@pytest.mark.parametrize(
    ("key", "old_code", "new_status", "left", "shift"),
    [
        ("n", "8861", "current", 0, 1),
        ("o", "2093", "superseded", 0, -1),
        ("b", "2093", "current", 0, -1),
        ("s", "2093", "current", 1, 0),
    ],
)
def test_one_key_settles_a_conflict_for_good_and_moves_the_threshold(
    brain, proposed, key, old_code, new_status, left, shift
):
    old, new = proposed
    terminal = Terminal(brain, "review")
    assert "8861" in terminal.read_until("[q]uit: ")
    terminal.press(key)
    terminal.finish()
    brain("edit", new, "--tag", "shed")
    brain("sleep")
    assert brain.show(old)["current_text"] == f"garage keypad 4417, shed padlock {old_code}"
    assert (brain.show(new)["status"], len(brain.show("conflicts"))) == (new_status, left)
    learned = review.shift(store := Store.open(brain.db, lambda: None))
    store.close()
    assert (learned > 0) - (learned < 0) == shift


def test_a_large_import_is_read_newest_first_within_a_budget(brain, monkeypatch):
    monkeypatch.setattr(read, "PARTS_A_NIGHT", 2)
    tasks = ["book the car in for its MOT", "buy stamps", "order more toner"]
    brain.add_records({"text": text, "at": f"2026-03-0{n + 1}"} for n, text in enumerate(tasks))
    assert "1 older note left to read" in brain("sleep").out
    assert [todo["text"] for todo in brain.show("todos")] == tasks[:0:-1]
    assert brain.json("show")["unread"] == 1


def test_a_question_that_had_no_answer_is_answered_in_the_morning(brain):
    brain.add("Oil the hinge")
    brain("ask", "what is the wifi password?", status=3)
    note = brain.add("the wifi password is maple77")
    brain("sleep")
    assert brain.json("show", "today")["answered"] == [
        {
            "question": "what is the wifi password?",
            "answer": "the wifi password is maple77",
            "note": note,
        }
    ]
    brain("forget", note, "--yes")
    assert brain.json("show", "today")["answered"] == []


def test_an_older_note_that_bears_on_this_weeks_is_brought_back(brain):
    old = brain.add("My sourdough starter only rises when it is warm", "--at", "2020-01-01")
    brain.add("The car takes diesel", "--at", "2020-01-01")
    brain.add("My sourdough starter would not rise in the cold")
    assert brain.json("show", "today")["related"]["id"] == old


def test_a_name_that_recurs_has_a_page_of_what_stands(quick):
    first = quick.add("priya owns billing, marco owns search", "--at", "2025-01-01")
    second = quick.add(
        "Standup\n- priya is on extension 4411\n- lunch is late", "--at", "2025-06-01"
    )
    quick("edit", quick.add("priya sits by the door"), "--status", "archived")
    assert [(s["text"], s["source"]) for s in quick.json("show", "Priya")["statements"]] == [
        ("priya is on extension 4411", second),
        ("priya owns billing", first),
    ]
    quick.ask("priya extension")
    correction = quick.json("correct", "no, 4412")["correction"]["id"]
    newest, _ = quick.json("show", "priya")["statements"]
    assert (newest["text"], newest["source"]) == ("priya is on extension 4412", correction)
    quick("show", "marco", status=3)


def test_the_check_counts_wrong_answers_and_says_how_few_it_rests_on(brain):
    brain.add("The gate code is 1111")
    brain.add("The bins go out on Tuesday")
    brain.ask("what is the gate code?")
    brain("correct", "no, 2222")
    brain.ask("when do the bins go out?")
    brain("feedback", "bad")
    assert "Asked 2 of them again, and 1 came out right. So few" in brain("sleep").out


def test_only_the_same_question_is_counted_as_asked_again(quick):
    quick.add("The billing service runs on port 8080 in the staging cluster")
    for question in ("billing", "ledger", "billing", "search", "billing"):
        quick.ask(f"which port does the {question} service use in the staging cluster?")
    quick("sleep")
    assert [insight["text"][:17] for insight in quick.show("insights")] == ["Asked 3 times on "]


@pytest.mark.parametrize(
    ("earlier", "later", "reading"),
    [
        ("Atlas standup is at 9:30, in room Oak", "Atlas standup moved to 10:00", "at 10:00,"),
        ("Atlas uses Postgres 14. Ask Ana", "Upgraded Atlas to Postgres 16", "Postgres 16."),
        ("garage rent is 60. Pay by card", "rent is now 900", "is 60."),
    ],
)
def test_a_change_that_is_announced_in_the_same_words(brain, earlier, later, reading):
    old = brain.add(earlier, "--at", "2025-03-04")
    brain.add(later, "--at", "2026-01-12")
    brain("sleep")
    assert reading in (brain.show(old).get("current_text") or earlier)


def test_a_change_that_is_still_to_come_is_only_proposed(brain):
    old = brain.add("Rent is 1200 a month", "--at", "2025-03-04")
    brain.add(f"Rent goes up to 1300 a month from {date.today() + timedelta(70):%B}")
    brain("sleep")
    assert (brain.show(old)["status"], len(brain.show("conflicts"))) == ("current", 1)


def test_an_appointment_comes_on_its_new_day_and_not_once_cancelled(brain):
    first, second = (date.today() + timedelta(days) for days in (5, 7))
    brain.add(f"Dentist appointment on {first.day} {first:%B} at 10am", "--at", "7d")
    brain.add(f"Dentist appointment moved to {second.day} {second:%B} at 2pm", "--at", "1d")
    brain("sleep")
    assert [one["day"] for one in brain.show("today")["coming"]] == [str(second)]
    brain.add(f"Dentist appointment on {second.day} {second:%B} is cancelled")
    assert brain.show("today")["coming"] == []


def test_half_of_a_todo_does_not_close_it(brain):
    brain.add("todo: buy stamps, post the parcel", "--at", "1d")
    brain.add("Bought stamps")
    brain("sleep")
    assert len(brain.show("todos")) == 1


def test_a_word_that_is_near_nothing_gets_no_answer_and_one_word_no_padding(brain):
    rent = brain.add("Rent is 1200 a month")
    for text in ("todo: renew passport", "Купить молоко", "Paid the window cleaner"):
        brain.add(text)
    assert (brain.answer("thanks"), brain.found("rent")) == (None, [rent])


def test_an_answer_shows_the_note_that_finished_it(brain):
    brain.add("lent my drill to Tom", "--at", "9 days ago")
    back = brain.add("Tom gave the drill back")
    brain("sleep")
    answer = brain.ask("who has my drill?")
    assert back in (answer["maybe_changed_by"], answer["sources"][0]["id"])


def test_pages_on_different_subjects_do_not_conflict(brain):
    brain("add", EXAMPLE_NOTES)
    brain("sleep", "--only", "read")
    doubted = {conflict["older"]["title"] for conflict in brain.show("conflicts")}
    assert not doubted & {"Stopcock", "Fuse box", "River loop", "Apollo database"}


def test_a_repeat_of_an_event_leaves_the_last_one_as_it_was(brain):
    first = brain.add("haircut at marco's, 22 quid", "--at", "90d")
    brain.add("haircut at marco's again, 24 now")
    brain("sleep")
    assert brain.show(first)["current_text"] == "haircut at marco's, 22 quid"


def test_a_changed_note_is_shown_as_written_too(brain):
    old = brain.add("standup is at 9:30, retro is on friday", "--at", "9d")
    brain.add("standup moved to 10:00")
    brain("sleep")
    assert "As written: standup is at 9:30, retro is on friday" in brain("show", old).out


def test_what_is_coming_shows_a_later_note_that_calls_it_off(brain):
    day = date.today() + timedelta(5)
    brain.add(f"dinner w priya {day.day} {day:%b} at mowgli", "--at", "2d")
    brain.add(f"dinner w tom {day.day} {day:%b} at home", "--at", "2d")
    brain.add("dinner with priya cancelled")
    assert {one["text"] for one in brain.show("today")["coming"]} == {
        f"dinner w priya {day.day} {day:%b} at mowgli (but: dinner with priya cancelled)",
        f"dinner w tom {day.day} {day:%b} at home",
    }


def test_ask_keeps_to_a_decision_that_both_stand(brain):
    brain.add("bike lock 7731", "--at", "300d")
    brain.add("took the spare key back from joan, it's in the lockbox now, code 5502")
    brain("sleep")
    terminal = Terminal(brain, "review")
    terminal.read_until("[q]uit: ")
    terminal.press("b")
    terminal.finish()
    reply = brain.ask("bike lock code?")
    assert (reply["answer"], reply["maybe_changed_by"]) == ("bike lock 7731", None)
