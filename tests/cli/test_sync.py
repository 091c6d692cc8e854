import json
import os
import shutil

import pytest

from brain_cli.core.ingest import intake
from tests.readers import test_read_chats as chats
from tests.readers.support import zipped


@pytest.fixture
def vault(quick):
    quick.write(
        "vault/a.md", "---\ntags: [home]\ndate: 2024-02-03\n---\nOil the hinge. See [[b]].\n"
    )
    quick.write("vault/b.md", "The oil is in the shed.\n")
    return {entry["ref"]: entry["id"] for entry in quick.json("add", "vault")["added"]}


def test_front_matter_and_links_come_in(quick, vault):
    note = quick.show(vault["a.md"])
    assert (note["tags"], note["at"][:10], note["source"]) == (["home"], "2024-02-03", "vault")
    assert quick.edges(vault["a.md"], "links")[0]["other"] == vault["b.md"]
    assert [(s["name"], s["notes"]) for s in quick.show("sources")] == [("vault", 2)]


def test_touched_files_cost_nothing(quick, vault):
    embedder = quick.loaded.stand_ins["stand-in-64"]
    embedder.embedded.clear()
    for path in (quick.folder / "vault").iterdir():
        os.utime(path, (1e9, 1e9))
    report = quick.json("add", "vault")
    assert (len(report["unchanged"]), report["updated"], embedder.embedded) == (2, [], [])


def test_save_by_rename_then_a_move_keep_the_id_and_links(quick, vault):
    path = quick.folder / "vault/b.md"
    quick.write("vault/b.tmp", "The oil is in the garage.\n").replace(path)
    assert quick.json("add", "vault")["updated"] == [{"id": vault["b.md"], "ref": "b.md"}]
    (quick.folder / "vault/old").mkdir()
    path.rename(quick.folder / "vault/old/b.md")
    quick("sleep")
    note = quick.show(vault["b.md"])
    assert (note["ref"], len(note["history"]), quick.counts()["note"]) == ("old/b.md", 1, 2)
    assert quick.edges(vault["a.md"], "links")[0]["other"] == vault["b.md"]


def test_a_removed_file_is_archived_until_it_returns(quick, vault):
    (quick.folder / "vault/b.md").unlink()
    quick("add", "vault")
    assert (quick.show(vault["b.md"])["status"], quick.found("shed")) == ("archived", [])
    quick.write("vault/b.md", "The oil is in the shed.\n")
    quick("add", "vault")
    assert quick.found("shed")[0] == vault["b.md"]


def test_an_emptied_or_vanished_folder_archives_nothing(quick, vault):
    shutil.rmtree(quick.folder / "vault")
    assert "missing or empty" in quick("sleep", status=1).err
    (quick.folder / "vault").mkdir()
    assert "kept" in quick("add", "vault", status=1).err
    assert {quick.show(id_)["status"] for id_ in vault.values()} == {"current"}


def test_a_moved_folder_and_a_file_inside_it_are_the_same_source(quick, vault):
    (quick.folder / "vault").rename(quick.folder / "moved")
    assert len(quick.json("add", "moved")["unchanged"]) == 2
    assert quick.json("add", "moved/b.md")["unchanged"][0]["id"] == vault["b.md"]


def test_odd_files_do_not_stop_the_import_or_get_written_to(quick):
    files = {
        "🌱.md": "Seedlings", "[.md": "Bracket", "latin.md": b"Un caf\xe9 tr\xe8s fort, merci",
        "binary.md": b"\0\1\2\3" * 50, "soup.md": "---\ntitle: Soup: winter\n---\nLeeks",
        ".hidden/x.md": "Hidden", ".gitignore": "skip.md", "skip.md": "Ignored",
    }  # fmt: skip
    paths = [quick.write(f"odd/{name}", content) for name, content in files.items()]
    before = [path.read_bytes() for path in paths]
    report = quick.json("add", "odd", status=1)
    assert {entry["ref"] for entry in report["added"]} == {"🌱.md", "[.md", "latin.md", "soup.md"}
    assert [skip["source"].rpartition("/")[2] for skip in report["skipped"]] == ["binary.md"]
    assert [path.read_bytes() for path in paths] == before


