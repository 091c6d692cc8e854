"""Streams an answer from numbered memories, and lets no made-up citation through."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from brain_cli.errors import BadReplyError
from brain_cli.language.pieces import count_tokens
from brain_cli.llm import prompting
from brain_cli.llm.prompting import quote
from brain_cli.llm.protocol import LanguageModel
from brain_cli.llm.replies import without_thinking

PROFILE_TOKENS = 200
_REPLY_TOKENS = 600
_MEMORY_TOKENS = 320
# Code comes first, so that a[0] inside it is not taken for a citation.
_CODE_OR_CITATION = re.compile(r"(```.*?(?:```|$)|`[^`\n]*`?)| ?(?<!\w)\[(\d+(?:, ?\d+)*)\]", re.S)
_UNFINISHED = re.compile(r"\s*(?:\[[\d, ]*|</?t?h?i?n?k?)?$")
_DECLINES = re.compile(r"\W*i (?:don.?t|do not) know\W*$|\W*i (?:don.?t|do not) know[.!]", re.I)
_OPENING_CHARS = 16


class Shown(NamedTuple):
    label: str
    """Our own words about the memory: its date, and how it stands to the others."""
    text: str


class Briefing(NamedTuple):
    question: str
    today: str
    memories: Sequence[Shown]
    profile: Sequence[str]
    previous: tuple[str, str] | None
    """The exchange that this question follows up."""
    open_book: bool


class Reply(NamedTuple):
    text: str
    cited: list[int]
    """Indexes into the briefing's memories."""


def answer(
    model: LanguageModel, briefing: Briefing, on_text: Callable[[str], None]
) -> Reply | None:
    """None if the model says that it does not know."""
    prompt = prompting.load("answer-open" if briefing.open_book else "answer", _REPLY_TOKENS)
    user, offered = _compose(briefing, prompting.room(model, prompt))
    raw = sent = ""

    def release(text: str) -> None:
        nonlocal sent
        if text.startswith(sent) and len(text) > len(sent) and not _DECLINES.match(text):
            on_text(text[len(sent) :])
            sent = text

    def receive(more: str) -> None:
        nonlocal raw
        raw += more
        settled = _UNFINISHED.sub("", _checked(raw, offered).text, count=1)
        if len(settled) >= _OPENING_CHARS:
            release(settled)

    model.stream(prompt._replace(user=user), receive)
    reply = _checked(raw, offered)
    if not re.search(r"\w", _CODE_OR_CITATION.sub(r"\1", reply.text)):
        raise BadReplyError(f"{model.name} sent an empty answer")
    release(reply.text.rstrip())
    return None if _DECLINES.match(reply.text) else reply._replace(text=reply.text.rstrip())


def _compose(briefing: Briefing, room: int) -> tuple[str, int]:
    """The prompt, and how many of the memories fitted in it."""
    tail = []
    if briefing.profile:
        tail.append(f"About the user: {quote(' '.join(briefing.profile), PROFILE_TOKENS)}")
    if briefing.previous:
        asked, answered = briefing.previous
        tail += [f"Last question: {quote(asked, 80)}", f"Last answer: {quote(answered, 150)}"]
    tail += [f"Today: {briefing.today}", f"Question: {quote(briefing.question, room // 4)}"]
    room -= count_tokens(" ".join(tail))
    lines: list[str] = []
    for number, memory in enumerate(briefing.memories, 1):
        if lines and room < _MEMORY_TOKENS // 4:
            break
        lines.append(
            f"[{number}] ({memory.label}) {quote(memory.text, min(_MEMORY_TOKENS, room - 30))}"
        )
        room -= count_tokens(lines[-1])
    return "\n".join([*lines, *tail]), len(lines)


def _checked(raw: str, offered: int) -> Reply:
    cited: dict[int, None] = {}

    def keep_real(match: re.Match[str]) -> str:
        if match.group(1):
            return match.group(1)
        numbers = [
            int(n) for n in match.group(2).split(",") if len(n) < 5 and 0 < int(n) <= offered
        ]
        cited.update(dict.fromkeys(number - 1 for number in numbers))
        space = " " * (match.group().startswith(" ") and bool(numbers))
        return space + "".join(f"[{number}]" for number in numbers)

    return Reply(_CODE_OR_CITATION.sub(keep_real, without_thinking(raw)), list(cited))
