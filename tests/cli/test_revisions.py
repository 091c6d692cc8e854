"""A correction changes one fact, and every reader of the store agrees on what stands."""

import json

import pytest


def correct(brain, question, words):
    assert brain.ask(question)["found"]
    return brain.json("correct", words)


@pytest.mark.parametrize(
    ("note", "question", "words", "answer", "neighbour", "its_answer"),
    [
        ("priya owns billing, marco owns search", "who owns search", "no, aisha does now",
         "aisha owns search", "who owns billing", "priya owns billing"),
        ("garage keypad 4417, shed padlock 2093", "shed padlock?", "oops, 2039",
         "shed padlock 2039", "garage keypad?", "garage keypad 4417"),
        ("port: 22\nbackup port: 2222", "what is the port", "no, 2200",
         "port: 2200", "what is the backup port", "backup port: 2222"),
        ("Lena is in room 12 and Omar is in room 14", "which room is Omar in", "15, not 14",
         "Omar is in room 15", "which room is Lena in", "Lena is in room 12"),
        ("wifi password is tulip42, guest wifi password is daisy77", "guest wifi password",
         "it's rose99 now", "guest wifi password is rose99", "what is the wifi password",
         "wifi password is tulip42"),
        ("Standup is at 9am daily. Retro is at 4pm on Fridays.", "when is retro",
         "Retro is at 3pm on Thursdays", "Retro is at 3pm on Thursdays.", "when is standup",
         "Standup is at 9am daily."),
        ("The cat eats salmon. The dog eats lamb.", "what does the dog eat", "nope, chicken",
         "The dog eats chicken.", "what does the cat eat", "The cat eats salmon."),
    ],
)  # fmt: skip
def test_a_terse_correction_replaces_one_value(
    brain, note, question, words, answer, neighbour, its_answer
):
    id_ = brain.add(note)
    assert brain.answer(neighbour) == its_answer
    assert correct(brain, question, words)["superseded"] == []
    for _ in ("awake", "slept"):
        assert brain.answer(question) == answer
        assert brain.answer(neighbour) == its_answer
        brain("sleep")
    assert brain.show(id_)["text"] == note


def test_a_sentence_does_not_take_away_values_that_it_does_not_give(brain):
    id_ = brain.add("Flight to Lisbon leaves Friday 9:40 from gate B12, seat 14C")
    correct(brain, "which seat on the Lisbon flight", "seat 22A, and gate is C3")
    assert "Flight to Lisbon leaves Friday 9:40" in brain.show(id_)["current_text"]


def test_every_view_reads_the_note_with_its_new_value(brain):
    id_ = brain.add("garage keypad 4417, shed padlock 2093")
    correct(brain, "shed padlock?", "oops, 2039")
    now = "garage keypad 4417, shed padlock 2039"
    assert {hit["id"]: hit["text"] for hit in brain.hits("keypad")}[id_] == now
    assert brain.show(id_)["current_text"] == now
    assert now in brain("show", id_).out
    assert now in brain("show", "recent").out
    lines = [json.loads(line) for line in brain("export").out.splitlines()]
    assert [line["current_text"] for line in lines if line.get("id") == id_] == [now]
    for name in ("graph.html", "graph.graphml", "vault"):
        brain("export", name)
    assert now in (brain.folder / "graph.html").read_text()
    assert now in (brain.folder / "graph.graphml").read_text()
    assert any(file.read_text().endswith(now) for file in brain.folder.glob("vault/**/*.md"))


def test_saying_that_the_answer_was_about_something_else_leaves_it_unknown(brain, monkeypatch):
    monkeypatch.setattr("brain_cli.core.answer.compose.ENOUGH", 0.0)
    brain.add("ledger runs on port 8443")
    assert (
        correct(brain, "what port does billing run on", "that's ledger, not billing")["effect"]
        == "rejects"
    )
    assert brain.answer("what port does billing run on") is None
    assert brain.answer("billing port?") is None
    assert brain.answer("what port does ledger run on") == "ledger runs on port 8443"


def test_a_correction_that_could_mean_two_facts_overrules_neither(brain):
    note = "gym locker 212, gym door 758"
    id_ = brain.add(note)
    assert brain.answer("gym") == note
    assert "can't tell which fact" in brain("correct", "no, 346").out
    assert brain.answer("gym") == "346"
    assert brain.show(id_)["current_text"] == note
    assert brain.answer("gym locker") == "gym locker 212"
    assert "more than one" in brain("correct", "--memory", id_, "991", status=2).err


