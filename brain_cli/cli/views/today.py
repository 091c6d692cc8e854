"""`show today`: the morning's page, cut to fit a screen."""

from __future__ import annotations

from collections.abc import Sequence

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.language.markup import as_text
from brain_cli.model import Filters
from brain_cli.results import Overnight, Today

# With the date, the headings and a prompt, this fills 24 lines.
_LINES = 22


def show(cli: Invocation, filters: Filters, limit: int | None) -> None:
    page, out = cli.brain().views.today(filters), cli.out
    out.document(page.document())
    sections: list[Sequence[object]]
    sections = [page.todos, page.coming, page.changed, page.conflicts[:1], page.answered]
    if not any(sections) and not page.related:
        out.hint("Nothing is due or coming, and nothing changed overnight.")
        return
    headings = sum(map(bool, sections)) + 2 * bool(page.related)
    sizes = [min(len(section), limit or len(section)) for section in sections]
    todos, coming, changed, _, answered = sizes if limit else _shares(sizes, _LINES - 1 - headings)
    out.say((f"{page.day:%A} {page.day.day} {page.day:%B}", "bold"))
    _heading(cli, "To do", page.todos, todos, "brain show todos")
    for todo in page.todos[:todos]:
        render.todo_row(cli, todo, indent=2)
    _heading(cli, "Coming", page.coming, coming)
    for one in page.coming[:coming]:
        _line(
            cli,
            one.note,
            f"{render.coming_day(cli, one.day):10}  {render.clip(one.text, out.width - 23)}",
        )
    _heading(cli, "Changed overnight", page.changed, changed)
    for change in page.changed[:changed]:
        _line(cli, change.older.id, _sentence(change, out.width - 11))
    _show_decisions(cli, page)
    _heading(cli, "Now answered", page.answered, answered)
    for question, answer, note in page.answered[:answered]:
        _line(cli, note, _joined(question.rstrip("?"), "? ", answer, out.width - 11))
    if page.related:
        older, recent = page.related
        out.say(("From before", "bold"), (f"  like “{render.gist(recent, out.width - 22)}”", "dim"))
        render.row(cli, older, indent=2)


def _shares(sizes: Sequence[int], lines: int) -> list[int]:
    """The lines are dealt out in turn, so that no section crowds out another."""
    turns = sorted(
        (turn, section) for section, size in enumerate(sizes) for turn in range(min(size, lines))
    )
    dealt = [section for _, section in turns[:lines]]
    return [dealt.count(section) for section in range(len(sizes))]


def _heading(
    cli: Invocation, name: str, items: Sequence[object], shown: int, rest: str = ""
) -> None:
    rest = rest or f"brain show today -n {len(items)}"
    more = f"  {shown} of {len(items)}: {rest}" * (shown < len(items))
    if items:
        cli.out.say((name, "bold"), (more, "dim"))


def _line(cli: Invocation, id_: str, text: str) -> None:
    cli.out.say((cli.short(id_), "cyan"), f"  {text}", indent=2, wrap=False)


def _show_decisions(cli: Invocation, page: Today) -> None:
    for first in page.conflicts[:1]:
        count = render.count(len(page.conflicts), "conflict")
        cli.out.say(("To decide", "bold"), (f"  {count}: brain review", "dim"))
        now = first.values[1] if first.values else first.newer_words
        _line(
            cli,
            first.older.id,
            f"Is “{_joined(first.older_words, '” now “', now, cli.out.width - 17)}”?",
        )


def _sentence(change: Overnight, width: int) -> str:
    if change.effect == "closes":
        return f"“{_joined(change.was, '” is done: “', change.now, width - 2)}”"
    return f"“{_joined(change.was, '” is now “', change.now, width - 2)}”"


def _joined(first: str, between: str, second: str, width: int) -> str:
    """Each gets half of the room, and what the other leaves."""
    first, second, room = as_text(first), as_text(second), width - len(between)
    second = render.clip(second, max(room // 2, room - len(first)))
    return render.clip(first, room - len(second)) + between + second
