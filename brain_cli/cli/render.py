"""How memories, dates and numbers look to people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from brain_cli.cli.invocation import Invocation
from brain_cli.cli.output import Part
from brain_cli.model import Memory, local_time

if TYPE_CHECKING:
    from brain_cli.llm.protocol import Usage
    from brain_cli.results import Hit, Todo

HOW_TO_BEGIN = 'Nothing is stored here yet. Begin with `brain add "a note"` or `brain add ~/notes`.'
NO_BREAK = "\u00a0"
_BARS = "▁▂▃▄▅▆▇█"
_PLURALS = {
    "entity": "entities",
    "memory": "memories",
    "profile": "profile facts",
    "vector or link": "vectors or links",
}


def why_empty(cli: Invocation, scopes: Sequence[str]) -> str | None:
    """What to do about scopes that hold nothing, if they do."""
    others, scopes = cli.brain().views.scopes_in_use(), scopes or [cli.settings.scope]
    if not set(others).isdisjoint(scopes):
        return None
    if others:
        return f"The scope {', '.join(scopes)} is empty. Try --scope with {', '.join(others[:8])}."
    return HOW_TO_BEGIN


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def day(cli: Invocation, moment: datetime | float) -> str:
    moment = moment if isinstance(moment, datetime) else local_time(moment)
    days_ago = (local_time(cli.session.clock()).date() - moment.date()).days
    return {0: "today", 1: "yesterday"}.get(days_ago, f"{moment.day} {moment:%b %Y}")


def timestamp(moment: float | None) -> str | None:
    return None if moment is None else local_time(moment).isoformat(timespec="seconds")


def clip(text: str, width: int) -> str:
    """One line of at most this many terminal cells."""
    line = " ".join(text[: max(width, 1) * 20].split())
    if line.isascii():
        return line if len(line) <= width else line[: max(width - 1, 0)].rstrip() + "…"
    from rich.cells import cell_len, set_cell_size

    return (
        line if cell_len(line) <= width else set_cell_size(line, max(width - 1, 0)).rstrip() + "…"
    )


def gist(memory: Memory, width: int) -> str:
    if memory.kind == "episode":
        return clip(memory.question or "", width)
    spoken = f"{memory.speaker}: {memory.reading}" if memory.speaker else None
    return clip(spoken or memory.title or memory.reading, width)


def facts_about(cli: Invocation, memory: Memory) -> list[str]:
    facts = [memory.kind, day(cli, memory.at)]
    if memory.origin in ("assistant", "agent"):
        is_mail = memory.is_from_another_person
        facts.append(f"from {memory.speaker}" if is_mail else f"by an {memory.origin}")
    elif memory.origin == "derived" and memory.kind in ("preference", "profile"):
        facts.append("inferred")
    if memory.scope != cli.settings.scope:
        facts.append(f"in {memory.scope}")
    if memory.superseded_by:
        facts.append(f"replaced by {cli.short(memory.superseded_by)}")
    elif memory.status != "current":
        facts.append(memory.status)
    return facts


def citation(cli: Invocation, hit: Hit, room: int, *, with_words: bool = False) -> list[Part]:
    memory = hit.memory
    facts = facts_about(cli, memory) + [
        f"replaces {'part of ' * (old.status == 'current')}{cli.short(old.id)}"
        for old in cli.brain().views.memories(hit.replaces[:2]).values()
    ]
    if hit.outdated_by:
        facts.append("earlier")
    is_file = memory.ref and "." in memory.ref and not memory.thread and "#" not in memory.ref
    name = memory.ref if is_file else memory.speaker or memory.title
    if with_words and not (is_file or (memory.title and not memory.thread)):
        name = gist(replace(memory, current_text=hit.snippet()), room)
    line = f"{cli.short(memory.id)} · {' · '.join(facts)}"
    if name and room - len(line) > 12:
        facts.append(clip(name, room - len(line) - 3))
    return [(cli.short(memory.id), "cyan"), (f" · {' · '.join(facts)}", "dim")]


def reasons(cli: Invocation, hit: Hit, indent: int) -> None:
    for reason in hit.why.reasons:
        cli.out.say((reason, "dim"), indent=indent)


def row(cli: Invocation, memory: Memory, indent: int = 0) -> None:
    """One memory on one line."""
    facts = facts_about(cli, memory)
    tail = "  " + " · ".join(facts[1:] if memory.kind == "note" else facts)
    line(cli, cli.short(memory.id), gist(memory, cli.out.width), (tail, "dim"), indent)


def line(cli: Invocation, id_: str, words: str, tail: tuple[str, str], indent: int = 0) -> None:
    """An id, as many of the words as fit, and a styled tail."""
    room = cli.out.width - indent - len(f"{id_}  {tail[0]} ")
    cli.out.say((id_, "cyan"), f"  {clip(words, room)}", tail, indent=indent)


def coming_day(cli: Invocation, when: date) -> str:
    today = local_time(cli.session.clock()).date()
    year = f" {when.year}" * (when.year != today.year and abs((when - today).days) > 90)
    named = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return named.get((when - today).days, f"{when:%a} {when.day} {when:%b}{year}")


def todo_row(cli: Invocation, todo: Todo, indent: int = 0) -> None:
    is_late = todo.due and todo.due < local_time(cli.session.clock()).date()
    tail = f"  {'was ' * bool(is_late)}due {coming_day(cli, todo.due)}" if todo.due else ""
    line(cli, todo.id[:6], todo.text, (tail, "yellow" if is_late else "dim"), indent)


def sparkline(values: Sequence[float], low: float, high: float) -> str:
    steps = (len(_BARS) - 1) / (high - low or 1)
    return "".join(_BARS[round((value - low) * steps)] for value in values)


def insight_row(cli: Invocation, insight: Memory, indent: int = 0) -> None:
    tail = f"  {count(int(insight.strength), 'time' if insight.question else 'note')}"
    line(cli, cli.short(insight.id), gist(insight, cli.out.width), (tail, "dim"), indent)


def labelled(cli: Invocation, label: str, value: str, style: str = "dim", width: int = 10) -> None:
    """A value beside its label, wrapped under itself."""
    import textwrap

    lines = textwrap.wrap(
        value, cli.out.width - width, break_long_words=False, break_on_hyphens=False
    )
    for number, line in enumerate(lines or [""]):
        cli.out.say(
            (f"{'' if number else label:{width}}", style), line.replace(NO_BREAK, " "), wrap=False
        )


def usage(used: Usage) -> str:
    cost = "" if used.cost is None else f", ${used.cost:.4f}"
    return f"Language model: {count(used.calls, 'call')}, {count(used.tokens, 'token')}{cost}"
