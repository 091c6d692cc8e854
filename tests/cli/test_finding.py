"""The plain ways to find a note again: phrases, tags, characters, names and days."""

from datetime import datetime

import pytest

from brain_cli import Brain
from brain_cli.errors import InputError
from brain_cli.readers import parse_time
from tests.shell import EXAMPLE_NOTES

KILN = (
    "---\ntags: [pottery]\naliases: [The log]\n---\n# Firing\n\nCone six.\nSlow cool, door shut.\n"
)


@pytest.fixture
def vault(quick):
    quick.write("vault/studio/kiln-log-b7.md", KILN.replace("\n", "\r\n"))
    quick.write("vault/log.md", "The kiln log is kept on the shelf. See [[Glazes]].")
    quick.write("vault/Glazes.md", "")
    return {entry["ref"]: entry["id"] for entry in quick.json("add", "vault")["added"]}


def test_a_phrase_must_appear_as_the_note_reads_now(quick):
    trays = quick.add("Order more seed trays")
    quick.add("The trays of seed potatoes are in the porch")
    quick.add("One seed tray is cracked")
    assert quick.found('"Seed trays"') == quick.found("“seed trays” porch") == [trays]
    quick.add("garage keypad 4417, shed padlock 2093")
    quick.ask("shed padlock")
    quick("correct", "oops, 2039")
    assert (quick.found('"padlock 2093"'), bool(quick.found('"padlock 2039"'))) == ([], True)


def test_a_typed_tag_is_a_tag_in_any_script_and_filters(quick):
    gate = quick.add("Paint the gate #ff8800 #Orchard #facade #12 `#code` http://a.b/#frag")
    quick("add", stdin="Paint the door #घर #Über\n")
    assert [tag["tag"] for tag in quick.show("tags")] == ["Orchard", "facade", "Über", "घर"]
    assert quick.found("paint #orchard") == quick.found("#orchard") == [gate]
    assert quick.found("#über") == quick.found("#घर") != []
    assert quick.found("#code") == [gate]
    quick("edit", gate, EDITOR=quick.editor('echo "Paint the gate #facade #soon" > "$1"'))
    assert quick.show(gate)["tags"] == ["facade", "soon"]


def test_exact_lists_every_note_with_the_characters_newest_first(quick):
    ids = [
        quick.add(f"run {n}\ngot 100% ECONN_RESET", "--at", f"2026-03-{n:02}") for n in range(1, 13)
    ]
    quick.add("got 100 of econn-reset")
    hits = quick.hits("0% econn_res", "--exact")
    assert [hit["id"] for hit in hits] == ids[::-1]
    assert (hits[0]["text"], hits[0]["line"]) == ("got 100% ECONN_RESET", 2)
    decomposed = quick.add("E\u0301COLE [b]*")
    assert quick.found("école [b]*", "--exact") == [decomposed]
    quick("correct", "--memory", ids[0], "got 90% ECONN_RESET")
    assert ids[0] not in quick.found("100%", "--exact")
    assert ids[0] in quick.found("100%", "--exact", "--history")


def test_a_hit_in_a_file_has_its_line(quick, vault):
    assert "vault/studio/kiln-log-b7.md:8\n" in quick("search", "--exact", "door shut").out
    assert quick.hits("slow cool")[0]["line"] == 5
    with Brain(quick.db) as brain:
        assert brain.lines("kiln-log-b7", 7, 8) == ["Cone six.", "Slow cool, door shut."]


def test_names_of_files_folders_and_identifiers_are_found(quick, vault):
    code = quick.add("call fetchUserProfile before HTTPServer starts")
    assert (
        quick.found("kiln-log-b7")[0] == quick.found("studio")[0] == vault["studio/kiln-log-b7.md"]
    )
    assert {quick.found(query)[0] for query in ("profile", "server", "fetchUserProfile")} == {code}
    assert vault["Glazes.md"] in quick.found("glazes")
    assert [edge["other"] for edge in quick.edges(vault["log.md"], "links")] == [vault["Glazes.md"]]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("blog theme", "The blog theme is Paper", "The blog host is Acme"),
        ("incident summary", "The incident summary is due", "The incident is over"),
        ("student id", "My student id is 88", "My student card is lost"),
        ("where is my will", "The will is in the safe", "Where is my hat"),
        ("IT desk", "The IT desk is upstairs", "The front desk is downstairs"),
    ],
)
def test_no_word_that_matters_is_dropped(quick, query, wanted, other):
    first = quick.add(wanted, "--at", "2020-01-01")
    quick.add(other)
    assert quick.found(query)[0] == first


