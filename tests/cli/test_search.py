import json
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.shell import EXAMPLE_NOTES

ODD_NOTES = {
    "INV-2207: don't touch etc/app.toml before v3.1": [
        "INV-2207",
        "don't touch",
        "app.toml",
        "v3.1",
    ],
    "INV-2270 waits for v1.3": ["inv-2270", "v1.3"],
    "Templates in C++ are slow to build": ["C++"],
    "Records in C# are immutable": ["C#"],
    "Le café ferme à midi": ["cafe", "CAFÉ"],
    "Der Ersatzschlüssel liegt im Keller": ["Ersatzschlüssel", "ersatzschlussel"],
    "周末去市场买苹果": ["苹果"],
    "明日は図書館で会議です": ["会議"],
    "कल बाज़ार से किताब खरीदनी है": ["किताब"],
    "The thermostat schedule resets nightly": ["thermostta", "schedual"],
}


def test_identifiers_typos_accents_and_scripts_find_their_notes(brain):
    brain.add_records({"text": text} for text in ODD_NOTES)
    wanted = {query: text for text, queries in ODD_NOTES.items() for query in queries}
    assert {query: brain.hits(query)[0]["text"] for query in wanted} == wanted


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text(max_size=6) | st.sampled_from(['"', "NOT", "*", "NEAR(", ":", "in 31 May"]))
)
def test_no_query_is_syntax(quick, parts):
    quick.add('NOT "quoted" text')
    query = json.dumps({"query": " ".join(parts)})
    reply = json.loads(quick("search", "--batch", stdin=query, status=None).out)
    assert "hits" in reply or "query" in reply["error"] or "empty" in reply["error"]


def test_an_unrelated_query_finds_nothing(brain):
    brain.add("The Apollo frontend is React")
    assert brain.json("search", "zebra migration", status=3) == {
        "query": "zebra migration",
        "hits": [],
    }


def test_searching_an_empty_store_says_how_to_begin_and_makes_no_file(brain):
    assert "brain add" in brain("search", "anything", status=3).err
    assert not brain.db.exists()


def test_filters_apply_before_ranking(quick):
    quick.add_records({"text": f"kiln kiln firing {n}", "at": "2024-06-01"} for n in range(300))
    flags = ["--tag", "art/clay", "--at", "2023-02-28 23:30", "--source", "diary"]
    faint = quick.add("A long aside, which once names the kiln among much else", *flags)
    for filters in (
        ["--tag", "art"],
        ["--source", "diary"],
        ["--until", "2023-02-28"],
        ["--since", "2023-02-28", "--until", "2023-02"],
    ):
        assert quick.found("kiln", *filters) == [faint]
    assert quick.found("kiln", "--kind", "preference") == []


def test_scopes_are_apart_until_named_together(quick):
    work = quick.add("The Acme badge code is 1234", "--scope", "work")
    home = quick.add("The Acme alarm code is 9876", "--scope", "home")
    assert quick.found("code") == []
    assert quick.found("code", "--scope", "work") == [work]
    assert set(quick.found("code", "--scope", "work", "--scope", "home")) == {work, home}
    assert quick.show(work)["edges"] == []


def test_a_second_hop_is_reached_and_explained(brain):
    brain("add", EXAMPLE_NOTES)
    brain.add("The garden gate was made by Fenwick Forge")
    forge = brain.add("Fenwick Forge has its workshop in Hexham")
    question = "In which town is the maker of the garden gate?"
    assert forge in brain.found(question)[:2]
    why = brain("search", question, "--why", "-n", "2").out
    assert "mentions “Fenwick Forge”, which is mentioned in this" in why


def test_dates_in_the_question_steer(brain):
    may = brain.add("Met the surveyor about the roof", "--at", "2023-05-10")
    recent = brain.add("Met the surveyor about the drains", "--at", date.today() - timedelta(7))
    brain.add("Met the surveyor", "--at", "2021-01-05")
    assert brain.found("meeting the surveyor in May 2023")[0] == may
    assert brain.found("meeting the surveyor last week")[0] == recent


def test_yesterday_is_read_against_the_notes_own_date(brain):
    fig = brain.add("Repotted the fig yesterday", "--at", "2022-03-10")
    brain.add("Repotted the lemon tree", "--at", "2022-07-01")
    assert brain.found("what did I repot on 9 March 2022?")[0] == fig
    assert "9 Mar 2022" in brain("ask", "when did I repot the fig?").out


def test_history_shows_what_was_replaced(quick):
    old = quick.add("The gate code is 1111")
    new = quick.add("The gate code is 2222", "--replaces", old[:6])
    assert quick.found("gate code 1111") == [new]
    assert quick.found("gate code", "--history") == [new, old]


def test_a_batch_keeps_order_and_goes_on_after_a_bad_line(quick):
    quick.add("Oil the hinge")
    lines = '{"query": "hinge"}\nnonsense\n{"query": 3}\n{"query": "zebra"}\n'
    replies = map(json.loads, quick("search", "--batch", stdin=lines, status=1).out.splitlines())
    assert [len(r["hits"]) if "hits" in r else "error" for r in replies] == [1, "error", "error", 0]


@pytest.mark.parametrize("command", ["search", "ask"])
def test_a_note_cannot_drive_the_terminal(quick, command):
    quick.add("alarm \x1b]0;title\x07 [red]code[/red] \x1b[2J")
    out = quick(command, "alarm code").out
    assert "\x1b" not in out
    assert "[red]code[/red]" in out


def test_a_link_does_not_take_the_first_place_from_the_note_that_matches(quick):
    filler = "\n\n".join(f"Part {n}. " + "More thoughts follow here. " * 40 for n in range(8))
    quick.write("vault/Pinholes.md", f"A tiny aperture blurs, says [[Diffraction]].\n\n{filler}")
    quick.write("vault/Diffraction.md", "Waves bend at an edge.")
    quick("add", "vault")
    refs = [hit["ref"] for hit in quick.hits("why does the picture blur when the hole is tiny")]
    assert refs == ["Pinholes.md", "Diffraction.md"]
