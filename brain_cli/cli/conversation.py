"""`ask` with no question: asking, correcting and judging at one prompt.

The line editor's history is in memory only, so no question is kept outside the store.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from brain_cli.cli.commands.add import add
from brain_cli.cli.commands.correct import correct
from brain_cli.cli.commands.feedback import feedback
from brain_cli.cli.commands.undo import undo
from brain_cli.cli.invocation import Invocation
from brain_cli.errors import BrainError, UsageError
from brain_cli.language import cues

_HELP = """A question       is answered; "and…" or "what about…" follows up
no, …            corrects the last answer, as /correct … does
good, bad        judge it
/add …           remembers something
/undo            takes back your last change
/quit            leaves, as Ctrl-D does"""
_CORRECTS = re.compile(r"(?:no|nope|wrong|actually|oops|correction)[,:.!] +[^?]+", re.IGNORECASE)
_BARE_COMMANDS = ("good", "bad", "undo", "help", "quit", "exit", "?")


def converse(cli: Invocation, ask: Callable[[str, bool], None], scope: str | None) -> None:
    if not cli.is_interactive:
        raise UsageError('Ask something, as in `brain ask "where is the spare key?"`.')
    cli.session.need_own_process()
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives input() its editing keys)
    cli.is_conversing, has_asked = True, False
    cli.brain(create=True)
    cli.out.hint("Ask anything. /help lists what else you can type, and Ctrl-D leaves.")
    while (line := _read(cli)) is not None:
        name, rest = _command(line)
        if name in ("quit", "exit"):
            break
        try:
            if name:
                _run(cli, name, rest, scope, has_asked=has_asked)
            elif line:
                ask(line, has_asked and cues.refers_back(line))
                has_asked = True
            cli.finish_in_background()
        except BrainError as error:
            cli.out.tell((str(error), "red"))
        except KeyboardInterrupt:
            cli.out.tell()
    cli.status = 0


def _read(cli: Invocation) -> str | None:
    """None at the end of input. Ctrl-C only drops the line."""
    try:
        return input("brain> ").encode(errors="replace").decode().strip()
    except KeyboardInterrupt:
        cli.out.tell()
        return ""
    except EOFError:
        cli.out.tell()
        return None


def _command(line: str) -> tuple[str, str]:
    if line.lower() in _BARE_COMMANDS:
        return line.lower(), ""
    if match := re.fullmatch(r"/([a-z]+)(?: +(.*))?", line):
        return match[1], match[2] or ""
    return ("correct", line) if _CORRECTS.fullmatch(line) else ("", line)


def _run(cli: Invocation, name: str, rest: str, scope: str | None, *, has_asked: bool) -> None:
    if name in ("correct", "good", "bad") and not has_asked:
        raise UsageError("Ask something first.")
    if name == "correct":
        correct(cli, [rest])
    elif name in ("good", "bad"):
        feedback(cli, name)
    elif name == "add":
        add(cli, [rest], scope=scope, text=True)
    elif name == "undo":
        undo(cli)
    else:
        cli.out.say(_HELP, wrap=False)
