import pytest

from tests.scripted_model import link
from tests.shell import EXAMPLE_NOTES

MARKER = "zqxjvmarker"


def test_nothing_of_a_forgotten_note_stays_in_any_byte(brain, model):
    brain("add", EXAMPLE_NOTES, BRAIN_MODEL="")
    model.replies |= {
        "facts": {"facts": [f"The Apollo locker word is {MARKER}"]},
        "links": link("related", reason=f"Both concern {MARKER}"),
        "answer": f"It is {MARKER} [1].",
    }
    note = brain.add(
        f"Apollo locker word is {MARKER}. It opens the Apollo staging cupboard.", "--wait"
    )
    brain("edit", note, EDITOR=brain.editor('echo "Ask at the desk." >> "$1"'))
    for _ in range(3):
        assert MARKER in brain.answer("what is the Apollo locker word?")
    brain("feedback", "good")
    brain.hits(MARKER)
    brain.ask(f"is {MARKER} the word?", "--no-llm")
    brain("sleep", BRAIN_SLEEP_CALLS="10")
    assert MARKER.encode() in brain.bytes_on_disk()

    result = brain("forget", note, "--yes")
    assert "checked that the file is clear" in result.out
    assert "exports and backups" in result.err
    assert MARKER.encode()[:8] not in brain.bytes_on_disk()
    assert MARKER not in brain("export").out
    assert brain.counts()["note"] == 79
    brain("doctor")


def test_what_other_notes_support_stays(quick):
    first = quick.add("The canoe is in Holt Barn")
    second = quick.add("We keep the canoe at Holt Barn")
    quick("forget", first, "--yes")
    assert len(quick.edges(second, "mentions")) == 1
    quick("forget", second, "--yes")
    assert b"Holt" not in quick.bytes_on_disk()


def test_it_lists_and_asks_first(quick):
    note = quick.add("Oil the hinge", "--tag", "old")
    assert "Oil the hinge" in quick("forget", "--tag", "old", "--dry-run").out
    assert "--yes" in quick("forget", note, status=2).err
    quick("forget", note, typing=True, stdin="n\n", status=1)
    quick("forget", "--yes", status=2)
    assert quick.counts() == {"note": 1}
    assert quick.json("forget", note, typing=True, stdin="y\n") == {
        "operation": None,
        "changed": [note],
    }
    quick("show", note, status=3)


def test_an_undone_note_can_be_erased_from_the_journal(quick):
    note = quick.add(f"Locker word is {MARKER}")
    quick("undo")
    quick("forget", note, "--yes")
    assert MARKER.encode() not in quick.bytes_on_disk()


def test_forgetting_a_correction_restores_what_it_replaced(quick):
    note = quick.add("The gate code is 1111")
    correction = quick.json("correct", "--memory", note, "The gate code is 2222")["correction"]
    quick("forget", correction["id"], "--yes")
    assert quick.found("gate code") == [note]


def test_a_sync_or_merge_does_not_bring_it_back_unasked(quick):
    quick.write("vault/a.md", f"Locker word is {MARKER}")
    quick.write("vault/b.md", "Oil the hinge")
    quick("add", "vault")
    typed = quick.add("The safe opens with 4711")
    quick("export", "before.jsonl")
    assert "the source" in quick("forget", quick.found(MARKER)[0], typed, "--yes").err
    quick("add", "vault")
    quick("add", "before.jsonl")
    quick("sleep")
    assert quick.counts() == {"note": 1}
    assert MARKER.encode() not in quick.bytes_on_disk()
    quick("add", "vault", "--restore")
    assert quick.found(MARKER)


def test_the_same_words_in_another_note_are_pointed_out(quick):
    note = quick.add(f"Locker word is {MARKER}.")
    other = quick.add(f"Gym notes. Locker word is {MARKER}. Bring a towel.")
    assert other[:6] in quick("forget", note, "--yes").err
    assert quick.found(MARKER) == [other]


def test_a_correction_that_stays_is_pointed_out(quick):
    note = quick.add("The locker word is marmalade")
    later = quick.json("correct", "--memory", note, "not marmalade, quince")["correction"]["id"]
    assert f"brain forget {later[:6]}" in quick("forget", note, "--yes").err


