from __future__ import annotations

from typing import Annotated

from brain_cli.cli import completion
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Scopes, argument


def done(
    cli: Invocation,
    todos: Annotated[
        list[str],
        argument(
            "ID...", "A to-do's id, or words that match just one.", autocompletion=completion.todos
        ),
    ],
    scope: Scopes = None,
) -> None:
    """Close a to-do.

    It rewrites no note and no file, and `brain undo` reopens it.

    \b
    brain show todos
    brain done renew passport
    """
    closed = cli.brain().done(*todos, scopes=scope or ())
    cli.out.document({"operation": closed.operation, "changed": [todo.id for todo in closed.todos]})
    for todo in closed.todos:
        cli.out.say("Done: ", todo.text)
