import pytest

from tests.shell import PROGRAM


def test_an_edit_keeps_the_id_and_the_history(quick):
    note = quick.add("Oil the hnige")
    quick("edit", note, EDITOR=quick.editor('echo "Grease the hinge" > "$1"'))
    shown = quick.show(note)
    assert (shown["text"], shown["history"][0]["text"]) == ("Grease the hinge", "Oil the hnige")
    assert (quick.found("grease"), quick.found("oil")) == ([note], [])
    quick("undo")
    assert (quick.show(note)["text"], quick.found("oil")) == ("Oil the hnige", [note])


@pytest.mark.parametrize(("script", "status"), [("true", 0), ("false", 1), (': > "$1"', 0)])
def test_a_no_op_edit_changes_nothing(quick, script, status):
    note = quick.add("Oil the hinge")
    quick("edit", note, EDITOR=quick.editor(script), status=status)
    assert (quick.show(note)["text"], quick.show(note)["history"]) == ("Oil the hinge", [])


def test_both_versions_survive_a_concurrent_edit(brain):
    record = {"ref": "k", "text": "Original"}
    note = brain.add_records([record], "--source", "s")["added"][0]["id"]
    other = f"""echo '{{"ref": "k", "text": "Theirs"}}' | {PROGRAM} add --format jsonl --source s"""
    result = brain("edit", note, EDITOR=brain.editor(f'{other}\necho Mine > "$1"'))
    shown = brain.show(note)
    assert "changed by another command" in result.err
    assert [shown["text"], *(v["text"] for v in shown["history"])] == ["Mine", "Original", "Theirs"]


def test_a_synced_note_is_edited_in_its_file(quick):
    path = quick.write("vault/a.md", "Oil the hinge\n")
    note = quick.json("add", "vault")["added"][0]["id"]
    quick("edit", note, EDITOR=quick.editor('echo "and the latch" >> "$1"'))
    assert path.read_text() == "Oil the hinge\nand the latch\n"
    assert quick.found("latch") == [note]


def test_status_and_replaces_are_reversible(quick):
    old, new = quick.add("Gate code 1111"), quick.add("Gate code 2222")
    quick("edit", new, "--replaces", old)
    assert quick.show(old)["superseded_by"] == new
    quick("edit", old, "--replaces", new)
    assert (quick.show(old)["status"], quick.show(new)["status"]) == ("current", "superseded")
    quick("edit", new, "--status", "current")
    assert set(quick.found("gate code")) == {old, new}


def test_an_undone_add_can_be_put_back(quick):
    note = quick.add("Oil the hinge")
    undone = quick.json("undo")
    assert (undone["changed"], quick.counts()) == ([note], {})
    quick("undo", undone["operation"])
    assert quick.found("hinge") == [note]
    assert [entry["kind"] for entry in quick.show("log")] == ["undo", "undo", "add"]


def test_undo_refuses_to_lose_a_later_edit(quick):
    added = quick.json("add", "Oil the hinge")
    note = added["added"][0]["id"]
    quick("edit", note, EDITOR=quick.editor('echo "Grease the hinge" > "$1"'))
    assert "changed again" in quick("undo", added["operation"], status=1).err
    assert quick.show(note)["text"] == "Grease the hinge"


def test_undo_with_nothing_recent_asks_for_an_id(quick):
    quick("undo", status=3)
    quick.add("Oil the hinge")
    quick.wait(days=2)
    assert "more than a day old" in quick("undo", status=2).err
