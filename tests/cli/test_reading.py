"""What `ask` does beyond finding a note, with the reader that ships."""

from datetime import datetime, timedelta

import pytest

from brain_cli.errors import EncoderError

BACKGROUND = (
    "The boiler is serviced in March",
    "gym locker 212",
    "Oskar recommended the Thai place",
)


def add_in_order(brain, *texts):
    records = [
        {"text": text, "at": f"2025-{month:02}-10T09:00:00"}
        for month, text in enumerate((*BACKGROUND, *texts), 1)
    ]
    return [entry["id"] for entry in brain.add_records(records)["added"][len(BACKGROUND) :]]


def test_a_change_in_other_words_is_followed_and_the_old_value_is_history(brain):
    old, new = add_in_order(
        brain, "our vet is dr okoro", "switched vets from dr okoro to dr lindqvist"
    )
    reply = brain.ask("who is our vet?")
    assert "lindqvist" in reply["answer"]
    assert "okoro" not in reply["answer"]
    assert reply["values"] == [{"text": "dr lindqvist", "source": new}]
    assert [(was["text"], was["source"]) for was in reply["earlier"]] == [("dr okoro", old)]
    assert 'was "dr okoro" (10 Apr 2025)' in brain("ask", "who is our vet?").out


def test_a_one_off_changes_nothing(brain):
    add_in_order(brain, "bins go out tuesday", "bins go out friday just this week, holiday")
    assert brain.answer("what day do the bins go out") == "bins go out tuesday"


def test_a_list_is_gathered_with_a_source_for_each_value(brain):
    quotes = (
        "fence quote from Harker: £900",
        "Pell quoted £1,150 for the fence",
        "third fence quote, Dunn, £780",
    )
    ids = add_in_order(brain, *quotes)
    reply = brain.ask("what quotes did we get for the fence")
    assert reply["answer"] == "\n".join(quotes)
    assert [value["source"] for value in reply["values"]] == ids


def test_the_last_of_a_series_comes_with_its_date_and_the_events_all_stay(brain):
    ids = add_in_order(
        brain,
        "oil change at 41,000",
        "had the oil changed, 47,200 miles",
        "oil change done, 53,900",
    )
    assert brain.answer("when was the last oil change") == "oil change done, 53,900 (10 Jun 2025)"
    assert {brain.show(id_)["status"] for id_ in ids} == {"current"}


def test_two_notes_are_joined(brain):
    who, number = add_in_order(brain, "our plumber is Osric", "Osric's number is 555-0142")
    reply = brain.ask("what's the plumber's number")
    assert reply["values"] == [{"text": "555-0142", "source": number}]
    assert who in [source["id"] for source in reply["sources"]]


@pytest.mark.parametrize(
    ("note", "question"),
    [
        ("the Volvo's plate is KX19 TRD", "what's the Fiat's plate"),
        ("my passport expires in June 2031", "what's my passport number"),
    ],
)
def test_a_near_miss_is_refused(brain, note, question):
    add_in_order(brain, note)
    reply = brain.json("ask", question, status=3)
    assert (reply["answer"], reply["values"], reply["sources"]) == (None, [], [])


def test_short_of_sure_it_shows_the_closest_statement(brain, monkeypatch):
    monkeypatch.setattr("brain_cli.core.answer.compose.ENOUGH", 1.0)
    monkeypatch.setattr("brain_cli.core.answer.compose._SURELY_WAS", 1.0)
    add_in_order(brain, "Spare key is in the shed. The ladder is in the loft.")
    shown = brain("ask", "where is the ladder", status=3).out
    assert shown.startswith("I'm not sure. The closest I have:\n  The ladder is in the loft.\n")


def test_a_later_note_that_may_have_changed_it_is_the_next_source(brain, monkeypatch):
    monkeypatch.setattr("brain_cli.core.answer.compose.WORTH_SHOWING", 0.0)
    old, later = add_in_order(brain, "choir is on mondays", "choir might move to wednesdays")
    reply = brain.ask("what day is choir")
    assert [source["id"] for source in reply["sources"][:2]] == [old, later]
    assert reply["maybe_changed_by"] == later
    assert "may have changed it: choir might move" in brain("ask", "what day is choir").out


def test_a_later_note_on_something_else_casts_no_doubt(brain, monkeypatch):
    monkeypatch.setattr("brain_cli.core.answer.compose.WORTH_SHOWING", 0.0)
    add_in_order(brain, "spare key is under the blue pot", "stopcock is behind the washing machine")
    reply = brain.ask("where is the spare key?")
    assert (len(reply["sources"]), reply["maybe_changed_by"]) == (2, None)


def test_a_yes_or_no_question_quotes_what_settles_it(brain):
    add_in_order(
        brain,
        "Called the landlord today. Pets are not allowed in the flat. Rent is due on the 1st.",
    )
    assert brain.answer("are pets allowed?") == "Pets are not allowed in the flat."


def test_markup_is_shown_as_text(brain):
    add_in_order(brain, "The **router** is in the [[Rooms/Attic|attic]]")
    assert brain.answer("where is the router") == "The router is in the attic"


