import stat

import pytest

from brain_cli import readers


def test_a_day_with_it(brain):
    react = brain.add("The Apollo frontend is React")
    brain("add", "--tag", "apollo", stdin="Fix the login redirect\n\n")
    brain("add", brain.write("notes/tea.md", "Green tea wants water at 80 degrees.").parent)
    asked = brain("ask", "what is the Apollo frontend?")
    assert asked.out == f"The Apollo frontend is React\n  [1] {react[:6]} · note · today\n"

    said = brain("correct", "We moved Apollo to Svelte in June; the client found React slow")
    assert said.out == (
        f'Replaces {react[:6]} "The Apollo frontend is React" (brain undo takes it back)\n'
    )
    brain("sleep")
    answer, source, before = brain("ask", "which UI framework does Apollo use?").out.splitlines()
    assert answer == "We moved Apollo to Svelte in June; the client found React slow"
    assert source.endswith(f"correction · today · replaces {react[:6]}")
    assert before.strip() == 'was "The Apollo frontend is React" (today)'
    brain("export", "graph.html")
    assert "Svelte" in (brain.folder / "graph.html").read_text()


def test_the_store_is_private_and_in_wal_mode(quick):
    quick.add("Oil the hinge")
    assert stat.S_IMODE(quick.db.stat().st_mode) == 0o600
    assert quick.sql("PRAGMA journal_mode") == [("wal",)]


def test_flags_reach_the_note(quick):
    flags = ["--tag", "a,b", "--tag", "#c", "--title", "Hinge", "--at", "2024-03-05 10:30"]
    note = quick.show(quick.add("Oil the hinge", *flags, "--scope", "home"))
    assert (note["tags"], note["title"], note["scope"]) == (["a", "b", "c"], "Hinge", "home")
    assert note["at"].startswith("2024-03-05T10:30:00")
    assert len(note["id"]) == 16


