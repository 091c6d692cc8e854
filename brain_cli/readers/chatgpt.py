"""A conversation from ChatGPT's export: a tree of messages, of which one branch was kept."""

import re
from collections.abc import Iterator, Mapping

from brain_cli.model import Item
from brain_cli.readers import chats
from brain_cli.readers.exported import Json, label_at, list_at, object_at, string_at, time_at

# Marks that the web page turns into footnotes, and that mean nothing outside it.
_CITATION = re.compile(
    r"【[\d:]+†[^【】]{0,200}】| ?\ue200[^\ue200\ue201]{0,5000}\ue201|[\ue203-\ue206]"
    r"| ?(?:file)?cite(?:turn\d+[a-z]+\d+)+| ?:{1,2}contentReference\[oaicite:\d+\]\{index=\d+\}"
)
# These it shows as their name.
_NAMED = re.compile(
    r'\ue200\w*entity\ue202\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201'
    r"|\ue200(?:url|video|link_title)\ue202([^\ue201\ue202]*)[^\ue201]*\ue201"
)


def is_chatgpt(value: Json) -> bool:
    return isinstance(value.get("mapping"), dict) and "text" not in value


def read_chatgpt(chat: Json, where: str) -> Iterator[Item]:
    mapping = object_at(chat, "mapping")
    nodes = {key: object_at(mapping, key) for key in mapping}
    leaf = string_at(chat, "current_node")
    kept = chats.branch(nodes, leaf if leaf in nodes else _latest_leaf(nodes), "parent")
    return chats.conversation(
        _turns(chat, [object_at(node, "message") for node in kept]),
        thread=label_at(chat, "conversation_id") or label_at(chat, "id"),
        title=label_at(chat, "title"),
        assistant="ChatGPT",
        where=where,
    )


def _latest_leaf(nodes: Mapping[str, Json]) -> str:
    def sent(key: str) -> float:
        at = time_at(object_at(nodes[key], "message"), "create_time")
        return at.timestamp() if at else 0

    parents = {string_at(node, "parent") for node in nodes.values()}
    return max((key for key in reversed(list(nodes)) if key not in parents), key=sent, default="")


def _turns(chat: Json, messages: list[Json]) -> Iterator[chats.Turn]:
    at = time_at(chat, "create_time")
    for message in messages:
        role = string_at(object_at(message, "author"), "role")
        if role in ("user", "assistant") and _is_shown(message):
            at = time_at(message, "create_time") or at
            words = _words(object_at(message, "content"))
            text = words if role == "user" else _CITATION.sub("", _NAMED.sub(r"\1\2", words))
            yield chats.Turn(label_at(message, "id"), role == "user", text, at)


def _is_shown(message: Json) -> bool:
    hidden = object_at(message, "metadata").get("is_visually_hidden_from_conversation")
    return not hidden and string_at(message, "recipient") in ("", "all")


def _words(content: Json) -> str:
    """Typed parts are strings; a spoken part is an object with a transcript."""
    parts = list_at(content, "parts")
    texts = (string_at(part, "text") if isinstance(part, dict) else part for part in parts)
    return "\n\n".join(text for text in texts if text and isinstance(text, str))
