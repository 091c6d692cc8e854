"""`show` with no argument."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import get_args

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.model import Filters, Kind


def show(cli: Invocation, filters: Filters) -> None:
    brain, out, settings = cli.brain(), cli.out, cli.settings
    found = brain.views.overview(filters, settings.embedding_model, has_llm=bool(settings.model))
    scheduled = brain.upkeep.schedule.time_of_day
    if trouble := brain.upkeep.schedule.trouble():
        out.warn(trouble)
    out.document(
        {
            "memories": found.memories,
            "edges": found.edges,
            "pending": found.pending,
            "pending_reasons": found.pending_reasons,
            "unread": found.unread,
            "last_sleep": render.timestamp(found.last_sleep),
        }
    )
    if not found.memories:
        out.say(render.HOW_TO_BEGIN if filters == Filters() else "Nothing matches.")
        return
    slept = f"last {render.day(cli, found.last_sleep)}" if found.last_sleep else "never"
    planned = f"daily at {scheduled}" if scheduled else "brain sleep --schedule 03:00"
    kinds = [kind for kind in get_args(Kind) if kind in found.memories]
    rows = {
        "Store": f"{settings.db}{', encrypted' * bool(brain.upkeep.passphrase)}",
        "Memories": _listed(render.count(found.memories[kind], kind) for kind in kinds),
        "Links": _listed(f"{n:,} {type_}" for type_, n in found.edges.items()),
        "Scopes": ", ".join(found.scopes) if len(found.scopes) > 1 else "",
        "Model": cli.settings.model,
        "Sleep": f"{slept} ({planned})",
        "Recall": _trend(found.trend),
        "To read": f"{render.count(found.unread, 'note')}, for sleep" if found.unread else "",
        "Pending": f"{found.pending:,}, for the next sleep at the latest" if found.pending else "",
    }
    for name, value in rows.items():
        if value:
            render.labelled(cli, name, value)
    for reason, number in found.pending_reasons.items():
        render.labelled(cli, "", f"{number:,}: {reason}")


def _listed(items: Iterable[str]) -> str:
    return ", ".join(item.replace(" ", render.NO_BREAK) for item in items)


def _trend(scores: Sequence[float]) -> str:
    if not scores:
        return ""
    line = render.sparkline(scores, min(*scores, max(scores) - 0.1), max(scores))
    checks = render.count(len(scores), "check")
    return f"{line} {scores[-1]:.2f} on your judged questions, over {checks}"
