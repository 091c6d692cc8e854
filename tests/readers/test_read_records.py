import io
import json
import os
import tracemalloc
from datetime import UTC, datetime

import pytest

from brain_cli.model import EpisodeRecord, ExportLine, Notice, Record, Skipped
from brain_cli.readers import lines, read
from tests.readers.support import items, json_lines, of_type, only, records, texts


class Trickle(io.BytesIO):
    """A pipe that gives a few bytes at a time."""

    def read1(self, size=-1):
        return super().read1(3)


def test_every_field_of_a_record():
    fields = {
        "text": "Oil the hinge", "title": "Door", "tags": ["#home", 7, "home"], "kind": "profile",
        "scope": "house", "at": "2024-03-10T09:00:00Z", "ref": 0, "thread": 2.0, "speaker": "me",
    }  # fmt: skip
    assert only(json_lines(fields), "jsonl") == Record(
        "Oil the hinge", "Door", ("home", "7"), "profile", "house",
        datetime(2024, 3, 10, 9, tzinfo=UTC), "0", "2", "me",
    )  # fmt: skip


def test_a_question_and_answer_is_an_episode():
    fields = {"question": "Q", "answer": "A", "tools": ["ls"], "confidence": 0, "verdict": "good"}
    assert only(json_lines(fields), "jsonl") == EpisodeRecord("Q", "A", ("ls",), 0.0, "good")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": ', "not valid JSON"),
        ("[1]", "expected an object"),
        ('{"title": "a"}', 'no "text"'),
        ('{"text": " "}', "empty"),
        ('{"text": ["a"]}', "must be text"),
        ('{"text": "a", "kind": "insight"}', "note, preference, profile"),
        ('{"text": "a", "origin": "derived"}', "origin"),
        ('{"text": "a", "at": "01/02/2024"}', "two ways"),
        ('{"question": "a"}', 'no "answer"'),
        ('{"question": "a", "answer": "b", "confidence": NaN}', "0 to 1"),
        pytest.param("[" * 100_000, "nested", id="deep"),
        pytest.param("1" * 5000, "digits", id="huge number"),
    ],
)
def test_a_bad_line_is_skipped_and_the_rest_go_in(line, reason):
    first, skipped, last = items(f'{{"text": "a"}}\n\n{line}\n{{"text": "b"}}', "jsonl", "n.jsonl")
    assert (first, last, skipped.source) == (Record("a"), Record("b"), "n.jsonl:3")
    assert reason in skipped.reason


def test_strings_are_made_storable():
    record = only(r'{"text": "a\u0000\r\nb\ud800", "ref": "\udc80"}', "jsonl")
    assert (record.text, record.ref) == ("a\nb\ufffd", "\ufffd")


@pytest.mark.parametrize("format", ["jsonl", "json", None])
def test_an_export_is_passed_on_unchecked(format):
    values = [{"brain_export": 1}, {"kind": "insight", "origin": "derived", "text": "🌱"}]
    assert items(json_lines(*values), format) == [
        ExportLine("notes:1", values[0]),
        ExportLine("notes:2", values[1]),
    ]


def test_with_no_format_other_json_is_text():
    assert only('{"text": "a"}', None, "standard input").text == '{"text": "a"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_in_any_encoding_however_they_arrive(encoding, end):
    data = end.join(["one café", "", "two\u2028halves 🐢", "three"]).encode(encoding)
    expected = [Record("one café"), Record("two\u2028halves 🐢"), Record("three")]
    assert list(read(Trickle(data), "log", "lines")) == items(data, "lines") == expected


def test_a_legacy_encoding_is_noticed_once():
    found = items("café\nthé\n".encode("cp1252"), "lines")
    assert (texts(found), len(of_type(Notice, found))) == (["café", "thé"], 1)


def test_colour_codes_are_dropped():
    assert only("\x1b[32mpassed\x1b[0m\n", "lines") == Record("passed")


@pytest.mark.parametrize(("format", "line"), [("lines", b"a\n"), ("jsonl", b'{"text": "a"}\n')])
def test_a_line_is_yielded_while_the_pipe_is_open(format, line):
    reading, writing = os.pipe()
    # Reading too far then looks like the end, so a fault fails the test and does not hang it.
    os.set_blocking(reading, False)
    with os.fdopen(reading, "rb") as stream, os.fdopen(writing, "wb", buffering=0) as pipe:
        found = read(stream, "log", format)
        for _ in range(2):
            pipe.write(line)
            assert next(found) == Record("a")


def test_an_overlong_line_is_skipped_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    data = b"a" * 20_000_000 + b"\nshort\n"
    tracemalloc.start()
    skipped, record = items(data, "lines")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (skipped.source, record) == ("notes:1", Record("short"))
    assert peak < 2_000_000


NOTES = [{"Content": "a", "id": 1}, {"text": "b"}]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (json.dumps(NOTES), "json"),
        (json.dumps(NOTES, indent=2), "jsonl"),
        (json.dumps({"version": 1, "notes": NOTES}), "json"),
        (json_lines(*NOTES), "json"),
        ("\n".join(json.dumps(note, indent=2) for note in NOTES), "json"),
        (f"```json\n{json.dumps(NOTES)}\n```\n", "json"),
        (f"```json\n{json_lines(*NOTES)}```\n", "jsonl"),
    ],
)
def test_shapes_of_json(text, format):
    assert records(text, format) == [Record("a", ref="1"), Record("b")]


def test_json_that_is_cut_short_keeps_what_came_before():
    found = items('[\n{"text": "a"},\n7,\n{"text": "b', "json")
    assert texts(found) == ["a"]
    assert [skipped.source for skipped in of_type(Skipped, found)] == ["notes:3", "notes:4"]


def test_a_failing_stream_is_skipped():
    class Failing(io.BytesIO):
        def read1(self, size=-1):
            raise OSError(5, "Input/output error")

    assert list(read(Failing(), "a", "text")) == [
        Skipped("a", "cannot be read: Input/output error")
    ]
