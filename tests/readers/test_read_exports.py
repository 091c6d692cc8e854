# ruff: noqa: E501 - markup reads best unbroken.
"""Other programs' exports are recognised with no flag, and come out as their reader sees them."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_cli.model import LeftOut, Record, Skipped
from brain_cli.readers import STANDARD_INPUT, mail
from tests.readers import exports
from tests.readers.exports import OTHER_PAGE, PAGE, enex, evernote, keep, mbox, message
from tests.readers.support import items, local, of_type, texts, zipped
from tests.readers.test_read_fuzz import assert_storable, quick

MARCH = datetime(2024, 3, 10, 9, tzinfo=UTC)
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><H1>Bookmarks</H1><DL><p>
<DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3><DL><p><DT><H3>Garden</H3><DL><p>
<DT><A HREF="https://example.org/?a=1&region" ADD_DATE="1710061200" TAGS="soil">Café compost</A>
<DD>Hot heaps
</DL><p><DT><A HREF="https://example.org/b">Bus</A><DT><A HREF="javascript:go()">Go</A></DL></DL>"""
KINDLE = """Bees (Ana Ruiz)
- Your Highlight on page 4 | Location 50-52 | Added on Sunday, March 10, 2024 9:00:00 AM

A hive is one animal.
==========
\ufeffBienen (Jo Kim)
- Ihre Markierung bei Position 7-8 | Hinzugefügt am Sonntag, 10. März 2024 09:00:00

Sie überwintern.
==========
Bees (Ana Ruiz)
- Your Bookmark on page 9 | Added on Sunday, March 10, 2024 9:00:00 AM


==========
"""
JRNL = "[2024-03-10 09:00] Sowed leeks. *\nIn the @Garden café\n\n[2024-03-11 09:00:00 PM] Rain.\n"
ORG = """:PROPERTIES:
:ID: hive-1
:ROAM_ALIASES: "The hives"
:END:
#+title: Hive inspections
#+filetags: :bees:
#+date: [2024-03-10 Sun 09:00]
See [[id:queen-1][the queen]], café.
* Spring :season:
** TODO Add a super
DEADLINE: <2024-04-01 Mon>
** DONE Feed
CLOSED: [2024-03-09 Sat 10:00]
:LOGBOOK:
- State "DONE"
:END:
#+begin_src sh
weigh
#+end_src
"""
ROAM = json.dumps([
    {"title": "Leeks", "create-time": 1710061200000, "children": [
        {"string": "Sow in March", "uid": "abcdefghi", "children": [{"string": "{{[[TODO]]}} buy #seed"}]}]},
    {"title": "March 11th, 2024", "children": [{"string": "Did ((abcdefghi))", "edit-time": 1}]},
])  # fmt: skip
STANDARD_NOTES = json.dumps({"version": "004", "items": [
    {"uuid": "a", "content_type": "Note", "created_at": "2024-03-10T09:00:00Z",
     "content": {"title": "Leeks", "text": "Sow"}},
    {"uuid": "b", "content_type": "Note", "content": {"text": "Old", "trashed": True}},
    {"uuid": "c", "content_type": "Note", "content": {"text": json.dumps({"root": {"children": [
        {"type": "listitem", "checked": False, "children": [{"type": "text", "text": "Dig"}]}]}})}},
    {"content_type": "Tag", "content": {"title": "garden", "references": [{"uuid": "a"}]}},
]})  # fmt: skip
SIMPLENOTE = json.dumps({
    "activeNotes": [
        {"id": "a", "content": "Leeks\r\nSow", "creationDate": "2024-03-10T09:00Z", "tags": ["veg"]}
    ],
    "trashedNotes": [{"id": "b", "content": "Old"}],
})  # fmt: skip
TEXT_FILES = {
    "a.enex": enex(evernote("Café", "<div>One</div>")), "b.html": BOOKMARKS, "c.txt": KINDLE,
    "d.txt": JRNL, "e.org": ORG, "f.json": ROAM, "g.txt": STANDARD_NOTES, "h.json": SIMPLENOTE,
    "i.json": keep("Café", textContent="One"),
}  # fmt: skip


def notes(data, name):
    found = items(data, None, name)
    assert not of_type(Skipped, found)
    return [(r.title, r.text, r.tags, r.at) for r in of_type(Record, found)]


def left_out(data, name):
    return [item.what for item in of_type(LeftOut, items(data, None, name))]


