"""Whatever comes in, nothing is raised and what comes out can be stored."""

import dataclasses
import json
import os
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from brain_cli.errors import InputError
from brain_cli.model import Record, local_time
from brain_cli.readers import FORMATS, find_links, parse_time
from tests.readers.support import items, json_lines, only, pdf, zipped

quick = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

SYNTAX = [
    "---\n", "\n", "\r", "\0", " ", "\t", ",", ";", '"', "'", ": ", "- ", "#", "[", "]", "[[", "]]",
    "](", ")", "{", "}", "`", "&a ", "*a", "? ", "!!", "\\", "\\ud800", "\\U", "%", "%00", "%ED%A0",
    "<", ">", "<![", "<!--", "<p>", "&#0;", "&#xd800;", "&#13;", "text", "title", "tags", "date",
    "time", "sep=", "::", "2024", "01/02/", "é", "🌱", "\ufeff", "\x85",
]  # fmt: skip
TIME_PARTS = [*"0123456789-/.:+TZW ,", "2024", "0001", "9999", "31", "12", "May", "pm", "UTC", "²"]
KEYS = [
    "text", "title", "tags", "at", "ref", "kind", "question", "answer", "confidence", "mapping",
    "message", "parent", "current_node", "chat_messages", "uuid", "content", "brain_export",
]  # fmt: skip

soup = st.lists(st.sampled_from(SYNTAX), max_size=25).map("".join)
framed = st.builds(
    str.format,
    st.sampled_from(["{}", "---\n{}\n---\na", "---\ntags: {}\n---\n", "text,at\n{}"]),
    soup,
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | soup | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=10,
)


def assert_storable(value):
    if dataclasses.is_dataclass(value):
        value = dataclasses.astuple(value)
    if isinstance(value, str):
        assert not {0, 13} & set(value.encode())
    elif isinstance(value, datetime):
        assert local_time(value.timestamp()).year > 0
        assert value.utcoffset() is not None
    elif isinstance(value, list | tuple | dict):
        for part in value.items() if isinstance(value, dict) else value:
            assert_storable(part)


@pytest.mark.parametrize("format", [*FORMATS, None])
@quick
@given(st.binary(max_size=60) | framed | st.builds(str.encode, framed, st.just("utf-16-le")))
def test_any_bytes(format, data):
    assert_storable(items(data, format))


@pytest.mark.parametrize("format", ["json", "jsonl"])
@quick
@given(st.lists(values, max_size=3))
def test_any_json(format, found):
    assert_storable(items(json_lines(*found), format))


@pytest.mark.parametrize(
    ("format", "sound"),
    [("pdf", pdf("Words")), ("zip", zipped({"é.md": "Words", "b.jsonl": '{"text": "a"}'}))],
    ids=["pdf", "zip"],
)
@quick
@given(st.randoms(use_true_random=True))
def test_damaged_files(format, sound, random):
    data = bytearray(sound)
    for _ in range(random.randint(1, 5)):
        data[random.randrange(len(data))] = random.randrange(256)
    assert_storable(items(bytes(data), format))


@quick
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")).filter(str.strip))
def test_a_records_text_comes_back_unchanged(text):
    assert only(json.dumps({"text": text}, ensure_ascii=False), "jsonl") == Record(text)


@quick
@given(st.lists(st.sampled_from(TIME_PARTS), max_size=12).map("".join), st.booleans())
def test_any_time(text, end_of_period):
    with suppress(InputError):
        assert_storable(parse_time(text, end_of_period=end_of_period))


@quick
@given(soup)
def test_any_links(text):
    assert_storable(find_links(text))
