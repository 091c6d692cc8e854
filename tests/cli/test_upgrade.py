"""Stores and exports of each format. The fixtures were written by the release that had it."""

import gzip
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from brain_cli.store import schema
from brain_cli.store.connection import Connection
from tests.shell import ROOT

FIXTURES = ROOT / "tests/fixtures"
REVISED = "revised-store-1.sqlite.gz"
SECOND = ["revised-store-2.sqlite.gz", "revised-export-2.jsonl"]
KILLED_MIDWAY = """
import os, signal
from brain_cli import Brain
from brain_cli.store import upgrade
rewrite = upgrade.rewrite_rows
upgrade.rewrite_rows = lambda db: (rewrite(db), os.kill(os.getpid(), signal.SIGKILL))
Brain()
"""


def load(brain, name):
    if name.endswith(".gz"):
        brain.write("store/brain.db", gzip.decompress((FIXTURES / name).read_bytes())).chmod(0o600)
    else:
        brain("add", FIXTURES / name)


def standing(brain):
    return {m["current_text"] for m in brain.show("recent", "-n", 99) if m["status"] == "current"}


@pytest.mark.parametrize("fixture", ["store-1.sqlite.gz", "export-1.jsonl"])
def test_the_first_format_opens_whole(brain, fixture):
    load(brain, fixture)
    brain("doctor")
    assert brain.counts() == {"note": 6, "episode": 2, "correction": 1, "entity": 2, "fact": 1,
                              "preference": 1, "insight": 1}  # fmt: skip
    assert brain.answer("which day does choir meet?") == "Choir meets on Thursday"
    assert brain.show(brain.found("gate code")[0])["history"][0]["text"] == "The gate code is 1111"


@pytest.mark.parametrize("fixture", [REVISED, "revised-export-1.jsonl", *SECOND])
def test_every_correction_stays_in_force(brain, fixture):
    load(brain, fixture)
    for question, right, stale in (
        ("when do the bins go out", "Friday", ("Monday", "Thursday")),
        ("what time is my flight", "14 January at 07:10", ("06:40",)),
        ("how much is rent", "£900 a month\nand it's due on the 1st", ()),
        ("what is the Apollo frontend", "Svelte", ("React",)),
        ("where is the office", "Mill Lane", ("Canal",)),
        ("where is the stopcock", "kitchen sink", ()),
        ("wifi password", "pinecone42", ("acorn99",)),
    ):
        assert right in brain.answer(question)
        assert not [text for text in standing(brain) for word in stale if word in text]
    assert "The old kettle needs descaling" not in standing(brain)
    brain("doctor")


@pytest.mark.parametrize("fixture", SECOND)
def test_the_second_format_keeps_a_revised_value_and_a_finished_todo(brain, fixture):
    load(brain, fixture)
    assert "garage keypad 4417, shed padlock 2039" in standing(brain)
    open_todos = [todo["text"] for todo in brain.show("todos")]
    assert ("sweep the yard" in open_todos, "oil the hinge" in open_todos) == (True, False)


def test_the_undo_history_still_works(brain):
    load(brain, REVISED)
    log = brain.show("log", "-n", 99)
    brain("undo", log[0]["operation"])
    assert "acorn99" in brain.answer("wifi password")
    for entry in brain.show("log", "-n", 99):
        if entry["kind"] in ("correct", "edit") and not entry["undone_by"]:
            brain("undo", entry["operation"])
    notes = [m for m in brain.show("recent", "-n", 99) if "Canal" not in m["text"]]
    assert standing(brain) == {note["text"] for note in notes}
    assert {note["kind"] for note in notes} == {"note"}


def test_an_export_merges_into_its_own_upgraded_store_without_change(brain):
    load(brain, REVISED)
    before = standing(brain)
    report = brain.json("add", FIXTURES / "revised-export-1.jsonl")
    assert (report["added"], report["updated"], standing(brain)) == ([], [], before)


def test_a_killed_migration_changes_nothing_and_has_backed_up_first(brain):
    load(brain, REVISED)
    done = subprocess.run([sys.executable, "-c", KILLED_MIDWAY], env=brain.env, check=False)
    assert done.returncode == -signal.SIGKILL
    assert brain.sql("PRAGMA user_version") == [(1,)]
    with closing(Connection(brain.db.with_name("brain.db-format-1.backup"))) as backup:
        assert backup.rows("SELECT * FROM nodes") == brain.sql("SELECT * FROM nodes")
    assert "Friday" in brain.answer("when do the bins go out")
    assert brain.sql("PRAGMA user_version") == [(schema.FORMAT,)]


def test_an_encrypted_store_is_upgraded_and_its_backup_is_encrypted(brain, monkeypatch):
    load(brain, REVISED)
    brain.env["BRAIN_PASSPHRASE"] = "a long phrase"
    with monkeypatch.context() as patch:
        patch.setattr(schema, "FORMAT", 1)
        brain("encrypt")
    assert "Friday" in brain.answer("when do the bins go out")
    assert brain.db.with_name("brain.db-format-1.backup").exists()
    assert b"stopcock" not in brain.bytes_on_disk()


def test_what_is_forgotten_does_not_stay_in_the_backup(brain):
    load(brain, REVISED)
    brain("forget", brain.found("wifi password")[0], "--yes")
    assert b"pinecone42" not in brain.bytes_on_disk()


@pytest.mark.parametrize("passphrase", ["", "a long phrase"])
def test_a_read_only_store_is_read_and_left_untouched(brain, monkeypatch, passphrase):
    load(brain, REVISED)
    if passphrase:
        brain.env["BRAIN_PASSPHRASE"] = passphrase
        with monkeypatch.context() as patch:
            patch.setattr(schema, "FORMAT", 1)
            brain("encrypt")
    brain.db.chmod(0o400)
    before = brain.bytes_on_disk()
    assert "pinecone42" in brain.hits("wifi password")[0]["text"]
    assert "read-only" in brain("add", "more", status=1).err
    brain("export", "copy.sqlite")
    assert (b"stopcock" in (brain.folder / "copy.sqlite").read_bytes()) == (not passphrase)
    assert brain.found("stopcock", "--db", "copy.sqlite")
    assert brain.bytes_on_disk() == before


def test_an_upgrade_keeps_every_passage_and_vector_however_notes_are_now_split(brain, monkeypatch):
    load(brain, "store-1.sqlite.gz")
    query = "SELECT id, text, vector FROM passages JOIN vectors ON passage = id"
    before = brain.sql(query)
    monkeypatch.setattr("brain_cli.language.pieces.PASSAGE_TOKENS", 3)
    brain("show")
    assert brain.sql(query) == before != []
