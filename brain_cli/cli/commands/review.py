from __future__ import annotations

from typing import TYPE_CHECKING

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Scopes
from brain_cli.model import Choice, Filters

if TYPE_CHECKING:
    from brain_cli.results import Conflict

_CHOICES: dict[str, tuple[Choice, str]] = {
    "n": ("newer", "The newer holds."),
    "o": ("older", "The older holds."),
    "b": ("both", "Both stand."),
}
_PROMPT = "Which holds? [n]ewer, [o]lder, [b]oth, or [s]kip, [u]ndo, [q]uit: "


def review(cli: Invocation, scope: Scopes = None) -> None:
    """Settle open conflicts, with one key each.

    A conflict is a later note that may have changed an earlier one. Each decision is kept, and
    teaches sleep how sure to be. Without a terminal it lists them, as `show conflicts` does.
    """
    from brain_cli.cli.views import lists

    scopes, out = tuple(scope or ()), cli.out
    if not cli.is_interactive:
        lists.conflicts(cli, Filters(scopes=scopes), None)
        return
    cli.session.need_own_process()
    skipped: set[str] = set()
    settled: list[str] = []
    # Listed again each time, since one decision can settle another conflict.
    while left := [c for c in cli.brain().views.conflicts(scopes) if c.id not in skipped]:
        out.say((f"{render.count(len(left), 'conflict')} left", "dim"))
        if (key := _ask(cli, left[0])) == "q":
            break
        if key in _CHOICES:
            settled.append(cli.brain().upkeep.settle(left[0].id, _CHOICES[key][0]))
            out.say(_CHOICES[key][1], "\n")
        elif key == "s":
            skipped.add(left[0].id)
            out.say("Skipped.\n")
        elif settled:
            cli.brain().undo(settled.pop())
            out.say("Took back the last one.\n")
    if settled:
        out.say(
            f"Settled {render.count(len(settled), 'conflict')}. ",
            ("`brain undo` takes back the last.", "dim"),
        )
    elif not (left or skipped):
        out.hint("No conflicts.")


def _ask(cli: Invocation, conflict: Conflict) -> str:
    from brain_cli.cli.views import lists

    lists.conflict(cli, conflict)
    cli.out.raw(_PROMPT)
    while (key := cli.read_key() or "q") not in "nobsuq":
        pass
    cli.out.raw("\n")
    return key
