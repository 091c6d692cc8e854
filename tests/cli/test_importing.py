"""Adding another program's export, and then a later one."""

from tests.readers.exports import enex, evernote, keep, mbox, message
from tests.readers.support import zipped


def counts(report):
    return [len(report[name]) for name in ("added", "updated", "unchanged")]


def test_a_later_export_under_another_name_updates_and_never_doubles(quick):
    same, retitled = evernote("Bins", "Monday"), "The stopcock is under the sink"
    first = enex(same, evernote("Leeks", "Sow in March"), evernote("Tap", retitled))
    later = enex(
        evernote("New", "Dig"), evernote("Leeks", "Sow in April"), same, evernote("Water", retitled)
    )
    quick("add", quick.write("first.enex", first))
    assert counts(quick.json("add", quick.write("exports/later.enex", later).parent)) == [1, 2, 1]
    assert (quick.counts()["note"], quick.show("Leeks")["text"]) == (4, "Sow in April")


def test_scopes_keep_their_own_copies(quick):
    file = quick.write("a.enex", enex(evernote("Bins", "Monday")))
    quick("add", file)
    assert counts(quick.json("add", file, "--scope", "work")) == [1, 0, 0]


def test_a_forgotten_note_stays_out_of_a_later_export(quick):
    data = enex(evernote("Pin", "731"))
    (entry,) = quick.json("add", quick.write("a.enex", data))["added"]
    quick("forget", "--yes", entry["id"])
    assert quick.json("add", quick.write("b.enex", data))["added"] == []


def test_keep_archives_and_the_summary_counts_what_was_not_read(quick):
    for name in ("a.pages", "b.pages", "c.png"):
        quick.write(f"Keep/{name}", "")
    quick.write("Keep/Gone.json", keep("Gone!", isTrashed=True))
    quick.write("Keep/Old.html", "<p>Sold the bike")
    folder = quick.write("Keep/Old.json", keep("Old", textContent="Sold the bike", isArchived=True))
    assert (
        "Left out: .pages files (2), .png files (1), notes in the bin (1)"
        in quick("add", folder.parent).out
    )
    assert quick.found("bike") == []
    assert [hit["status"] for hit in quick.hits("bike", "--history")] == ["archived"]


def test_links_between_imported_pages_resolve(quick):
    quick.write("graph/queen.org", ":PROPERTIES:\n:ID: q-1\n:END:\n#+title: Queen\nMarked blue")
    quick.write("graph/pages/garden___beds.md", "- Dig")
    quick.write("graph/pages/plan.md", "- See [[garden/beds]]")
    quick("add", quick.write("graph/hive.org", "#+title: Hive\nSaw [[id:q-1][her]]").parent)
    for page, target in (("Hive", "Queen"), ("plan", "garden/beds")):
        linked = [edge["other"] for edge in quick.edges(quick.show(page)["id"], "links")]
        assert linked == [quick.show(target)["id"]]


def test_mail_is_found_by_its_subject_and_is_not_the_users_own(quick):
    quick("add", quick.write("inbox.mbox", mbox(message(1, "todo: send the deposit"))))
    (hit,) = quick.hits("roof")
    assert (hit["origin"], quick.show("todos")) == ("agent", [])
    assert "from Ana Ruiz" in quick("search", "roof").out


def test_brains_own_markdown_export_comes_back_as_it_stands(brain):
    brain.add("bike lock 5521, gym locker 880")
    brain.ask("gym locker code")
    brain("correct", "808")
    vault = brain.write("x", "").with_name("vault")
    brain("export", "--format", "markdown", vault)
    (other := brain.another())("add", vault)
    assert not any("880" in hit["text"] for hit in other.hits("gym locker"))


def test_the_insights_of_a_markdown_export_do_not_come_back_as_notes(brain):
    brain.add("gym locker 880")
    for _ in range(3):
        brain.ask("gym locker code")
    brain("sleep")
    brain("export", "--format", "markdown", vault := brain.write("x", "").with_name("vault"))
    assert list(vault.glob("Insights/*"))
    (other := brain.another())("add", vault)
    assert other.counts()["note"] == 1


def test_untitled_notes_from_one_second_do_not_replace_each_other(quick):
    for name, text in (("home", "Fix the tap"), ("work", "Ship the release")):
        quick("add", quick.write(f"{name}.enex", enex(evernote("Untitled Note", text))))
    assert quick.counts()["note"] == 2


def test_a_later_zip_of_files_updates_them_but_a_namesake_is_another_note(quick):
    quick("add", quick.write("a.zip", zipped({"a.md": "Sow leeks in March", "todo.md": "Dig"})))
    later = quick.write("b.zip", zipped({"a.md": "Sow leeks in April", "todo.md": "Paint"}))
    assert counts(quick.json("add", later)) == [1, 1, 0]


def test_a_thunderbird_folder(quick):
    quick.write("mail/Inbox.msf", "// <!-- <mdb:mork")
    report = quick.json("add", quick.write("mail/Inbox", mbox(message(1, "Hello"))).parent)
    assert (counts(report), report["left_out"]) == ([1, 0, 0], {})


def test_a_record_with_a_key_that_keep_also_has_is_a_record(quick):
    quick("add", quick.write("one.json", '{"text": "Oil the hinge", "isTrashed": false}'))
    assert [note["text"] for note in quick.show("recent")] == ["Oil the hinge"]
