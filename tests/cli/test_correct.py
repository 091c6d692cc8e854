import pytest

HOUSE = """Bins go out on Monday.
The stopcock is under the kitchen sink.
The boiler is serviced in March.
The window cleaner comes every six weeks."""


@pytest.fixture(params=["awake", "slept"])
def later(request, brain):
    """What holds at the next command must hold after a sleep too."""
    return lambda: request.param == "slept" and brain("sleep")


def test_a_terse_correction_holds_for_other_wordings(brain, later):
    old = brain.add("The team meeting is on Tuesday")
    brain.add("The team lunch is on Friday")
    brain.ask("when is the team meeting?")
    assert brain.json("correct", "No, it's Thursday")["superseded"] == [old]
    later()
    assert brain.answer("which day does the team meet") == "The team meeting is on Thursday"
    assert brain.answer("when is the team lunch?") == "The team lunch is on Friday"
    assert brain.show(old)["text"] == "The team meeting is on Tuesday"


def test_a_correction_touches_no_neighbouring_question(brain, later):
    for text in ("The Apollo frontend is React", "The Apollo backend is Python",
                 "The Zeus frontend is Vue"):  # fmt: skip
        brain.add(text)
    brain.ask("what is the Apollo frontend?")
    brain("correct", "No, it's Svelte")
    later()
    assert brain.answer("what is the Apollo backend?") == "The Apollo backend is Python"
    assert brain.answer("what is the zeus frontend?") == "The Zeus frontend is Vue"
    assert brain.answer("what is the Hermes frontend?") is None


def test_an_addition_joins_the_answer(brain, later):
    brain.add("To plot the sales data, load it with pandas and call plot()")
    brain.ask("how do I plot the sales data?")
    assert brain.json("correct", "also drop missing values before plotting")["superseded"] == []
    later()
    assert brain.answer("how should I chart the sales data") == (
        "To plot the sales data, load it with pandas and call plot()\n"
        "also drop missing values before plotting"
    )


def test_a_correction_after_no_answer_supplies_one(brain, later):
    note = brain.add("The boiler is serviced in March")
    assert not brain.ask("what is the wifi password?")["found"]
    assert "Now answers" in brain("correct", "hunter2").out
    later()
    assert brain.answer("what's the password for the wifi") == "hunter2"
    assert brain.show(note)["status"] == "current"


def test_correcting_one_line_leaves_the_rest(brain, later):
    note = brain.add(HOUSE)
    brain.ask("when do the bins go out?")
    assert "one part" in brain("correct", "No, on Thursday").out
    later()
    assert brain.answer("what day do bins go out") == "Bins go out on Thursday."
    assert brain.answer("where is the stopcock?") == "The stopcock is under the kitchen sink."
    assert brain.show(note)["status"] == "current"
    assert all("Monday" not in hit["text"] for hit in brain.hits("bins"))


def test_an_unrelated_source_is_not_retired(brain, later, monkeypatch):
    monkeypatch.setattr("brain_cli.core.answer.compose.ENOUGH", 0.0)
    note = brain.add("The house insurance renews on 1 July")
    assert brain.ask("when does the car insurance renew?")["found"]
    assert brain.json("correct", "The car insurance renews in November")["superseded"] == []
    later()
    assert (
        brain.answer("when does the car insurance renew") == "The car insurance renews in November"
    )
    assert brain.ask("when does the house insurance renew?")["sources"][0]["id"] == note


def test_a_correction_can_be_corrected_and_undone(brain, later):
    brain.add("The team meeting is on Tuesday")
    for day in ("Thursday", "Friday"):
        brain.ask("when is the team meeting?")
        last = brain.json("correct", f"No, it's {day}")
    later()
    assert brain.answer("what day is the team meeting") == "The team meeting is on Friday"
    brain("undo", last["operation"])
    assert brain.answer("what day is the team meeting") == "The team meeting is on Thursday"


def test_a_name_with_an_apostrophe_is_one_name(brain):
    note = brain.add("Flann O'Brien was born in Dublin")
    brain.ask("Where was Flann O'Brien born?")
    assert brain.json("correct", "Flann O'Brien was born in Strabane")["superseded"] == [note]


def test_sleep_gives_a_terse_correction_a_fact_that_says_it_in_full(brain):
    note = brain.add("Choir meets on Monday")
    brain.ask("when does choir meet?")
    moved = brain.json("correct", "No, it's Thursday")["correction"]["id"]
    assert [brain.phases()["integrate"] for _ in range(2)] == [1, 0]
    (fact,) = brain.show("recent", "--kind", "fact")
    assert fact["text"] == "Choir meets on Thursday"
    assert {edge["other"] for edge in brain.edges(fact["id"], "cites")} == {note, moved}


