"""`show` with no argument."""

from __future__ import annotations

from collections.abc import Iterable
from typing import get_args

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.core.overview import overview
from brain_cli.model import Filters, Kind


def show(cli: Invocation, filters: Filters) -> None:
    ctx, out = cli.open(), cli.out
    found = overview(ctx, filters)
    if found.trouble:
        out.warn(found.trouble)
    out.document(
        {
            "memories": found.memories,
            "edges": found.edges,
            "pending": found.pending,
            "pending_reasons": found.pending_reasons,
            "last_sleep": render.timestamp(found.last_sleep),
        }
    )
    if not found.memories:
        out.say(render.HOW_TO_BEGIN if filters == Filters() else "Nothing matches.")
        return
    slept = f"last {render.day(cli, found.last_sleep)}" if found.last_sleep else "never"
    planned = f"daily at {found.scheduled}" if found.scheduled else "brain sleep --schedule 03:00"
    kinds = [kind for kind in get_args(Kind) if kind in found.memories]
    rows = {
        "Store": f"{ctx.store.path}{', encrypted' * ctx.store.encrypted}",
        "Memories": _listed(render.count(found.memories[kind], kind) for kind in kinds),
        "Links": _listed(f"{n:,} {type_}" for type_, n in found.edges.items()),
        "Scopes": ", ".join(scopes) if len(scopes := ctx.store.nodes.scopes()) > 1 else "",
        "Model": cli.settings.model,
        "Sleep": f"{slept} ({planned})",
        "Recall": _trend(found.trend),
        "Pending": f"{found.pending:,}, for the next sleep" if found.pending else "",
    }
    for name, value in rows.items():
        if value:
            render.labelled(cli, name, value)
    for reason, number in found.pending_reasons.items():
        render.labelled(cli, "", f"{number:,}: {reason}")


def _listed(items: Iterable[str]) -> str:
    return ", ".join(item.replace(" ", render.NO_BREAK) for item in items)


def _trend(scores: list[float]) -> str:
    if not scores:
        return ""
    line = render.sparkline(scores, min(*scores, max(scores) - 0.1), max(scores))
    checks = render.count(len(scores), "check")
    return f"{line} {scores[-1]:.2f} on your judged questions, over {checks}"