def test_a_period_lists_its_notes_oldest_first(quick):
    monday = datetime.now() - timedelta(days=datetime.now().weekday() + 7)
    for days, text in ((2, "Painted the hall"), (0, "Fixed the gate"), (-9, "Sold the bike")):
        quick.add(text, "--at", f"{monday + timedelta(days=days):%F}")
    lines = quick.answer("what did I do last week?").splitlines()
    assert [line.partition(": ")[2] for line in lines] == ["Fixed the gate", "Painted the hall"]


def test_a_follow_up_with_its_own_subject_drops_the_last_one(brain):
    add_in_order(brain, "The Apollo frontend is React")
    brain.ask("what is the Apollo frontend?")
    reply = brain.ask("when is the boiler serviced?", "-c")
    assert reply["answer"] == "The boiler is serviced in March"
    assert "Apollo" not in brain.show(reply["episode"])["question"]


def test_an_insight_about_questions_is_never_an_answer(brain):
    add_in_order(brain)
    for _ in range(3):
        brain.ask("where is the spare key?")
    brain("sleep")
    assert "Asked 3 times" in brain.show("insights")[0]["text"]
    assert brain.answer("where is the spare key?") is None


def test_notes_in_another_language_are_matched_by_their_words(brain):
    brain.add("Der Ersatzschlüssel liegt unter dem blauen Blumentopf")
    brain.add("Die Mülltonnen werden dienstags geleert")
    assert "Blumentopf" in brain.answer("Wo liegt der Ersatzschlüssel?")


def test_without_the_reader_it_answers_and_says_so(brain, monkeypatch):
    def fail(_):
        raise EncoderError("The reader does not load")

    monkeypatch.setattr("brain_cli.encoders.cache.ModelCache.reader", fail)
    add_in_order(brain)
    result = brain("ask", "when is the boiler serviced?")
    assert result.out.startswith("The boiler is serviced in March")
    assert "less well" in result.err


def test_the_first_of_a_series_is_the_earliest(brain):
    add_in_order(brain, "ran a 10k in 61:20", "10k race today, 57:45", "another 10k, 54:02")
    assert brain.answer("what was my time in my first 10k").startswith("ran a 10k in 61:20")


@pytest.mark.parametrize("slept", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "question", "then", "now"),
    [
        ("my manager is helen", "helen left, reporting to dmitri now", "who {} my manager",
         "helen", "dmitri"),
        ("standup is at 9:30", "standup moved to 10:00", "what time {} standup", "9:30", "10:00"),
    ],
)  # fmt: skip
def test_a_question_about_then_gets_the_value_of_then(brain, slept, old, new, question, then, now):
    brain.add(old, "--at", "2025-02-11")
    brain.add(new, "--at", "2025-08-04")
    if slept:
        brain("sleep")
    assert brain.answer(question.format("was") + " in april 2025?") == old
    assert now in brain.answer(question.format("was") + " in october 2025?")
    assert then not in brain.ask(question.format("is"))["values"][0]["text"]


def test_a_list_of_days_is_quoted_whole(brain):
    add_in_order(brain, "swimming is tues and thurs 7am")
    assert brain.answer("when is swimming?") == "swimming is tues and thurs 7am"


def test_a_day_that_opens_a_clause_is_not_part_of_a_list(brain):
    add_in_order(brain, "green bins go out monday, tuesday is glass recycling")
    assert brain.answer("when do the green bins go out?") == "green bins go out monday"


@pytest.mark.parametrize(
    ("first", "later", "question"),
    [
        ("bike lock 7731", "took the spare key back, it's in the lockbox now, code 5502",
         "bike lock code?"),
        ("haircut at marco's, 22 quid", "dentist appt 6 jan 2:30pm",
         "when did i last get a haircut?"),
        ("wifi password is tangerine88", "tom's wifi password is yorkie123",
         "what's the wifi password?"),
    ],
)  # fmt: skip
def test_a_later_note_about_something_else_does_not_take_over(brain, first, later, question):
    add_in_order(brain, first, later)
    reply = brain.ask(question)
    assert (reply["answer"].startswith(first), reply["earlier"]) == (True, [])


def test_a_terse_correction_does_not_answer_for_another_owner(brain):
    add_in_order(brain, "changed wifi pw to blueHeron!42", "tom's wifi pw is yorkie123")
    brain.ask("what's the wifi password?")
    brain("correct", "no, it's greyHeron!42")
    assert "yorkie123" in brain.answer("what's tom's wifi password?")


def test_a_maybe_does_not_mark_the_answer_as_earlier(brain):
    add_in_order(
        brain, "car insurance with admiral", "thinking about switching car insurance to aviva"
    )
    assert "earlier" not in brain("ask", "who is my car insurance with?").out


def test_a_list_keeps_a_member_that_names_whose_it_is(brain):
    add_in_order(brain, "oskar's book tip: Piranesi", "nadia's book tip: Middlemarch")
    answer = brain.answer("which book tips have I had?")
    assert ("Piranesi" in answer, "Middlemarch" in answer) == (True, True)
