import sqlite3
from contextlib import closing

import pytest

from brain_cli.core.recall.weights import DEFAULTS
from brain_cli.store import health, signs, vectors


def make_foreign(brain):
    brain.db.unlink()
    with closing(sqlite3.connect(brain.db)) as other:
        other.execute("CREATE TABLE theirs (x)")


SPOILERS = {
    "another program's": make_foreign,
    "not a brain store": lambda brain: brain.db.write_text("My diary, in plain text"),
    "Upgrade brain": lambda brain: brain.sql("PRAGMA user_version = 99"),
    "read-only": lambda brain: brain.db.chmod(0o400),
    "damaged": lambda brain: brain.db.write_bytes(brain.db.read_bytes()[:4096] + b"\xff" * 8192),
}


@pytest.mark.parametrize("message", SPOILERS)
def test_a_file_that_is_not_ours_to_change_is_left_untouched(quick, message):
    quick.add("Oil the hinge")
    SPOILERS[message](quick)
    before = quick.db.read_bytes()
    assert message in quick("add", "more", status=1).err
    assert quick.db.read_bytes() == before


def test_a_read_only_store_can_be_searched(quick):
    note = quick.add("Oil the hinge")
    quick.db.chmod(0o400)
    assert quick.found("hinge") == [note]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM keywords",
        "DELETE FROM vectors",
        "DELETE FROM passages",
        "UPDATE passages SET text = 'wrong'",
        "INSERT INTO edges VALUES ('a', 'similar', 'b', 1, NULL, 0, NULL)",
        "DROP TABLE keywords",
    ],
)
def test_doctor_finds_damage_and_repairs_it_from_the_users_words(quick, damage):
    note = quick.add("Oil the hinge")
    quick.sql(damage)
    assert "--repair" in quick("doctor", status=1).out
    quick("doctor", "--repair")
    assert quick.found("hinge") == [note]


def test_an_interrupted_repair_of_a_large_store_loses_nothing(quick, monkeypatch):
    quick.add_records(({"text": f"tiny{n}"} for n in range(10_050)), "--defer")
    monkeypatch.setattr("brain_cli.core.ingest.indexing.Indexer.index_or_warn", lambda *_: None)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(health.Store, "is_searchable", interrupt)
        quick("doctor", "--repair", status=130)
    assert quick.hits("tiny10049")[0]["text"] == "tiny10049"
    quick("doctor", "--repair")
    assert quick.sql("SELECT count(*) FROM keywords") == [(10_050,)]


def test_the_bit_index_finds_what_an_exact_scan_does(quick, monkeypatch):
    monkeypatch.setattr(vectors, "INDEXED_FROM", 50)
    monkeypatch.setattr(signs, "_BLOCK", 64)
    monkeypatch.setattr(vectors, "_RESCORED_FOR_EACH", 1)
    monkeypatch.setattr("brain_cli.core.ingest.similar._MANY", 50)
    quick.add_records({"text": f"word{n} shelf{n % 7} box{n % 11}"} for n in range(400))
    ((exact,),) = quick.sql("SELECT id FROM nodes WHERE text = 'word123 shelf4 box2'")
    (hit, *_) = quick.hits("word123 shelf4 box2", "--why")
    assert (hit["id"], hit["why"]["signals"]["meaning"]) == (exact, DEFAULTS["meaning"])
    nearest = quick.show(max(quick.edges(exact, "similar"), key=lambda e: e["weight"])["other"])
    assert "shelf4" in nearest["text"] or "box2" in nearest["text"]
    quick("forget", exact, "--yes")
    quick("doctor")
    assert quick.sql("SELECT sum(length(offsets)) / 2 FROM signs") == [(399,)]
    quick.sql("DELETE FROM signs WHERE block = 1")
    assert "and their index differ" in str(quick.json("doctor", status=1))
    quick("doctor", "--repair")
