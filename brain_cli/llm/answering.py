"""Asks for an answer from numbered memories, and lets through only what they bear out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from brain_cli.errors import BadReplyError
from brain_cli.language.pieces import count_tokens
from brain_cli.llm import citations, prompting
from brain_cli.llm.citations import Cited, Shown
from brain_cli.llm.prompting import quote
from brain_cli.llm.protocol import LanguageModel, Prompt, Tool

PROFILE_TOKENS = 200
MEMORY_TOKENS = 320
_REPLY_TOKENS = 600


class Question(NamedTuple):
    text: str
    today: str
    profile: Sequence[str]
    previous: tuple[str, str] | None
    """The exchange that it follows up."""
    open_book: bool


def room(model: LanguageModel, question: Question) -> int:
    """How many tokens of memories fit beside the question."""
    return prompting.room(model, _prompt(question)) - count_tokens(_ending(model, question))


def line(number: int, memory: Shown, tokens: int = MEMORY_TOKENS) -> str:
    return f"[{number}] ({memory.label}) {quote(memory.text, tokens)}"


def answer(
    model: LanguageModel,
    question: Question,
    shown: Sequence[Shown],
    tools: Sequence[Tool],
    on_text: Callable[[str], None],
) -> Cited | None:
    """None if the model does not know. The tools add to `shown`.

    `on_text` is given each sentence once it is whole and checked, and the last when all is.
    """
    ending, sent = _ending(model, question), ""
    user = "\n".join([*(line(number, memory) for number, memory in enumerate(shown, 1)), ending])

    def check(text: str) -> Cited:
        return citations.check(text, shown, ending, open_book=question.open_book)

    def receive(so_far: str) -> None:
        nonlocal sent
        if (whole := citations.whole_sentences(so_far)) and not citations.declines(whole):
            checked = check(whole)
            if checked.is_grounded and checked.text.startswith(sent) and checked.text != sent:
                on_text(checked.text.removeprefix(sent))
                sent = checked.text

    reply = model.reply(_prompt(question)._replace(user=user), receive, tools)
    if citations.declines(reply):
        return None
    if citations.is_empty(reply):
        raise BadReplyError(f"{model.name} sent an empty answer")
    if not (checked := check(reply)).is_grounded:
        raise BadReplyError(f"{model.name} gave an answer that your notes do not bear out")
    on_text(
        checked.text.removeprefix(sent) if checked.text.startswith(sent) else f"\n{checked.text}"
    )
    return checked


def _prompt(question: Question) -> Prompt:
    return prompting.load("answer-open" if question.open_book else "answer", _REPLY_TOKENS)


def _ending(model: LanguageModel, question: Question) -> str:
    lines = []
    if question.profile:
        lines.append(f"About the user: {quote(' '.join(question.profile), PROFILE_TOKENS)}")
    if question.previous:
        asked, answered = question.previous
        lines += [f"Last question: {quote(asked, 80)}", f"Last answer: {quote(answered, 150)}"]
    asked = quote(question.text, prompting.room(model, _prompt(question)) // 4)
    return "\n".join([*lines, f"Today: {question.today}", f"Question: {asked}"])