@pytest.mark.parametrize("way", ["forget", "undo", "archive"])
def test_the_second_correction_outlives_the_first(brain, way):
    id_ = brain.add("Bins go out on Monday.\nThe stopcock is under the sink.")
    first = correct(brain, "when do the bins go out", "no, Thursday")
    correct(brain, "when do the bins go out", "no, Friday")
    brain(*{
        "forget": ("forget", first["correction"]["id"], "--yes"),
        "undo": ("undo", first["operation"]),
        "archive": ("edit", first["correction"]["id"], "--status", "archived"),
    }[way])  # fmt: skip
    assert brain.answer("what day do the bins go out") == "Bins go out on Friday."
    assert brain.show(id_)["current_text"].startswith("Bins go out on Friday.\nThe stopcock")
    assert (b"Thursday" in brain.bytes_on_disk()) == (way != "forget")


def test_archiving_a_correction_lets_the_old_fact_stand(brain):
    id_ = brain.add("The team meeting is on Tuesday")
    done = correct(brain, "when is the team meeting", "no, Thursday")
    brain("edit", done["correction"]["id"], "--status", "archived")
    assert brain.answer("when is the team meeting") == "The team meeting is on Tuesday"
    assert brain.found("team meeting") == [id_]
    assert (brain.show(id_)["status"], brain.show(id_)["superseded_by"]) == ("current", None)


@pytest.mark.parametrize(
    ("first", "second", "question"),
    [
        ("I am allergic to penicillin", "I am allergic to walnuts", "what am I allergic to"),
        ("Noor likes jazz", "Noor likes hiking", "what does Noor like"),
    ],
)
def test_two_values_that_can_both_hold_both_stand(brain, first, second, question):
    brain.add(first, "--at", "2024-01-01")
    brain.add(second)
    assert set(brain.answer(question).split("\n")) == {first, second}
    assert "earlier" not in brain("search", question).out + brain("ask", question).out


def test_an_earlier_day_shows_nothing_of_a_correction(brain):
    note = "garage keypad 4417, shed padlock 2093"
    brain.add(note, "--at", "2024-01-01")
    correct(brain, "shed padlock?", "oops, 2039")
    brain("sleep")
    then = ("--as-of", "2024-06-01", "--why")
    assert brain.answer("shed padlock?", *then) == "shed padlock 2093"
    assert "2039" not in json.dumps([brain.hits("padlock", *then), brain.ask("padlock", *then)])


def test_a_correction_survives_other_edits_to_its_file(brain):
    def sync(text):
        brain("add", brain.write("home/codes.md", text).parent)

    sync("# Codes\n\n- garage keypad 4417\n- shed padlock 2093\n")
    correct(brain, "shed padlock?", "oops, 2039")
    sync("# House codes\n\n- bike lock 2093\n- shed padlock 2093\n- garage keypad 5000\n")
    assert brain.answer("shed padlock?") == "shed padlock 2039"
    assert brain.answer("bike lock?").endswith("bike lock 2093")


def test_a_preference_retires_only_one_about_the_same_thing(quick):
    for text in ("Keep commit messages short, be brief", "Keep answers short",
                 "Give detailed answers"):  # fmt: skip
        quick.add(text, "--kind", "preference")
    assert {trait["text"] for trait in quick.show("profile")} == {
        "Keep commit messages short, be brief",
        "Give detailed answers",
    }


@pytest.mark.parametrize("text", ["rent 1200, deposit 2450", "rent is 1200 with 2450 down"])
def test_a_bare_figure_for_a_note_with_several_changes_none(quick, text):
    note = quick.add(text)
    assert "more than one" in quick("correct", "--memory", note, "1300", status=2).err
    assert quick.show(note)["current_text"] == text


@pytest.mark.parametrize("name", ["The Harbour Bank Company", "Bank of Leith and Fife"])
def test_a_correction_that_is_only_a_name_is_taken_whole(brain, name):
    brain.add("The company that insures the boat is Norland.")
    brain.ask("Which company insures the boat?")
    brain("correct", f"No, it's {name}.")
    assert name in brain.answer("Who is the boat's insurer?")
