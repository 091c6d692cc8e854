from __future__ import annotations

from typing import Annotated

from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument
from brain_cli.errors import UsageError

_ACTIONS = ["status", "stop"]


def daemon(
    cli: Invocation,
    action: Annotated[
        str, argument("[status|stop]", "What to do.", autocompletion=lambda: _ACTIONS)
    ] = "status",
) -> None:
    """See or stop the warm background process.

    It starts by itself, and exits after half an hour idle. BRAIN_DAEMON=0 turns it off.
    """
    from brain_cli.system import warm_process

    if action not in _ACTIONS:
        raise UsageError("Use `brain daemon status` or `brain daemon stop`.")
    cli.session.need_own_process()
    stopped = action == "stop" and warm_process.stop(cli.session.env)
    state, found = warm_process.status(cli.session.env)
    cli.out.document({"state": state, "running": bool(found), "pid": found.pid if found else None})
    if found:
        cli.out.say(f"The warm process is {state}, with pid {found.pid}.")
    else:
        cli.out.say(
            "The warm process is stopped." if stopped else "The warm process is not running."
        )