def test_a_repeat_is_one_note_with_the_new_time_and_tags(quick):
    first = quick.add("Descale the kettle monthly", "--at", "2020-01-01", "--tag", "a")
    quick("edit", first, "--status", "archived")
    assert quick.add("Descale the kettle monthly", "--tag", "b") == first
    note = quick.show(first)
    assert (note["tags"], note["status"], quick.counts()) == (["a", "b"], "current", {"note": 1})
    assert not note["at"].startswith("2020")


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "message"),
    [
        (["  "], b"", 2, "empty"),
        ([], b"", 1, "empty"),
        ([], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 1, "binary"),
        (["notse.md"], b"", 2, "--text"),
        (["./no/such/folder"], b"", 2, "does not exist"),
        (["x", "--at", "03/04/2024"], b"", 2, "03/04/2024"),
        (["x", "--replaces", "zzzzzz"], b"", 3, "No memory"),
        (["x", "--kind", "fact"], b"", 2, "--kind takes"),
        ([], b"word " * readers.MAX_NOTE_CHARS, 1, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named_and_nothing_is_stored(quick, arguments, stdin, status, message):
    assert message in quick("add", *arguments, stdin=stdin, status=status).err
    assert quick.counts() == {}


@pytest.mark.parametrize("words", [["https://example.org/a.md"], ["read", "notes.md"], ["a/b"]])
def test_words_that_are_not_all_paths_are_text(quick, words):
    quick("add", *words)
    assert quick.show("recent")[0]["text"] == " ".join(words)


def test_a_ref_updates_within_its_source_only(quick):
    first = quick.add_records([{"ref": "k", "text": "Version one"}], "--source", "feed")
    second = quick.add_records([{"ref": "k", "text": "Version two"}], "--source", "feed")
    assert second["updated"] == first["added"]
    assert [v["text"] for v in quick.show(first["added"][0]["id"])["history"]] == ["Version one"]
    assert len(quick.add_records([{"ref": "k", "text": "Unrelated"}])["added"]) == 1
    assert quick.counts() == {"note": 2}


def test_a_bad_line_is_skipped_and_the_rest_go_in(quick):
    lines = '{"text": "one"}\nnot json\n{"title": "no text"}\n{"text": "two"}\n'
    report = quick.json("add", "--format", "jsonl", stdin=lines, status=1)
    assert (len(report["added"]), len(report["skipped"])) == (2, 2)


def test_turns_are_chained_and_similar_notes_linked(brain):
    turns = [{"text": text, "thread": "t"} for text in ("Hello", "yes", "Tea?", "yes")]
    ids = [entry["id"] for entry in brain.add_records(turns)["added"]]
    onward = [[e["other"] for e in brain.edges(i, "next") if e["direction"] == "out"] for i in ids]
    assert onward == [[ids[1]], [ids[2]], [ids[3]], []]
    rye = brain.add("Feed the sourdough starter with rye flour")
    assert brain.edges(brain.add("The sourdough starter likes rye"), "similar")[0]["other"] == rye


def test_one_name_is_one_entity(quick):
    for text in ("We land at RVK at noon", "the rvk lounge is shut", "Bags go to RVK.", "See RVL"):
        quick.add(text)
    (entity,) = quick.show("recent", "--kind", "entity")
    assert (entity["text"], len(quick.edges(entity["id"], "mentions"))) == ("RVK", 3)


@pytest.mark.parametrize("order", [1, -1])
def test_titles_and_wikilinks_link_whichever_came_first(quick, order):
    notes = [["It is fired in the Blue Kiln. See [[Blue Kiln]]"], ["Gas", "--title", "Blue Kiln"]]
    naming, named = [quick.add(*note) for note in notes[::order]][::order]
    assert [edge["other"] for edge in quick.edges(naming, "links")] == [named]
    assert named in [edge["other"] for edge in quick.edges(naming, "mentions")]


def test_a_name_that_is_everywhere_makes_no_quadratic_edges(quick):
    quick.add_records({"text": f"Call {n} with Acme Corp about item{n}"} for n in range(200))
    assert sum(quick.json("show")["edges"].values()) < 200 * 6


def test_the_end_of_a_long_note_is_found_by_meaning(brain):
    filler = "".join(f"## Part {n}\n\n{'The invoice was filed. ' * 30}\n\n" for n in range(8))
    long = brain.add(filler + "## Last\n\nThe puppy sleeps in a basket by the stove.")
    brain.add("The quarterly report is due")
    (hit, *_) = brain.hits("where does the dog nap?")
    assert hit["id"] == long
    assert "puppy" in hit["text"]


def test_deferred_notes_are_found_by_keyword_until_sleep(quick):
    note = quick.add("Oil the hinge", "--defer")
    assert (quick.found("hinge"), quick.json("show")["pending"]) == ([note], 1)
    quick("sleep")
    assert quick.json("show")["pending"] == 0


def test_a_secret_gets_a_warning_that_does_not_repeat_it(quick):
    token = "ghp_" + "a1B2" * 9
    result = quick("add", f"deploy token {token}")
    assert "API token" in result.err
    assert token not in result.err + result.out


def test_the_editor_writes_a_note(quick):
    quick("add", typing=True, EDITOR=quick.editor('echo "Three ideas for the pond" > "$1"'))
    assert quick.show("recent")[0]["text"] == "Three ideas for the pond"
    assert not list(quick.db.parent.glob("draft*"))


def test_a_draft_outlives_a_failed_save(quick):
    quick.add("first")
    quick.db.chmod(0o400)
    editor = quick.editor('echo "Three ideas for the pond" > "$1"')
    result = quick("add", typing=True, status=1, EDITOR=editor)
    (draft,) = quick.db.parent.glob("draft*")
    assert str(draft) in result.err
    assert draft.read_text() == "Three ideas for the pond\n"


def test_words_after_a_list_item_stay_in_order(quick):
    quick("add", "- [ ] ring Al", "--tag", "calls", "tomorrow")
    assert [(m["text"], m["tags"]) for m in quick.show("recent")] == [
        ("- [ ] ring Al tomorrow", ["calls"])
    ]


def test_a_bad_setting_is_only_a_message(quick):
    assert "BRAIN_SLEEP_CALLS" in quick("add", "hi", status=2, BRAIN_SLEEP_CALLS="x").err
