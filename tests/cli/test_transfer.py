import json

import igraph
import pytest

from tests.shell import EXAMPLE_NOTES

QUESTIONS = ("what is the Apollo frontend?", "how high is my saddle?", "what is the gate code?")


@pytest.fixture
def lived_in(brain):
    brain("add", EXAMPLE_NOTES)
    brain.add_records([{"ref": "g", "text": "The gate code is 1"}], "--source", "s")
    brain.add_records([{"ref": "g", "text": "The gate code is 2"}], "--source", "s")
    brain.ask(QUESTIONS[0])
    brain("correct", "No, it's Svelte")
    brain.add("The garden gate was made by Fenwick Forge")
    forge = brain.add("Fenwick Forge has its workshop in Hexham")
    brain.ask("In which town is the maker of the garden gate?")
    brain("feedback", "bad", "--useful", forge)
    brain("sleep")
    return brain


def test_an_export_into_an_empty_store_is_lossless(lived_in):
    exported, copy = lived_in("export").out, lived_in.another()
    copy("add", "--format", "jsonl", stdin=exported)
    unordered = sorted(exported.replace('"channel": "user"', '"channel": "batch"').splitlines())
    assert sorted(copy("export").out.splitlines()) == unordered
    assert any(json.loads(line).get("learned") for line in unordered)
    for question in QUESTIONS:
        assert copy.found(question) == lived_in.found(question)
        assert copy.answer(question) == lived_in.answer(question)
    copy("doctor")


def test_two_machines_merge_without_duplicates(quick):
    laptop = quick.another()
    shared = quick.add("The gate code is 1111")
    laptop.add("The gate code is 1111")
    laptop.add("Oil the hinge")
    quick("correct", "--memory", shared, "The gate code is 2222")
    for _ in range(2):
        for source, target in ((quick, laptop), (laptop, quick)):
            source("export", quick.folder / "all.jsonl")
            target("add", quick.folder / "all.jsonl")
    for machine in (quick, laptop):
        assert machine.counts() == {"note": 2, "correction": 1}
        assert machine.hits("gate code")[0]["text"] == "The gate code is 2222"


def test_a_newer_or_cut_off_export_is_named(quick):
    quick.add("Oil the hinge")
    header, *lines = quick("export").out.splitlines(keepends=True)
    newer = '{"brain_export": 99}\n' + "".join(lines)
    target = quick.another()
    assert "upgrade brain" in target("add", "--format", "jsonl", stdin=newer, status=1).err
    assert target.counts() == {}
    assert "cut off" in target("add", "--format", "jsonl", stdin=header + lines[0], status=1).err


def test_every_format_takes_the_filters(quick):
    quick.add("Oil the hinge", "--tag", "home", "--title", "Hinge")
    quick.add("File the report", "--tag", "work")
    for name in ("out.jsonl", "out.graphml", "out.html", "vault"):
        assert quick.json("export", name, "--tag", "home")["memories"] == 1
    assert igraph.Graph.Read_GraphML(str(quick.folder / "out.graphml")).vcount() == 1
    assert "report" not in (quick.folder / "out.jsonl").read_text()
    assert [path.name for path in (quick.folder / "vault").rglob("*.md")] == ["Hinge.md"]
    assert "--format" in quick("export", "out.xyz", status=2).err


def test_a_backup_is_a_store(quick):
    note = quick.add("Oil the hinge")
    quick("export", "backup.sqlite")
    assert quick.found("hinge", "--db", "backup.sqlite") == [note]
    assert "the store itself" in quick("export", quick.db, status=2).err


def merge(source, target):
    return target.json("add", "--format", "jsonl", stdin=source("export").out)


def test_a_line_of_an_export_may_be_as_long_as_its_history(quick, monkeypatch):
    monkeypatch.setattr("brain_cli.readers.lines.MAX_LINE_BYTES", 2_000)
    for n in range(5):
        quick.add_records([{"ref": "k", "text": f"Draft {n}. " * 100}], "--source", "s")
    (entry,) = merge(quick, copy := quick.another())["added"]
    assert len(copy.show(entry["id"])["history"]) == 4


def test_controls_are_escaped_and_read_back(quick):
    text = "a\x9b31m b\u202e c\u2066 d\re"
    note = quick.add(text)
    for out in (quick("export").out, quick("show", note, "--json").out):
        assert out.isascii()
    merge(quick, copy := quick.another())
    assert copy.show(note)["text"] == quick.show(note)["text"]


def test_an_older_export_does_not_bring_back_what_was_undone(quick):
    note = quick.add("The gate code is 1111")
    quick("correct", "--memory", note, "The gate code is 2222")
    older = quick("export").out
    quick("undo")
    quick("add", "--format", "jsonl", stdin=older)
    assert quick.answer("gate code?") == "The gate code is 1111"


def test_an_edit_reaches_the_same_note_in_a_store_that_typed_it_too(quick):
    laptop = quick.another()
    note, _ = quick.add("The gate code is 1111"), laptop.add("The gate code is 1111")
    stale = laptop("export").out
    quick("edit", note, EDITOR=quick.editor('echo "The gate code is 2222" > "$1"'))
    merge(quick, laptop)
    quick("add", "--format", "jsonl", stdin=stale)
    for machine in (quick, laptop):
        assert [hit["text"] for hit in machine.hits("gate code")] == ["The gate code is 2222"]


@pytest.mark.parametrize(("kept", "other"), [("older", "newer"), ("newer", "older")])
def test_rival_corrections_are_a_conflict_until_one_is_chosen(quick, kept, other):
    note = quick.add("gate code 1111, shed code 5555")
    merge(quick, laptop := quick.another())
    for machine, value in ((quick, "2222"), (laptop, "3333")):
        machine.ask("gate code?")
        machine("correct", f"no, {value}")
    merge(laptop, quick)
    merge(quick, laptop)
    (conflict,) = quick.show("conflicts")
    assert laptop.show("conflicts") == [conflict]
    assert quick.answer("gate code?") == "gate code 3333"
    quick("edit", conflict[kept]["id"], "--replaces", conflict[other]["id"])
    merge(quick, laptop)
    for machine in (quick, laptop):
        reading = f"gate code {conflict[kept]['text'][-4:]}, shed code 5555"
        assert (machine.show(note)["current_text"], machine.show("conflicts")) == (reading, [])


def test_an_export_of_nothing_reads_back(quick):
    assert merge(quick, quick.another())["skipped"] == []


def test_a_folder_does_not_archive_a_file_that_only_the_other_machine_has(quick):
    laptop = quick.another()
    for machine in (quick, laptop):
        machine.write("vault/hinge.md", "Oil the hinge")
        machine("add", "vault")
    laptop.write("vault/gate.md", "The gate code is 1111")
    laptop("add", "vault")
    quick("add", "--format", "jsonl", stdin=laptop("export").out)
    assert quick.json("add", "vault")["archived"] == []
    assert quick.answer("gate code") == "The gate code is 1111"


def test_another_folder_with_the_same_file_names_is_not_a_missing_one(quick):
    quick.write("first/README.md", "Oil the hinge")
    quick("add", "first")
    (quick.folder / "first").rename(quick.folder / "unmounted")
    quick.write("second/README.md", "The gate code is 1111")
    assert len(quick.json("add", "second")["added"]) == 1
    assert quick.counts() == {"note": 2}
