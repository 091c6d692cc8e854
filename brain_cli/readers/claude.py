"""A conversation from Claude's export."""

import re
from collections.abc import Iterator

from brain_cli.model import Item
from brain_cli.readers import chats
from brain_cli.readers.exported import Json, label_at, list_at, string_at, time_at

_PARENT = "parent_message_uuid"
_THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", re.DOTALL)
_ARTIFACT_TAG = re.compile(r"</?antArtifact\b[^<>]{0,1000}>")


def is_claude(value: Json) -> bool:
    return isinstance(value.get("chat_messages"), list)


def read_claude(chat: Json, where: str) -> Iterator[Item]:
    return chats.conversation(
        (_turn(message, chat) for message in _kept_messages(chat)),
        thread=label_at(chat, "uuid"),
        title=label_at(chat, "name"),
        assistant="Claude",
        where=where,
    )


def _kept_messages(chat: Json) -> list[Json]:
    messages = _in_order(
        [item for item in list_at(chat, "chat_messages") if isinstance(item, dict)]
    )
    by_id = {string_at(message, "uuid"): message for message in messages}
    # Older exports do not say which message answers which.
    if not any(string_at(message, _PARENT) in by_id for message in messages if _PARENT in message):
        return messages
    leaf = string_at(chat, "current_leaf_message_uuid")
    return chats.branch(by_id, leaf if leaf in by_id else list(by_id)[-1], _PARENT)


def _in_order(messages: list[Json]) -> list[Json]:
    """The export is not always in order, and a reply may carry the same time as its question."""
    timed = [(at, message) for message in messages if (at := time_at(message, "created_at"))]
    if len(timed) < len(messages):
        return messages
    timed.sort(key=lambda pair: (pair[0], not _by_user(pair[1])))
    return [message for _, message in timed]


def _by_user(message: Json) -> bool:
    return string_at(message, "sender") == "human"


def _turn(message: Json, chat: Json) -> chats.Turn:
    text = _words(message)
    if not _by_user(message):
        text = _ARTIFACT_TAG.sub("````", _THINKING.sub("", text))
    at = time_at(message, "created_at") or time_at(chat, "created_at")
    return chats.Turn(label_at(message, "uuid"), _by_user(message), text, at)


def _words(message: Json) -> str:
    """Where there are blocks, `text` also holds thinking and placeholders for tool calls."""
    blocks = [block for block in list_at(message, "content") if isinstance(block, dict)]
    if not blocks:
        return string_at(message, "text")
    texts = (string_at(block, "text") for block in blocks if block.get("type") == "text")
    return "\n\n".join(filter(None, texts))
