from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from brain_cli.cli import batch as batches
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import AsOf, Batch, Why, argument, moment, option
from brain_cli.cli.output import Part
from brain_cli.errors import NotFoundError
from brain_cli.model import Filters

if TYPE_CHECKING:
    from brain_cli.results import Answer, Hit, Sent


def ask(
    cli: Invocation,
    filters: Filters,
    words: Annotated[list[str] | None, argument("[QUESTION...]", "What to ask.")] = None,
    follow_up: Annotated[
        bool, option("-c", "--continue", help="Follow up the last answer.")
    ] = False,
    open_book: Annotated[bool, option("--open", help="Let the model add what it knows.")] = False,
    no_llm: Annotated[bool, option("--no-llm", help="Answer in your notes' own words.")] = False,
    why: Why = False,
    as_of: AsOf = None,
    batch: Batch = False,
) -> None:
    """Answer from memory, with sources.

    When memory has no answer, or is not sure of one, it says so and exits 3. With no question, a
    terminal opens a conversation, in which you can follow up, correct and judge.

    \b
    brain ask "where is the spare key?"
    brain ask -c "and the one for the shed?"
    brain ask --as-of 2026-03-01 "what is the Apollo frontend?"
    """
    if not words and not batch:
        from brain_cli.cli.conversation import converse

        def ask_one(question: str, follows: bool) -> None:
            ask(cli, filters, [question], follows, open_book, no_llm, why, as_of)

        converse(cli, ask_one, next(iter(filters.scopes), None))
        return
    if batch:
        cli.use_batches()
    then = moment("--as-of", as_of, end_of_period=True)
    brain, streamed, cli.keeps_warm = cli.brain(create=True), [], True

    def show(text: str) -> None:
        # A script gets only a whole answer, since a reply may yet give way.
        if cli.out.is_terminal:
            streamed.append(text)
            cli.out.stream(text)

    def answer_to(question: str) -> Answer:
        return brain.ask(
            question, filters=filters, as_of=then, use_model=not no_llm, open_book=open_book,
            follow_up=follow_up, on_text=show,
        )  # fmt: skip

    if batch:
        batches.run(cli, words, lambda line: answer_to(line.text("question")).document(why=why))
        return
    _show(cli, answer_to(" ".join(words or ())), streamed, filters, why=why)


def _show(
    cli: Invocation, answer: Answer, streamed: list[str], filters: Filters, *, why: bool
) -> None:
    cli.status = 0 if answer.found else NotFoundError.exit_status
    cli.out.end_line()
    cli.out.document(answer.document(why=why))
    if answer.text and not "".join(streamed).endswith(answer.text):
        cli.out.say(*_highlighted(answer), wrap="\n" not in answer.text)
    if answer.found:
        _show_sources(cli, answer, why=why)
    else:
        _show_nearest(cli, answer, filters, why=why)
    if why and answer.sent:
        _show_sent(cli, answer.sent)


def _show_sent(cli: Invocation, sent: Sent) -> None:
    cli.out.say((f"{render.usage(sent.usage)}. Sent to {sent.host}:", "dim"))
    for line in sent.text.splitlines():
        cli.out.say((line, "dim"), indent=2)


def _highlighted(answer: Answer) -> list[Part]:
    values = "|".join(re.escape(value.text) for value in answer.values if value.text)
    words = re.split(f"({values})", answer.text or "") if values else [answer.text or ""]
    return [(part, "bold") if number % 2 else part for number, part in enumerate(words)]


def _show_sources(cli: Invocation, answer: Answer, *, why: bool) -> None:
    out = cli.out
    for number, hit in enumerate(answer.sources, 1):
        is_doubt = hit.memory.id == answer.maybe_changed_by
        line = render.citation(cli, hit, out.width - 6, with_words=number > 1 and not is_doubt)
        out.say((f"[{number}] ", "dim"), *line, indent=2)
        if is_doubt:
            out.say(("This later note may have changed it: ", "yellow"), _gist(cli, hit), indent=6)
        if why:
            render.reasons(cli, hit, 6)
        elif number == 1:
            for remark in _remarks(cli, answer, hit):
                out.say((remark, "dim"), indent=6)
    if answer.beyond_memory:
        out.say((f"What has no citation is {answer.model}'s own knowledge.", "yellow"), indent=2)
    if why:
        out.say(
            (f"confidence {answer.confidence:.2f} · episode {cli.short(answer.episode)}", "dim"),
            indent=2,
        )


def _gist(cli: Invocation, hit: Hit) -> str:
    from brain_cli.language.markup import as_text

    return render.clip(as_text(hit.snippet()), 2 * (cli.out.width - 8))


def _remarks(cli: Invocation, answer: Answer, hit: Hit) -> Iterator[str]:
    """The earlier answer, the rest of a correction, the day of "yesterday", and the subject."""
    from brain_cli.language import corrections, dates, terms

    memory = hit.memory
    for before in answer.earlier[:2]:
        yield f'was "{render.clip(before.text, cli.out.width - 32)}" ({render.day(cli, before.at)})'
    shown = " ".join([answer.question, answer.text or "", *(was.text for was in answer.earlier)])
    if memory.kind == "correction" and corrections.substance(memory.text).difference(
        terms.key_terms(shown)
    ):
        yield f'you said "{render.clip(memory.text, 2 * cli.out.width - 24)}"'
    yield from dates.spelled_out("" if answer.model else answer.text or "", memory.at.date())
    asked = set(terms.key_terms(memory.question or ""))
    if asked - set(terms.key_terms(answer.question)) and asked.isdisjoint(
        terms.key_terms(hit.text)
    ):
        yield f'said of "{render.clip(memory.question or "", cli.out.width - 16)}"'


def _show_nearest(cli: Invocation, answer: Answer, filters: Filters, *, why: bool) -> None:
    out = cli.out
    if answer.unsure:
        out.say("I'm not sure. The closest I have:")
        for hit in answer.nearest:
            out.say(_gist(cli, hit), indent=2)
            out.say(*render.citation(cli, hit, out.width - 4), indent=4)
            if why:
                render.reasons(cli, hit, 6)
        return
    out.say("I don't know.")
    if hint := render.why_empty(cli, filters.scopes):
        out.hint(hint)
        return
    if filters != Filters(scopes=filters.scopes):
        out.hint("Only what the filters allow was searched; a correction may lie outside them.")
    if answer.nearest:
        out.say(("The nearest notes, which do not answer it:", "dim"))
    for hit in answer.nearest:
        render.row(cli, hit.memory, indent=2)
        if why:
            render.reasons(cli, hit, 4)
    if cli.session.terminal:
        out.hint(
            "If you know, tell me: /correct …"
            if cli.is_conversing
            else 'If you know, tell me: brain correct "…"'
        )