def test_an_interrupted_import_resumes_without_duplicates(quick, monkeypatch):
    quick.write("in/rows.jsonl", "".join(f'{{"text": "Section {n}"}}\n' for n in range(40)))
    monkeypatch.setattr(intake, "BATCH", 10)

    def interrupt(text):
        if text == "Section 25":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(intake, "find_secret", interrupt)
        quick("add", "in", status=130)
    assert quick.counts() == {"note": 20}
    assert len(quick.json("add", "in")["added"]) == 20
    assert (quick.counts()["note"], quick.json("show")["pending"]) == (40, 0)


def test_a_file_that_grows_while_it_is_read_is_read_again(quick, monkeypatch):
    path = quick.write("in/a.md", "First half")
    with monkeypatch.context() as patch:
        patch.setattr(intake, "find_secret", lambda _: path.write_text("Both halves") and None)
        quick("add", "in")
    quick("add", "in")
    assert quick.show("recent")[0]["text"] == "Both halves"


def test_one_source_and_ref_in_two_scopes_are_two_notes(quick):
    for scope in ("home", "work"):
        quick.add_records(
            [{"ref": "k", "text": f"Piped {scope}"}], "--source", "s", "--scope", scope
        )
        quick.write("rows.jsonl", json.dumps({"ref": "k", "text": f"Filed {scope}"}))
        quick("add", "rows.jsonl", "--source", "f", "--scope", scope)
    for scope in ("home", "work"):
        texts = {note["text"] for note in quick.show("recent", "--scope", scope)}
        assert texts == {f"Piped {scope}", f"Filed {scope}"}


@pytest.mark.parametrize(
    "rows", [["text", "Oil it", "Mend it"], ["id,text", "1,Oil it", "2,Mend it"]]
)
def test_a_row_that_leaves_a_synced_table_is_archived_until_it_returns(quick, vault, rows):
    def sync(lines):
        quick.write("vault/jobs.csv", "\n".join(lines))
        quick("sleep")

    sync(rows)
    (note,) = quick.found("mend", "-n", "1")
    for lines, status in ((rows[:2], "archived"), (rows, "current")):
        sync(lines)
        assert (quick.show(note)["status"], quick.counts()["note"]) == (status, 4)
    (quick.folder / "vault/jobs.csv").unlink()
    quick("sleep")
    assert quick.show(note)["status"] == "archived"


def test_tags_that_were_set_by_hand_outlive_a_sync(quick, vault):
    quick("edit", vault["a.md"], "--tag", "mine")
    quick.write("vault/a.md", "---\ntags: [shed]\n---\nOil the hinge twice.\n")
    quick("add", "vault")
    assert set(quick.show(vault["a.md"])["tags"]) == {"mine", "shed"}


def test_a_chat_stays_while_any_export_in_the_folder_has_it(quick):
    turns = [chats.message(f"m{n}", "human", f"About figs, part {n}", n) for n in range(3)]
    for name, count in (("new.json", 3), ("old.json", 2)):
        path = quick.write(f"chats/{name}", chats.claude(*turns[:count]))
        quick("add", "chats")
    path.unlink()
    quick("add", "chats")
    assert len(quick.found("figs")) == 3


def test_a_later_export_of_a_chat_adds_only_what_is_new(quick):
    turns = [chats.message(f"m{n}", "human", f"About figs, part {n}", n) for n in range(3)]
    quick("add", quick.write("conversations.json", chats.claude(*turns[:2])))
    later = quick.write("data-2.zip", zipped({"conversations.json": chats.claude(*turns)}))
    report = quick.json("add", later)
    assert [len(report[name]) for name in ("added", "updated", "unchanged")] == [1, 0, 2]
    assert quick.edges(report["added"][0]["id"], "next")[0]["other"] == report["unchanged"][1]["id"]
