from datetime import date, timedelta

import pytest


def todos(brain, *options):
    return [(todo["text"], todo["due"]) for todo in brain.show("todos", *options)]


def day(offset):
    return date.today() + timedelta(offset)


def test_boxes_and_intentions_are_listed_at_once_and_the_soonest_first(quick):
    note = quick.add("todo: renew passport")
    quick.add("need to call the bank by friday", "--at", "2026-03-11")
    quick.add("Shed\n- [ ] oil the hinge by 12 March\n- [x] paint it", "--at", "2026-03-01")
    quick.add("You need to hold the button for ten seconds")
    assert todos(quick) == [
        ("oil the hinge by 12 March", "2026-03-12"),
        ("need to call the bank by friday", "2026-03-13"),
        ("renew passport", None),
    ]
    assert quick.show("todos")[-1] | {"id": ""} == {
        "id": "",
        "note": note,
        "text": "renew passport",
        "due": None,
    }


def test_done_closes_one_without_touching_its_file_and_undo_reopens_it(quick):
    text = "- [ ] oil the hinge\n- [ ] oil the chain\n"
    file = quick.write("vault/jobs.md", text)
    quick("add", "vault")
    assert "matches 2 to-dos" in quick("done", "oil", status=2).err
    quick("done", "paint", status=3)
    assert quick("done", "oil", "hinge").out == "Done: oil the hinge\n"
    assert (todos(quick), file.read_text()) == ([("oil the chain", None)], text)
    quick.write("vault/jobs.md", f"# Jobs\n- [ ] sweep\n{text}")
    quick("add", "vault")
    assert todos(quick) == [("sweep", None), ("oil the chain", None)]
    ids = [todo["id"] for todo in quick.show("todos")]
    assert quick.json("done", *(id_[:6] for id_ in ids))["changed"] == ids
    assert todos(quick) == []
    quick("undo")
    assert len(todos(quick)) == 2


def test_a_to_do_that_is_carried_over_is_one_until_its_box_is_checked(quick):
    quick.add("Monday\n- [ ] ring Al\n- [ ] sweep", "--at", "2026-03-02")
    later = quick.add("Tuesday\n- [ ] ring Al\n- [ ] sweep", "--at", "2026-03-03")
    assert [todo["note"] for todo in quick.show("todos")] == [later, later]
    quick.add("Wednesday\n- [x] ring Al", "--at", "2026-03-04")
    assert todos(quick) == [("sweep", None)]
    quick("done", "sweep")
    assert todos(quick) == []


def test_typing_a_finished_to_do_again_reopens_it(quick):
    quick.add("todo: buy milk")
    quick("done", "milk")
    quick.wait(days=3)
    quick.add("todo: buy milk")
    assert todos(quick) == [("buy milk", None)]


def test_a_closed_to_do_stays_closed_in_another_store(quick):
    quick.add("- [ ] ring Al\n- [ ] sweep")
    quick("done", "sweep")
    laptop = quick.another()
    laptop("add", "--format", "jsonl", stdin=quick("export").out)
    assert todos(laptop) == [("ring Al", None)]


def test_others_words_other_scopes_and_forgotten_notes_give_no_to_dos(quick):
    quick.add_records([{"text": "I need to buy milk", "speaker": "Ola", "thread": "chat"}])
    quick("forget", quick.add("todo: burn the letters"), "--yes")
    quick.add("todo: send the invoice", "--scope", "work")
    assert (todos(quick, "--scope", "default"), len(todos(quick))) == ([], 1)
    assert b"letters" not in quick.bytes_on_disk()


def test_sleep_finds_a_bare_task_and_closes_what_a_later_note_says_is_done(brain):
    brain.add("book the car in for its MOT", "--at", "2026-03-01")
    brain.add("todo: renew passport", "--at", "2026-03-02")
    brain.add("need to call the bank about the fee", "--at", "2026-03-02T12:00")
    brain.add("tried the bank, on hold for an hour and gave up", "--at", "2026-03-03")
    brain.add("passport renewed, the new one came today", "--at", "2026-03-20")
    brain("sleep")
    assert [text[:12] for text, _ in todos(brain)] == ["need to call", "book the car"]
    assert "“renew passport” is done" in brain("show", "today").out


@pytest.fixture
def morning(quick):
    quick.add(f"dentist on {day(3):%d %B} at 3pm")
    quick.add(f"Ana's birthday is {day(5):%d %B}", "--at", "2020-01-01")
    quick.add(f"flight on {day(40):%d %B}")
    quick.add(f"todo: pay the gas bill by {day(1):%d %B}")
    return quick


def test_the_mornings_page_has_what_is_due_and_coming_and_no_empty_section(morning):
    page = morning.json("show", "today")
    assert [one["day"] for one in page["coming"]] == [str(day(3)), str(day(5))]
    assert [todo["due"] for todo in page["todos"]] == [str(day(1))]
    lines = morning("show", "today").out.splitlines()
    assert [line for line in lines[1:] if not line.startswith(" ")] == ["To do", "Coming"]


def test_a_coming_day_is_shown_as_corrected(morning):
    (flight,) = morning.found("flight", "-n", 1)
    morning("correct", "--memory", flight, f"flight on {day(2):%d %B}")
    (dentist,) = morning.found("dentist", "-n", 1)
    morning("correct", "--memory", dentist, f"dentist on {day(60):%d %B} at 3pm")
    coming = morning.json("show", "today")["coming"]
    assert [(one["day"], one["text"][:6]) for one in coming] == [
        (str(day(2)), "flight"),
        (str(day(5)), "Ana's "),
    ]


def test_the_page_fits_a_screen_and_loads_no_model(morning):
    for number in range(40):
        morning.add(
            f"todo: job {number} {'long ' * 30}. Party {number} is on {day(number % 9):%d %B}"
        )
    morning.loaded.stand_ins.clear()
    lines = morning("show", "today").out.splitlines()
    assert (len(lines), max(map(len, lines)) <= 80, morning.loaded.stand_ins) == (22, True, {})


def test_an_empty_page_prints_nothing(quick):
    assert quick("show", "today").out == ""


def test_a_list_after_one_label_is_several_todos_unless_it_is_one_sentence(quick):
    quick.add("todo: email accountant, fix gate, and renew library books")
    quick.add("todo: invite Al Reed, Bo Chan, Cy Diaz")
    quick.add("todo: ring the bank, they shut at 5, ask for Sue")
    quick("done", "fix gate")
    assert {todo["text"] for todo in quick.show("todos")} == {
        "email accountant", "renew library books", "invite Al Reed, Bo Chan, Cy Diaz",
        "ring the bank, they shut at 5, ask for Sue",
    }  # fmt: skip
    quick("undo")
    assert quick("show", "log").out.count("todo: email accountant") == 2


@pytest.mark.parametrize(
    "question", ["what do i need to do?", "What's on my to-do list", "what are my todos"]
)
def test_to_ask_what_is_to_do_lists_the_open_todos(brain, question):
    note = brain.add("todo: descale kettle, order printer ink, email landlord")
    brain.add("don't need to call the plumber, leak stopped")
    brain("done", "printer ink")
    reply = brain.ask(question)
    assert sorted(reply["answer"].splitlines()) == ["descale kettle", "email landlord"]
    assert [source["id"] for source in reply["sources"]] == [note]