@pytest.mark.parametrize("answer", ["pin is 731", "731", "Your PIN is 731."])
def test_a_short_secret_goes_from_an_agents_uncited_answer_in_its_scope_alone(quick, answer):
    note = quick.add("pin is 731")
    episodes = [
        {"question": "what opens the card?", "answer": answer},
        {"question": "how many pages are there?", "answer": "It has 731 pages"},
        {"question": "and at work?", "answer": "pin is 731", "scope": "work"},
    ]
    echo, *others = (entry["id"] for entry in quick.add_records(episodes)["added"])
    assert set(quick.json("forget", note, "--yes")["changed"]) == {note, echo}
    assert [quick.show(id_)["text"] for id_ in others] == ["It has 731 pages", "pin is 731"]


def test_a_common_line_or_a_lone_digit_takes_no_episode_with_it(quick):
    note = quick.add("Next steps\nThe flat is on floor 3")
    quick.add_records([{"question": "how many retries?", "answer": "3"},
                       {"question": "what is next?", "answer": "Next: ship it"}])  # fmt: skip
    assert quick.json("forget", note, "--yes")["changed"] == [note]


def test_every_name_that_its_file_had_goes(quick):
    quick.write("vault/other.md", "Oil the hinge")
    path = quick.write(f"{MARKER}one.md", "# Lockers\nThe word is marmalade")
    (note,) = (entry["id"] for entry in quick.json("add", path)["added"])
    path = path.rename(quick.folder / f"vault/{MARKER}one.md")
    quick("add", path)
    quick("add", "vault")
    path.rename(path.with_name(f"{MARKER}two.md"))
    quick("sleep")
    assert quick.show(note)["ref"] == f"{MARKER}two.md"
    quick("forget", note, "--yes")
    assert MARKER.encode() not in quick.bytes_on_disk()


def test_a_source_that_is_forgotten_loses_its_name_and_is_not_synced(quick):
    quick.write(f"{MARKER}/a.md", "Oil the hinge")
    quick.write(f"{MARKER}/rows.csv", "text\nMend the gate\n")
    quick("add", MARKER)
    quick("forget", "--source", MARKER, "--yes")
    assert MARKER.encode() not in quick.bytes_on_disk()
    quick.write(f"{MARKER}/b.md", "Paint the shed")
    quick("sleep")
    assert quick.counts() == {}


def test_a_note_that_came_under_two_ids_stays_forgotten(quick):
    laptop = quick.another()
    note, _ = quick.add("The safe opens with 4711"), laptop.add("The safe opens with 4711")
    quick.add("Oil the hinge")
    for _ in range(2):
        quick("add", "--format", "jsonl", stdin=laptop("export").out)
    quick("forget", note, "--yes")
    quick("add", "--format", "jsonl", stdin=laptop("export").out)
    assert b"4711" not in quick.bytes_on_disk()


@pytest.mark.parametrize(
    ("name", "text", "returns"),
    [
        ("vault/a.md", "Pin is 731.\nAsk Ola.", False),
        ("vault/renamed.md", "Pin is 731.", False),
        ("vault/a.md", "Tomatoes want more sun.", True),
        ("elsewhere/c.md", "Pin is 731.", True),
    ],
)
def test_its_mark_keeps_out_that_note_and_no_other(quick, name, text, returns):
    path = quick.write("vault/a.md", "Pin is 731.")
    quick.write("vault/b.md", "Oil the hinge")
    quick("forget", quick.json("add", "vault")["added"][0]["id"], "--yes")
    path.unlink()
    folder = quick.write(name, text).parent
    assert bool(quick.json("add", folder)["added"]) == returns


def test_forgetting_one_yes_keeps_out_no_other(quick):
    def turn(thread):
        return {"text": "yes", "thread": thread, "ref": f"{thread}-1"}

    quick("forget", quick.add_records([turn("a")], "--source", "s")["added"][0]["id"], "--yes")
    report = quick.add_records([turn("a"), turn("b")], "--source", "s")
    assert [entry["ref"] for entry in report["added"]] == ["b-1"]


def test_undo_does_not_seem_to_bring_back_what_was_forgotten(brain):
    brain("forget", brain.add("locker word is marmalade"), "--yes")
    done = brain("undo")
    assert "`forget` cannot be undone" in done.out
    assert "puts it back" not in done.out + done.err