def test_evernote():
    body = (
        '<div><en-todo checked="true"/>Dig</div><div><en-todo checked="false"/>Sow\x0b</div>'
        '<div>See <a href="evernote:///view/1/s1/a/a/">Leeks</a></div><en-crypt>QUJD</en-crypt>'
        '<ul><li>One</li><ul><li style="--en-checked:false;">Two</li></ul></ul>'
        '<div style="-en-codeblock:true"><div>if x:</div><div>    y_z</div></div>'
    )
    more = (
        "<tag>veg</tag><resource><data>QUJD</data></resource>"
        "<task><title>Water</title><taskStatus>open</taskStatus></task>"
    )
    data = enex(evernote("Plot&nbsp;4", body, more))
    text = (
        "- [x] Dig\n- [ ] Sow\nSee [[Leeks]]\n\n- One\n  - [ ] Two\n\n"
        "```\nif x:\n    y_z\n```\n\n- [ ] Water"
    )
    assert (
        notes(data, "a.enex") == notes(data, STANDARD_INPUT) == [("Plot 4", text, ("veg",), MARCH)]
    )
    assert left_out(data, "a.enex") == ["encrypted parts", "attachments"]


def test_an_enex_with_entities_is_refused_and_one_cut_off_keeps_its_first_notes():
    (skipped,) = items('<!DOCTYPE a [<!ENTITY b "c">]><en-export>&b;</en-export>', "enex")
    assert "entities" in skipped.reason
    first, skipped = items(enex(evernote("A", "One"), evernote("B", "Two"))[:-40], "enex")
    assert (first.text, "cut off" in skipped.reason) == ("One", True)


def test_a_takeout_gives_each_keep_note_once():
    items_ = [{"text": "Eggs", "isChecked": True}, {"text": "Milk", "isChecked": False}]
    data = zipped({
        "Takeout/archive_browser.html": "<p>Index", "Takeout/Keep/Labels.txt": "home",
        "Takeout/Keep/Shop.json": keep("Shop", listContent=items_, labels=[{"name": "home"}]),
        "Takeout/Keep/Shop.html": "<p>Eggs", "Takeout/Keep/Gone.json": keep("Gone!", isTrashed=True),
    })  # fmt: skip
    assert notes(data, "t.zip") == [("Shop", "- [x] Eggs\n- [ ] Milk", ("home",), MARCH)]
    assert left_out(data, "t.zip") == ["notes in the bin"]


@pytest.mark.parametrize("name", ["plan.docx", STANDARD_INPUT])
def test_word(name):
    text = "# Plot plan\n\nDig[1]\n\n| Bed | Crop |\n| --- | --- |\n| One | Leeks |\n\n1. In March\n\nDraft"
    assert notes(exports.docx(), name) == [("Plot plan", text, (), MARCH)]


def test_epub():
    assert notes(exports.epub(), "bees.epub") == [
        ("Bees: Spring", "They wake up.", (), local(2020, 5, 1)),
        ("Bees: Winter", "# Winter\n\nThey cluster.", (), local(2020, 5, 1)),
    ]
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="b/a.xhtml"/></e>'}
    assert "DRM" in items(exports.epub(**lock), "epub")[0].reason


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("Yes, Friday.\n\nOn Sun, 10 Mar 2024, Ana <ana@example.org>\nwrote:\n> Can you?", ()),
        ("Ana wrote:\n> Can you?\n\nYes, Friday.", ()),
        ("Yes, Friday.\n\n________\nFrom: Ana\nSent: Sunday\n\nCan you?", ()),
        ("Yes, \nFriday.", ("Content-Type: text/plain; format=flowed",)),
        (
            '<p>Yes, Friday.</p><div class="gmail_quote">Can you?</div>',
            ("Content-Type: text/html",),
        ),
    ],
)
def test_a_reply_is_in_its_thread_without_what_it_quotes(body, headers):
    reply = message(2, body, "In-Reply-To: <1@example.org>", "X-Gmail-Labels: Sent", *headers)
    first, second = items(mbox(message(1, "Can you?\n>From Ana"), reply), None, "all.mbox")
    assert (first.text, first.speaker, first.origin) == ("Can you?\nFrom Ana", "Ana Ruiz", "agent")
    assert (second.text, second.thread, second.origin) == ("Yes, Friday.", first.thread, "user")
    assert (first.title, first.at) == ("Roof", MARCH)


def test_a_message_is_decoded_and_one_past_the_limit_costs_no_other(monkeypatch):
    headers = (
        "Content-Type: text/plain; charset=iso-8859-1",
        "Content-Transfer-Encoding: quoted-printable",
    )
    data = message(1, "Caf=E9", *headers, subject="=?utf-8?b?w4l0w6k=?=").replace("\n", "\r\n")
    assert notes(data, "a.eml") == [("Été", "Café", (), MARCH)]
    monkeypatch.setattr(mail, "MAX_MESSAGE_BYTES", 1_000)
    skipped, kept = items(mbox(message(1, "long\n" * 300), message(2, "Short")), "mbox")
    assert ("limit" in skipped.reason, kept.text) == (True, "Short")


