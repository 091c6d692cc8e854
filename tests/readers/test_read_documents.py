import io
from datetime import UTC, datetime

import pytest

from brain_cli.model import LeftOut, Record, Skipped
from brain_cli.readers import STANDARD_INPUT, archive, read
from brain_cli.readers.limits import MAX_FILE_BYTES
from tests.readers.support import items, local, of_type, only, pdf, texts, zipped


def test_plain_text_is_one_note_as_written():
    assert only("# Not a title #tag\r\n", "text", "a/2024-03-10.txt") == Record(
        "# Not a title #tag\n", title="2024-03-10", at=local(2024, 3, 10)
    )
    assert only("Żółw → 🐢", None, STANDARD_INPUT) == Record("Żółw → 🐢")


def test_a_file_name_that_is_not_utf8_gives_a_storable_title():
    assert only("a", "text", "caf\udce9.txt").title == "caf\ufffd"


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    path = tmp_path / "huge.pdf"
    with path.open("wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)
    with path.open("rb") as stream:
        (skipped,) = read(stream, "huge.pdf", "pdf")
        assert stream.tell() == 0
    assert "500 MB" in skipped.reason


def test_html_gives_the_words_that_a_reader_sees():
    page = """<!doctype html><title>The
        pond</title><meta property="article:published_time" content="2024-03-10T09:00Z">
        <style>p {}</style><nav>Home</nav><script>track()</script><!-- draft -->
        <h2>Plants</h2><p>Water <b>li</b>lies &amp;
        reeds<br>too<ul><li><p>One</p><li>Two</ul><p hidden>No</p>
        <table><tr><td>a</td> <td>b</td></tr><tr><td>c<td>d</table><pre>if x:\n    y</pre>"""
    assert only(page, "html") == Record(
        "## Plants\n\nWater lilies & reeds\ntoo\n\n- One\n- Two\n\n"
        "| a | b |\n| --- | --- |\n| c | d |\n\n```\nif x:\n    y\n```",
        title="The pond",
        at=datetime(2024, 3, 10, 9, tzinfo=UTC),
    )


def test_html_is_read_in_the_encoding_that_it_declares():
    assert items('<meta charset="koi8-r"><h1>Да</h1>'.encode("koi8-r"), "html")[-1].title == "Да"


def test_deeply_nested_html():
    assert only("<div>" * 3000 + "deep", "html").text == "deep"


@pytest.mark.parametrize("password", [None, ""])
@pytest.mark.parametrize("format", ["pdf", None])
def test_pdf(format, password):
    data = pdf("Page one", "", "Page two", password=password)
    assert only(data, format, "Manual.pdf") == Record("Page one\n\nPage two", title="Manual")


@pytest.mark.parametrize(
    ("data", "reason"),
    [(pdf(""), "OCR"), (pdf("a", password="x"), "password"), (pdf("a")[:200], "damaged")],
    ids=["scan", "locked", "cut short"],
)
def test_an_unreadable_pdf_is_skipped_quietly(data, reason, capfd):
    assert reason in only(data, "pdf").reason
    assert capfd.readouterr() == ("", "")


def test_a_word_that_the_layout_broke_is_whole():
    lines = ("The sour-) Tj 0 -14 Td (dough is well-) Tj 0 -14 Td (fed, a well-fed one",)
    assert only(pdf(*lines), "pdf").text == "The sourdough is well-fed, a well-fed one"


def test_a_zip_of_notes():
    files = {
        "b/pond.md": "Dig it", "a.csv": "id,text\n1,Row", "inner.zip": "", "photo.png": "",
        ".trash/old.md": "No", "__MACOSX/b/pond.md": "No", "logseq/bak/pond.md": "No",
    }  # fmt: skip
    row, note, inner, photo = items(zipped(files), "zip", "n.zip")
    assert row == Record("Row", ref="a.csv#1")
    assert note == Record("Dig it", "pond", ref="b/pond.md", at=local(2023, 5, 6, 7, 8, 10))
    assert (inner.source, photo) == ("n.zip/inner.zip", LeftOut(".png files"))


def test_a_zip_can_come_through_a_pipe():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    assert texts(read(Pipe(zipped({"a.txt": "A"})), STANDARD_INPUT, None)) == ["A"]


def test_a_damaged_member_leaves_the_others():
    data = bytearray(zipped({"a.txt": "A" * 99, "b.txt": "B"}))
    data[36] ^= 0xFF
    found = items(bytes(data), "zip")
    assert (texts(found), of_type(Skipped, found)[0].source) == (["B"], "notes/a.txt")


def test_a_zip_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNZIPPED_BYTES", 1000)
    assert "unpacks" in only(zipped({"a.txt": "a" * 600, "b.txt": "b" * 600}), "zip").reason


def test_an_unclosed_hidden_paragraph_hides_only_itself():
    assert only("<p>One<p hidden>No<p>Two", "html").text == "One\n\nTwo"
