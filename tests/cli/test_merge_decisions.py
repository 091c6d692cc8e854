"""What one machine decided still holds after it has met the other's export."""

import json

import pytest


def merge(source, into, *options, status=0):
    into("add", source.write("merged.jsonl", source("export").out), *options, status=status)


def claude(turns):
    messages = [{"uuid": f"m{n}", "sender": "human", "text": f"Turn {n}"} for n in range(turns)]
    return json.dumps([{"uuid": "chat", "name": "Figs", "chat_messages": messages}])


@pytest.fixture
def other(quick):
    return quick.another()


@pytest.fixture
def folder(quick):
    quick.write("notes/key.md", "Key is under the pot")
    return quick.write("notes/cat.md", "Cat is Miso").parent


def test_a_tag_set_on_one_machine_survives_a_sync_on_the_other(quick, other, folder):
    quick("add", folder)
    quick("edit", "cat.md", "--tag", "mine")
    merge(quick, other)
    other("add", folder)
    quick.write("notes/cat.md", "Cat is Miso, a tabby")
    other("add", folder)
    assert other.show("cat.md")["tags"] == ["mine"]


def test_a_chat_is_stored_once_however_its_exports_arrive(quick, other):
    first, later = quick.write("chats/1.json", claude(2)), quick.write("chats/2.json", claude(4))
    quick("add", first, later)
    other("add", first.parent)
    merge(other, quick)
    assert (quick.counts()["note"], other.counts()["note"]) == (4, 4)


def test_an_older_export_keeps_an_edited_date(quick):
    note = quick.add("Kiln temp is 1200")
    old = quick.write("old.jsonl", quick("export").out)
    quick("edit", note, "--at", "2020-01-01")
    quick("add", old)
    assert quick.show(note)["at"].startswith("2020-01-01")


def test_a_forgotten_files_earlier_text_stays_out(quick, folder):
    quick("add", folder)
    quick.write("notes/cat.md", "Moved elsewhere")
    quick("add", folder)
    quick("forget", "--yes", quick.show("cat.md")["id"])
    quick.write("notes/cat.md", "Cat is Miso")
    assert quick.json("add", folder)["added"] == []


def test_forgetting_reaches_a_machine_that_synced_the_same_folder(quick, other, folder):
    quick("add", folder)
    cat = other.json("add", folder)["added"][0]["id"]
    quick("forget", "--yes", quick.show("cat.md")["id"])
    merge(quick, other)
    assert other.show(cat)["status"] == "archived"


def test_a_restored_note_stays_restored(quick, other):
    note = quick.add("The car is red")
    backup = quick.write("backup.jsonl", quick("export").out)
    merge(quick, other)
    quick("forget", "--yes", note)
    merge(quick, other)
    quick.wait(seconds=60)
    quick("add", "--restore", backup)
    merge(other, quick)
    assert quick.show(note)["status"] == "current"


def test_a_forgotten_note_does_not_return_as_the_other_machines_episode(quick, other):
    note = quick.add("pin is 731")
    merge(quick, other)
    other.add_records([{"question": "my pin?", "answer": "pin is 731", "verdict": "good"}])
    quick("forget", "--yes", note)
    merge(other, quick)
    assert b"pin is 731" not in quick.bytes_on_disk()