def test_org():
    (note,) = items(ORG, None, "20230102-x.org")
    assert replace(note, key=None) == Record(
        "See [[id:queen-1|the queen]], café.\n\n# Spring\n\n- [ ] Add a super, due 2024-04-01\n\n"
        "- [x] Feed\n```sh\nweigh\n```",
        "Hive inspections", ("bees", "season"), at=local(2024, 3, 10, 9),
        aliases=("id:hive-1", "The hives"),
    )  # fmt: skip


def test_roam():
    assert notes(ROAM, "graph.json") == [
        ("Leeks", "- Sow in March\n  - [ ] buy #seed", ("seed",), MARCH),
        ("March 11th, 2024", "- Did Sow in March ([[Leeks]])", (), local(2024, 3, 11)),
    ]


def test_logseq():
    id_ = "65ed7a10-0000-4000-8000-000000000001"
    data = zipped({
        "g/journals/2024_03_11.md": f"- Did (({id_}))",
        "g/pages/garden___beds.md": f"- Dig\n  id:: {id_}\n  collapsed:: true\n\t- deep",
        "g/pages/garden%2Ftools.md": "- Fork",
    })  # fmt: skip
    day, tools, beds = items(data, "zip")
    assert (day.text, day.aliases) == ("- Did Dig ([[garden/beds]])", ("Mar 11th, 2024",))
    assert (tools.title, beds.title, beds.text) == (
        "garden/tools",
        "garden/beds",
        "- Dig\n\t- deep",
    )


def test_bear():
    def info(**fields):
        about = {"uniqueIdentifier": str(fields), "creationDate": "2024-03-10T09:00:00Z"}
        return json.dumps({"net.shinyfrog.bear": about | fields})

    data = zipped({
        "b.bear2bk/A.textbundle/text.md": "# Leeks\n#veg #raised beds#", "b.bear2bk/tags.json": "{}",
        "b.bear2bk/A.textbundle/info.json": info(archived=1),
        "b.bear2bk/B.textbundle/text.md": "Old", "b.bear2bk/B.textbundle/info.json": info(trashed=1),
    })  # fmt: skip
    note, bin_ = items(data, None, "b.bear2bk")
    assert (note.title, note.tags, note.at) == ("Leeks", ("veg", "raised beds"), MARCH)
    assert (note.is_archived, bin_) == (True, LeftOut("notes in the bin"))


def test_notion():
    markdown = f"# Leeks\n\nTags: veg, spring\nCreated: March 10, 2024 9:00 AM\n\nSee [Plot](../Plot%20{PAGE}.md)"
    page = """<h1>Plot</h1><table class="properties"><tr><th>Tags</th><td><span>a</span><span>b</span>
        </table><ul><li><div class="checkbox checkbox-off"></div> <span>Dig</span></ul>"""
    inner = zipped({
        f"Crops {PAGE}.csv": "Name\nLeeks", f"Crops {PAGE}/Leeks {OTHER_PAGE}.md": markdown,
        f"Plot {PAGE}.html": page,
    })  # fmt: skip
    leeks, plot = notes(zipped({"Part-1.zip": inner}), "export.zip")
    assert (leeks[0], leeks[2:]) == ("Leeks", (("veg", "spring"), local(2024, 3, 10, 9)))
    assert leeks[1].endswith("See [[Plot]]")
    assert plot[:3] == ("Plot", "# Plot\n\nTags: a, b\n\n- [ ] Dig", ("a", "b"))


def test_jrnl_is_the_same_as_text_and_as_json_and_a_log_is_not_a_journal():
    first = (None, "Sowed leeks.\nIn the @Garden café", ("garden",), local(2024, 3, 10, 9))
    assert notes(JRNL, "j.txt") == [first, (None, "Rain.", (), local(2024, 3, 11, 21))]
    entry = {
        "title": "Sowed leeks.",
        "body": "In the @Garden café",
        "date": "2024-03-10",
        "time": "09:00",
        "starred": True,
    }
    assert items(json.dumps({"entries": [entry]}), None, "j.json") == items(JRNL, None, "j.txt")[:1]
    log = "[2024-03-10 09:00:00] start\n[2024-03-10 09:00:01] stop\n"
    assert texts(items(log, None, "log.txt")) == [log]


def test_simplenote_and_standard_notes_without_their_second_copies():
    data = zipped({"source/notes.json": SIMPLENOTE, "Leeks.txt": "Leeks", "trash/Old.txt": "Old"})
    assert notes(data, "s.zip") == [("Leeks", "Leeks\nSow", ("veg",), MARCH)]
    files = {"Standard Notes Backup and Import File.txt": STANDARD_NOTES, "Items/Note/a.txt": "Sow"}
    leeks, tree = notes(zipped(files), "s.zip")
    assert (leeks, tree[1]) == (("Leeks", "Sow", ("garden",), MARCH), "- [ ] Dig")
    locked = json.dumps({"items": [{"content_type": "Note", "content": "004:abc"}]})
    assert "encrypted" in items(locked, None, "b.txt")[0].reason


