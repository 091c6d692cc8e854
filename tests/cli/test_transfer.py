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