def test_nonsense_finds_nothing_and_a_slip_gets_a_suggestion(brain):
    brain("add", EXAMPLE_NOTES)
    assert brain.hits("asdfgh qwerty") == brain.hits("zzxq") == []
    assert brain.hits("bicycle")
    assert "Did you mean “saddle”?" in brain("search", "--exact", "sadle", status=3).err


def test_a_title_an_alias_or_a_file_name_serves_as_an_id(quick, vault):
    for name in ("firing", "the log", "kiln-log-b7", "studio/kiln-log-b7.md"):
        assert quick.json("show", name)["id"] == vault["studio/kiln-log-b7.md"]
    other = quick.add("Bisque first", "--title", "Firing")
    assert other[:6] in quick("show", "firing", status=2).err
    quick("edit", "the", "log", "--title", "Kiln")
    assert quick.json("show", "firing")["id"] == other
    quick.add("A list wins", "--title", "recent")
    assert "recent" in quick.json("show", "recent")


def test_many_notes_are_retagged_as_one_operation(quick, vault):
    notes = [quick.add(f"note {n} #js #keep") for n in range(3)]
    done = quick.json("edit", "--where-tag", "js", "--tag", "javascript", "--untag", "JS")
    assert (done["changed"], quick.show(notes[0])["tags"]) == (notes, ["keep", "javascript"])
    quick("undo")
    quick("edit", notes[0], "--untag", "keep")
    quick("edit", "--source", "vault", "--tag", "studio")
    counts = {tag["tag"]: tag["count"] for tag in quick.show("tags")}
    assert counts == {"js": 3, "studio": 3, "keep": 2, "pottery": 1}
    quick("edit", "--where-tag", "js", "--title", "x", status=2)
    quick("edit", "--tag", "all", status=2)


def test_the_journal_has_a_weeks_notes_in_full_oldest_first(quick):
    for text, at in (("today's", "today"), ("old", "2w"), ("first\nsecond line", "3 days ago")):
        quick.add(text, "--at", at)
    assert [note["text"] for note in quick.show("journal")] == ["first\nsecond line", "today's"]
    assert "second line" in quick("show", "journal").out
    assert len(quick.show("journal", "--since", "3w", "--until", "yesterday")) == 2


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("7d", "03-04", "03-04"),
        ("2w", "02-25", "02-25"),
        ("3 days ago", "03-08", "03-08"),
        ("Friday", "03-06", "03-06"),
        ("last monday", "03-09", "03-09"),
        ("last wednesday", "03-04", "03-04"),
        ("last week", "03-02", "03-08"),
        ("last month", "02-01", "02-28"),
        ("this year", "01-01", "12-31"),
    ],
)
def test_a_period_has_a_first_and_a_last_day(text, first, last):
    wednesday = datetime(2026, 3, 11, 10)
    start, end = (parse_time(text, end_of_period=end, now=wednesday) for end in (False, True))
    assert (f"{start:%Y-%m-%d %H:%M}", f"{end:%m-%d %H:%M}") == (
        f"2026-{first} 00:00",
        f"{last} 23:59",
    )


@pytest.mark.parametrize("text", ["someday", "good friday", "33 march", "99999999 years ago"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError):
        parse_time(text)


def test_a_name_that_is_a_timestamp_dates_its_note(quick):
    quick.write("z/202103141530 Grafting.md", "Whip and tongue")
    quick.write("z/20210314153012.md", "Cleft")
    quick("add", "z")
    assert {note["at"][:16] for note in quick.show("recent")} == {"2021-03-14T15:30"}


def test_words_in_place_of_a_command_point_to_add_and_ask(quick):
    assert "brain add 'buy milk'" in quick("buy milk", status=None).err.replace(" --debug", "")
    assert "'search'" in quick("serch", status=2).err
    assert "brain show today" in quick("today", status=2).err
