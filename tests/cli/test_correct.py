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
    assert brain.answer("which day does the team meet") == "No, it's Thursday"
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
    assert brain.answer("what day do bins go out") == "No, on Thursday"
    assert brain.answer("where is the stopcock?") == "The stopcock is under the kitchen sink."
    assert brain.show(note)["status"] == "current"
    assert all("Monday" not in hit["text"] for hit in brain.hits("bins"))


def test_an_unrelated_source_is_not_retired(brain, later):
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
    assert brain.answer("what day is the team meeting") == "No, it's Friday"
    brain("undo", last["operation"])
    assert brain.answer("what day is the team meeting") == "No, it's Thursday"


def test_a_name_with_an_apostrophe_is_one_name(brain):
    note = brain.add("Flann O'Brien was born in Dublin")
    brain.ask("Where was Flann O'Brien born?")
    assert brain.json("correct", "Flann O'Brien was born in Strabane")["superseded"] == [note]


def test_sleep_merges_the_corrections_with_their_source(brain):
    note = brain.add("Choir meets on Monday")
    brain.ask("when does choir meet?")
    moved = brain.json("correct", "No, it's Thursday")["correction"]["id"]
    brain.ask("when does choir meet?")
    added = brain.json("correct", "also bring a pencil")["correction"]["id"]
    assert brain.phases()["integrate"] == 1
    (canonical,) = brain.show("recent", "--kind", "fact")
    assert canonical["text"] == "No, it's Thursday also bring a pencil"
    assert {edge["other"] for edge in brain.edges(canonical["id"], "cites")} == {note, moved, added}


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
