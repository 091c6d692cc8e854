"""`show LIST`. Each function is named for its list, and its JSON has one key of that name."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.model import SAID_KINDS, Filters
from brain_cli.results import Conflict, memory_document


def recent(cli: Invocation, filters: Filters, limit: int) -> None:
    found = cli.brain().views.newest(replace(filters, kinds=filters.kinds or SAID_KINDS), limit)
    cli.out.document({"recent": [memory_document(memory) for memory in found]})
    for memory in found:
        render.row(cli, memory)
    if not found:
        cli.out.hint(render.HOW_TO_BEGIN if filters == Filters() else "Nothing matches.")


def journal(cli: Invocation, filters: Filters, limit: int | None) -> None:
    found, out = cli.brain().journal(filters=filters)[-(limit or 0) :], cli.out
    out.document({"journal": [memory_document(memory) for memory in found]})
    for day, notes in groupby(found if out.shows_results else (), lambda note: note.at.date()):
        out.say((f"{day:%A} {day.day} {day:%B %Y}", "bold"))
        for note in notes:
            facts = [
                fact
                for fact in render.facts_about(cli, note)
                if fact not in ("note", render.day(cli, note.at))
            ]
            about = " · ".join(
                filter(
                    None, ["", note.title, note.speaker, *facts, *(f"#{tag}" for tag in note.tags)]
                )
            )
            out.say(
                (f"{note.at:%H:%M}  ", "dim"), (cli.short(note.id), "cyan"), (f"  {about}", "dim")
            )
            out.say(note.reading.strip("\n"), indent=7, wrap="```" not in note.text)
        out.say()
    if not found:
        days = "those days" if filters.since or filters.until else "the last seven days"
        out.hint(f"No notes in {days}. Look further back with --since, as in --since 4w.")


def tags(cli: Invocation, filters: Filters, limit: int | None) -> None:
    found = list(cli.brain().views.tags(filters).items())[:limit]
    cli.out.document({"tags": [{"tag": tag, "count": count} for tag, count in found]})
    for tag, count in found:
        cli.out.say((f"{count:{len(str(found[0][1]))}}  ", "dim"), f"#{tag}")
    if not found:
        cli.out.hint('No tags yet. Type one into a note: brain add "Sow the beans #garden"')


def questions(cli: Invocation, filters: Filters, limit: int) -> None:
    found, out = cli.brain().views.questions(filters, limit), cli.out
    names = ("question", "answer", "confidence", "verdict", "tools", "scope")
    documents = [
        {"episode": e.id, "at": render.timestamp(e.at), **{n: getattr(e, n) for n in names}}
        for e in found
    ]
    out.document({"questions": documents})
    for episode in found:
        outcome = episode.verdict or (None if episode.answer else "no answer")
        tail = "  " + " · ".join(filter(None, (outcome, render.day(cli, episode.at))))
        render.line(cli, cli.short(episode.id), episode.question, (tail, "dim"))
    if not found:
        out.hint("Nothing has been asked yet.")


def profile(cli: Invocation, filters: Filters, limit: int) -> None:
    views, out, scopes = cli.brain().views, cli.out, filters.scopes or [cli.settings.scope]
    traits, topics = views.profile(scopes), views.topics(scopes)
    documents = [
        memory_document(trait)
        | {"strength": round(strength, 2), "evidence": [m.id for m in evidence]}
        for trait, strength, evidence in traits[:limit]
    ]
    out.document({"profile": documents, "topics": topics})
    for trait, _, evidence in traits[:limit]:
        render.row(cli, trait)
        for memory in evidence[:3]:
            words = render.gist(memory, out.width - 24)
            out.say((f'from {cli.short(memory.id)} "{words}"', "dim"), indent=8)
    if topics:
        out.say(("Recent topics: ", "dim"), ", ".join(topics))
    if not traits:
        out.hint('No profile yet. Try `brain add --kind preference "Keep answers short"`.')


def insights(cli: Invocation, filters: Filters, limit: int) -> None:
    found = cli.brain().views.newest(replace(filters, kinds=("insight",)))
    found.sort(key=lambda insight: -insight.strength)
    documents = [memory_document(m) | {"members": int(m.strength)} for m in found[:limit]]
    cli.out.document({"insights": documents})
    for insight in found[:limit]:
        render.insight_row(cli, insight)
    if len(found) > limit:
        cli.out.hint(f"… and {len(found) - limit:,} more: brain show insights -n {len(found)}")
    if not found:
        cli.out.hint("No insights yet. `brain sleep` writes one for each group of related notes.")


def conflicts(cli: Invocation, filters: Filters, limit: int | None) -> None:
    found, out = cli.brain().views.conflicts(filters.scopes)[:limit], cli.out
    out.document({"conflicts": [one.document() for one in found]})
    for one in found:
        conflict(cli, one)
        out.say()
    out.hint("`brain review` settles them, with one key each." if found else "No conflicts.")


def conflict(cli: Invocation, one: Conflict) -> None:
    sides = (("older", one.older, one.older_words), ("newer", one.newer, one.newer_words))
    for (name, memory, words), value in zip(sides, one.values or ("", ""), strict=True):
        title = f" · {render.clip(memory.title, 40)}" if memory.title else ""
        about = f" · {render.day(cli, memory.at)}{title}"
        cli.out.say((f"{name}  ", "dim"), (cli.short(memory.id), "cyan"), (about, "dim"))
        before, marked, after = render.clip(words, 400).partition(value or "\n")
        cli.out.say(before, (marked, "bold"), after, indent=7)
    if one.reason:
        cli.out.say((one.reason, "dim"), indent=7)


def todos(cli: Invocation, filters: Filters, limit: int | None) -> None:
    found = cli.brain().todos(filters=filters)[:limit]
    cli.out.document({"todos": [todo.document() for todo in found]})
    for todo in found:
        render.todo_row(cli, todo)
    if not found:
        cli.out.hint('Nothing is to do. Add one with `brain add "todo: renew passport"`.')


def sources(cli: Invocation, filters: Filters, limit: int) -> None:
    found, out = cli.brain().views.sources(filters.scopes)[:limit], cli.out
    documents = [
        {"name": s.name, "kind": s.kind, "place": s.place, "scope": s.scope,
         "notes": notes, "synced": render.timestamp(s.synced_at)}
        for s, notes in found
    ]  # fmt: skip
    out.document({"sources": documents})
    for source, notes in found:
        facts = [source.kind, render.count(notes, "note")]
        facts += [f"read {render.day(cli, source.synced_at)}"] if source.synced_at else []
        out.say((source.name, "cyan"), (f" · {' · '.join(facts)}", "dim"))
        if source.place:
            out.say(
                source.place,
                ("" if Path(source.place).exists() else " (missing)", "yellow"),
                indent=2,
            )
    if not found:
        out.hint("No sources yet. `brain add ~/notes` makes one.")


def log(cli: Invocation, filters: Filters, limit: int) -> None:
    entries, out = cli.brain().views.log(limit), cli.out
    if filters != Filters():
        out.warn("The log is of the whole store, so the filters do not apply.")
    documents = [
        {"operation": op.id, "kind": op.kind, "at": render.timestamp(op.at),
         "by": op.caller.channel, "memories": size, "undone_by": op.undone_by}
        for op, size, _ in entries
    ]  # fmt: skip
    out.document({"log": documents})
    for operation, size, first in entries:
        by = operation.caller.channel
        facts = (operation.undone_by and "undone", by != "user" and by)
        tail = "  " + " · ".join(fact for fact in facts if fact)
        what = (
            render.count(size, "memory")
            if size
            else "nothing that is kept" * (not operation.undone_by)
        )
        if first and size <= 4 and operation.kind != "sleep":
            what = render.gist(first, out.width - len(tail) - 31)
        when = (f"  {render.day(cli, operation.at):13}", "dim")
        out.say((operation.id[:6], "cyan"), when, f"{operation.kind:9}{what}", (tail, "dim"))
    if not entries:
        out.hint("Nothing has been changed yet.")
