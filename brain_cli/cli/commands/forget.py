from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from brain_cli.cli import completion, render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument, option
from brain_cli.errors import BrainError, UsageError
from brain_cli.model import Filters

if TYPE_CHECKING:
    from brain_cli.results import Erasure

_MOST_LISTED = 20


def forget(
    cli: Invocation,
    filters: Filters,
    ids: Annotated[
        list[str] | None, argument("[ID...]", "What to erase.", autocompletion=completion.ids)
    ] = None,
    dry_run: Annotated[bool, option("--dry-run", help="Only list what would go.")] = False,
    yes: Annotated[bool, option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase memories for good.

    All that was derived from them or quotes them goes too. It cannot be undone.

    \b
    brain forget 7k2m9x
    brain forget --source old-job --dry-run
    """
    out = cli.out

    def confirm(plan: Erasure) -> bool:
        _list(cli, plan)
        if staying := " ".join(map(cli.short, plan.corrections[:_MOST_LISTED])):
            out.warn(
                f"Its corrections stay, and may repeat it. To erase them: brain forget {staying}"
            )
        if not dry_run and not yes:
            _ask(cli, plan)
        out.progress("Erasing", 0, None)
        return not dry_run

    plan = cli.brain().forget(*ids or (), filters=filters, confirm=confirm)
    out.document({"operation": None, "changed": plan.ids})
    if dry_run:
        return
    if plan.also_said:
        others = ", ".join(id_[:6] for id_ in plan.also_said[:8])
        out.warn(f"Some of the same words are in other memories, which stay: {others}")
    if plan.traces_left:
        raise BrainError(
            "It is forgotten, but traces are still in the file. Close other programs that have "
            "the store open, then run `brain doctor --repair`."
        )
    out.say(f"Erased {render.count(len(plan.ids), 'memory')}, and checked that the file is clear.")
    sources = "".join(f"the source {place}, " for place in plan.places[:3])
    out.hint(f"Out of reach: {sources}exports and backups.")


def _ask(cli: Invocation, plan: Erasure) -> None:
    if not cli.session.stdin.isatty():
        raise UsageError(
            "There is no terminal to ask on. Add --yes to erase, or --dry-run to look."
        )
    if not cli.confirm(f"Erase {render.count(len(plan.ids), 'memory')} for good?"):
        raise BrainError("Nothing was erased.")


def _list(cli: Invocation, plan: Erasure) -> None:
    for memory in plan.chosen[:_MOST_LISTED]:
        render.row(cli, memory)
    if len(plan.chosen) > _MOST_LISTED:
        cli.out.say(f"… and {len(plan.chosen) - _MOST_LISTED:,} more")
    more = Counter[str](memory.kind for memory in plan.derived)
    more.update({"earlier version": plan.versions, "undone note": len(plan.undone)})
    if listed := ", ".join(render.count(n, noun) for noun, n in more.items() if n):
        cli.out.say((f"With {listed}.", "dim"))