def test_the_last_answer_is_this_terminals_own_and_recent(quick):
    quick.add("The gate code is 1111")
    assert "Ask something first" in quick("correct", "No", status=3).err
    quick.terminal = "/dev/pts/1"
    mine = quick.ask("what is the gate code?")["episode"]
    quick("ask", "--batch", stdin='{"question": "gate code"}')
    quick.terminal = "/dev/pts/2"
    quick.ask("the gate code is what?")
    quick.terminal = "/dev/pts/1"
    assert quick.json("feedback", "good")["changed"][0] == mine
    quick.wait(days=2)
    assert f"--episode {mine[:6]}" in quick("correct", "No, 2222", status=2).err
    assert quick.json("correct", "No, 2222", "--episode", mine)["episode"] == mine


def test_correcting_an_addition_leaves_what_it_added_to(brain, later):
    brain.add("Rent is £900 a month")
    brain.ask("how much is rent")
    brain("correct", "and it's due on the 1st")
    brain.ask("when is rent due")
    brain("correct", "no, the 5th")
    later()
    for question in ("how much is rent", "when is rent due"):
        assert brain.answer(question) == "Rent is £900 a month\nand it's due on the 5th"


@pytest.mark.parametrize("words", ["Yoga costs £15 now", "it's £15 now"])
def test_the_sentence_with_the_same_kind_of_value_is_the_stale_one(brain, words):
    brain.add("Yoga is on Tuesday at 7pm. It costs £12.")
    brain.ask("how much is yoga")
    brain("correct", words)
    assert brain.answer("when is yoga").startswith("Yoga is on Tuesday at 7pm.")
    assert "costs £15" in brain.answer("how much is yoga")
    assert "£12" not in brain.answer("how much is yoga")


@pytest.mark.parametrize(
    ("note", "question", "stale", "right", "other"),
    [
        (
            "Flight to Lisbon is on 14 January at 06:40 from Stansted",
            "what time is my flight",
            "06:40",
            "07:10",
            "what date is the lisbon flight",
        ),
        (
            "dentist is Dr Patel on Mill Road, 01223 555 010",
            "what's the dentist's phone number",
            "01223 555 010",
            "01223 555 999",
            "who is my dentist",
        ),
    ],
)
def test_a_bare_value_replaces_one_detail(brain, later, note, question, stale, right, other):
    brain.add(note)
    brain.ask(question)
    brain("correct", "it's 0" + right[1:-1] + "1")
    brain.ask(question)
    brain("correct", f"it's {right}")
    later()
    for asked in (question, other):
        assert brain.answer(asked) == note.replace(stale, right)


def test_a_correction_is_corrected_through_another_wording(brain):
    brain.add("Bins go out on Monday")
    brain.add("Yoga is on Tuesday at 7pm")
    for question, day in (
        ("when do the bins go out", "thursday"),
        ("what day is bin day", "friday"),
    ):
        brain.ask(question)
        brain("correct", f"no, {day}")
    assert brain.answer("when do the bins go out") == "Bins go out on friday"
    assert brain.answer("what day is yoga") == "Yoga is on Tuesday at 7pm"


def test_terse_corrections_do_not_answer_for_another_thing(brain):
    brain.add("The wifi password is pinecone42")
    for question, word in (
        ("wifi password", "acorn99"),
        ("what's the password for the wifi", "acorn98"),
    ):
        brain.ask(question)
        brain("correct", f"no, {word}")
    assert brain.answer("what is my email password") is None
    assert brain.answer("password") == "The wifi password is acorn98"


def test_words_about_another_note_leave_the_answer_alone(brain):
    brain.add("Standup is at 9:30")
    brain.add("Retro is on Friday", "--at", "2024-01-01")
    brain.ask("when is standup")
    assert "something else" in brain("correct", "retro moved to thursday").out
    assert brain.answer("when is standup") == "Standup is at 9:30"
    assert brain.answer("when is retro") == "retro moved to thursday"
    assert "feedback bad" in brain("correct", "that's wrong", status=2).err


@pytest.mark.parametrize(
    ("edited", "answer"),
    [
        ("The gym locker code is 9000. Towels cost £2.", "9000"),
        ("The gym locker code is 4471. Towels cost £2.", "5582"),
    ],
)
def test_an_edit_after_a_correction_counts_where_it_is_new(brain, edited, answer):
    brain("add", brain.write("gym/a.md", "The gym locker code is 4471.").parent)
    brain.ask("gym locker code")
    brain("correct", "5582")
    brain("add", brain.write("gym/a.md", edited).parent)
    assert answer in brain.answer("gym locker code")
    assert "£2" in brain.answer("how much are gym towels")


def test_a_list_answers_by_line_or_whole_and_takes_additions(brain):
    brain.add("Staging server\nhost: stg1.example.org\nport: 2222\nuser: deploy")
    brain.add("Shopping list\n- milk\n- eggs")
    assert brain.answer("what port is staging on") == "port: 2222"
    brain("correct", "2200")
    assert brain.answer("which port does staging use") == "port: 2200"
    assert brain.answer("what is the staging host") == "host: stg1.example.org"
    brain.ask("what's on the shopping list")
    brain("correct", "add butter")
    assert brain.answer("shopping list") == "Shopping list\n- milk\n- eggs\nadd butter"
