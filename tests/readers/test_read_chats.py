import json
from datetime import UTC, datetime

import pytest

from brain_cli.model import Record
from tests.readers.support import records, texts, zipped

START = 1_710_000_000


def node(id, parent, role, parts, second=0, **extra):
    message = {
        "id": id,
        "author": {"role": role},
        "create_time": START + second,
        "content": {"parts": parts},
    }
    return id, {"parent": parent, "message": message | extra}


def chatgpt(**extra):
    hidden = {"is_visually_hidden_from_conversation": True}
    nodes = [
        ("root", {"message": None}),
        node("setup", "root", "user", ["Be brief"], metadata=hidden),
        node("q", "setup", "user", [{"asset_pointer": "image"}, "When to prune?"]),
        node("call", "q", "assistant", ["search()"], 1, recipient="browser"),
        node("result", "call", "tool", ["A page"], 2),
        node("kept", "result", "assistant", ["In winter【3†source】."], 3),
        node("retry", "q", "assistant", ["In spring."], 4),
    ]
    return {"id": "chat", "title": "Figs", "mapping": dict(nodes)} | extra


def message(id, sender, text, second, **extra):
    at = f"2024-03-10T09:00:{second:02}Z"
    return {"uuid": id, "sender": sender, "text": text, "created_at": at} | extra


def claude(*messages):
    return json.dumps([{"uuid": "chat", "name": "Figs", "chat_messages": messages}])


KEPT = json.dumps([chatgpt(current_node="kept")])
EXPORT = zipped({"conversations.json": KEPT, "chat.html": "<p>Again</p>", "user.json": "{}"})


@pytest.mark.parametrize(
    ("data", "format"), [(KEPT, "json"), (EXPORT, "zip"), (EXPORT, None)], ids=range(3)
)
def test_chatgpt_gives_the_branch_that_was_kept(data, format):
    asked, answered = (datetime.fromtimestamp(START + second, UTC) for second in (0, 3))
    chat = {"title": "Figs", "thread": "chat", "is_from_a_chat": True}
    assert records(data, format) == [
        Record("When to prune?", ref="q", at=asked, speaker="user", **chat),
        Record(
            "In winter.", ref="kept", at=answered, speaker="ChatGPT", origin="assistant", **chat
        ),
    ]


def test_with_no_current_node_the_latest_branch_is_taken():
    assert texts(records(json.dumps(chatgpt()), "json")) == ["When to prune?", "In spring."]


def test_a_cycle_of_parents_ends():
    mapping = dict([node("a", "b", "user", ["A"]), node("b", "a", "user", ["B"])])
    assert texts(records(json.dumps(chatgpt(mapping=mapping, current_node="b")), "json")) == [*"AB"]


def test_claude_turns_are_put_in_order():
    data = claude(
        message("c", "human", "Thanks", 9),
        message("b", "assistant", " <antThinking>Hm</antThinking>In winter.", 1),
        message("a", "human", "When?", 1),
    )
    assert [(turn.ref, turn.text, turn.speaker, turn.origin) for turn in records(data, "json")] == [
        ("a", "When?", "user", "user"),
        ("b", "In winter.", "Claude", "assistant"),
        ("c", "Thanks", "user", "user"),
    ]


def test_claude_gives_the_latest_branch_and_only_its_text_blocks():
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "In winter."}]
    data = claude(
        message("a", "human", "When?", 1, parent_message_uuid="root"),
        message("b", "assistant", "In spring.", 2, parent_message_uuid="a"),
        message("c", "assistant", "Hm In winter.", 3, parent_message_uuid="a", content=blocks),
    )
    assert texts(records(data, "json")) == ["When?", "In winter."]