def test_bookmarks():
    assert notes(BOOKMARKS, "b.html") == [
        (
            "Café compost",
            "Café compost\nHot heaps\nhttps://example.org/?a=1&region",
            ("Garden", "soil"),
            MARCH,
        ),
        ("Bus", "Bus\nhttps://example.org/b", (), None),
    ]


def test_kindle():
    english, german = notes(KINDLE, "My Clippings.txt")
    text = "A hive is one animal.\n\n(Highlight on page 4, Location 50-52)"
    assert english == ("Bees (Ana Ruiz)", text, (), local(2024, 3, 10, 9))
    assert (german[0], german[3]) == ("Bienen (Jo Kim)", english[3])


def test_toml_front_matter():
    text = '+++\ntitle = "Leeks"\ndate = 2024-03-10T09:00:00Z\nbed = 4\n[taxonomies]\ntags = ["veg"]\n+++\nSow'
    assert notes(text, "a.md") == [("Leeks", "bed: 4\n\nSow", ("veg",), MARCH)]


def test_chatgpts_privacy_portal_and_its_markers():
    said = 'Visit \ue200entity\ue202["city","Leeds",0]\ue201. \ue200cite\ue202turn0search1\ue201'
    turn = {"id": "m", "author": {"role": "assistant"}, "content": {"parts": [said]}}
    chats = json.dumps([{"id": "c", "mapping": {"m": {"message": turn}}}])
    data = zipped(
        {"report.html": "<p>No", "Activity/Chats.zip": zipped({"conversations.json": chats})}
    )
    assert texts(items(data, "zip")) == ["Visit Leeds."]


@pytest.mark.parametrize("data", ['<?xml version="1.0"?><opml/>', "{\\rtf1 a}", "BEGIN:VCARD\n"])
def test_unknown_markup_is_skipped_unless_it_is_piped_or_called_text(data):
    assert "not known" in items(data, None, "a.export")[0].reason
    assert texts(items(data, None, STANDARD_INPUT)) == texts(items(data, "text")) == [data]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", TEXT_FILES)
def test_a_file_that_windows_saved_reads_the_same(name, encoding):
    data = TEXT_FILES[name]
    assert notes(data.replace("\n", "\r\n").encode(encoding), name) == notes(data, name) != []


@pytest.mark.parametrize("name", [*TEXT_FILES, "m.mbox", "w.docx", "b.epub"])
@quick
@given(st.randoms(use_true_random=False))
def test_a_damaged_export_raises_nothing(name, random):
    binary = {"w.docx": exports.docx(), "b.epub": exports.epub()}
    data = bytearray(binary.get(name) or TEXT_FILES.get(name, mbox(message(1, "Hi"))).encode())
    for _ in range(random.randint(1, 4)):
        data[random.randrange(len(data))] = random.choice(b'0 "<>[]{}:\n\0\xe9')
    assert_storable(items(bytes(data), None, name))


def test_mail_keeps_the_text_on_both_sides_of_a_picture_and_between_quotations():
    parts = ["\nBefore", "Content-Type: image/png\n\nAAAA", "\nAfter"]
    body = "".join(f"--b\n{part}\n" for part in parts) + "--b--"
    data = message(1, body, "Content-Type: multipart/mixed; boundary=b")
    assert texts(items(data, "eml")) == ["Before\n\nAfter"]
    inline = '<div class="gmail_quote"><blockquote>Code?</blockquote>It is 4417.</div>'
    data = message(2, inline, "Content-Type: text/html", subject="Re: door")
    assert texts(items(data, "eml")) == ["It is 4417."]


@pytest.mark.parametrize(
    "header", ["X-Gmail-Labels: =?UTF-8?Q?Spam,Caf=C3=A9?=", "X-Mozilla-Status: 0009"]
)
def test_spam_and_deleted_mail_are_left_out(header):
    assert left_out(message(1, "Buy", header), "a.eml") == ["messages in spam or the bin"]


def test_word_keeps_fields_and_equations():
    body = (
        '<w:p><w:fldSimple w:instr="SEQ"><w:r><w:t>Figure 1:</w:t></w:r></w:fldSimple>'
        "<m:oMath><m:r><m:t>x=2</m:t></m:r></m:oMath></w:p>"
    )
    document = f'<w:document {exports.WORD} xmlns:m="m"><w:body>{body}</w:body></w:document>'
    assert texts(items(zipped({"word/document.xml": document}), "docx")) == ["Figure 1:x=2"]


def test_org_keeps_what_was_typed_in_a_drawer():
    text = "* Ana\n:PROPERTIES:\n:ID: a\n:PHONE: 555-1234\n:END:\n"
    assert texts(items(text, "org")) == ["# Ana\nPHONE: 555-1234"]
