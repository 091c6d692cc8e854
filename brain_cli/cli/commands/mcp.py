from __future__ import annotations

import sys
from dataclasses import replace

from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Scopes
from brain_cli.errors import UsageError
from brain_cli.model import Caller, Reporter


def mcp(cli: Invocation, scope: Scopes = None) -> None:
    """Serve the store to agents, over MCP on standard input and output.

    Agents read the scopes that are named, write to the first, and cannot erase.
    """
    cli.session.need_own_process()
    if not (sys.stdin and sys.stdout):
        raise UsageError("MCP needs standard input and output, and one of them is closed.")
    from brain_cli import mcp_server

    cli.waits_for_models = True
    cli.brain(create=True)
    around = replace(
        cli.in_background(), caller=Caller("agent"), reporter=Reporter(warn=cli.out.warn)
    )
    # The store is open only during a call, so it can be encrypted or restored meanwhile.
    cli.close()
    mcp_server.build(cli.settings, around, tuple(scope or [cli.settings.scope])).run("stdio")
