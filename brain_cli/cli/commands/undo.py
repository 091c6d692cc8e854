from __future__ import annotations

from typing import Annotated

from brain_cli.cli import completion, render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument


def undo(
    cli: Invocation,
    operation: Annotated[
        str | None,
        argument(
            "[OPERATION]", "Its id in `brain show log`.", autocompletion=completion.operations
        ),
    ] = None,
) -> None:
    """Take back an add, edit, correction, verdict, done or sleep.

    With no id, your own last one. An undo can itself be undone, by its id.
    """
    undone = cli.brain().undo(operation)
    cli.out.document({"operation": undone.operation, "changed": undone.changed})
    size, kind = len(undone.changed), undone.target.kind
    if not size and kind != "sleep":
        cli.out.say(f"That {kind} has no memory left to take back, and `forget` cannot be undone.")
        return
    many = kind == "sleep" or (size > 2 and kind != "correct")
    what = f'"{render.gist(undone.first, 36)}"' if undone.first else ""
    what = render.count(size, "memory") if many or not what else what
    cli.out.say(f"Undid {kind} ", (undone.target.id[:6], "cyan"), f": {what}")
    cli.out.hint(f"`brain undo {undone.operation[:6]}` puts it back.")
