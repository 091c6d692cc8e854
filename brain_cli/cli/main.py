"""Runs one command, and turns however it ends into a message and an exit status."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence

import typer

from brain_cli.cli.app import build
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.output import ClosedPipeError
from brain_cli.cli.session import Session
from brain_cli.errors import BrainError, UsageError

_INTERRUPTED = 130


def run(arguments: Sequence[str], session: Session) -> int:
    cli = Invocation(session)
    try:
        try:
            _dispatch(arguments, cli)
        finally:
            cli.out.end_page()
        cli.finish_in_background()
    except (ClosedPipeError, BrokenPipeError):
        pass
    except KeyboardInterrupt:
        cli.status = _INTERRUPTED
        if session.stderr.isatty():
            cli.out.tell()
    except Exception as error:  # noqa: BLE001 (the last stop before a traceback)
        with contextlib.suppress(ClosedPipeError, OSError):
            _report(cli, error)
    finally:
        cli.close()
    if cli.status:
        cli.out.release_warnings()
    has_settings = "configuration" in vars(cli)
    if session.terminal and has_settings and cli.caller.channel == "user":
        _report_failed_sleep(cli)
    if cli.keeps_warm and has_settings and cli.settings.daemon:
        session.afterwards.insert(0, lambda: _keep_warm(cli))
        if not session.is_warm:
            session.afterwards[0]()
    return cli.status


def _dispatch(arguments: Sequence[str], cli: Invocation) -> None:
    session = cli.session
    if "_BRAIN_COMPLETE" in session.env:
        from typer._completion_classes import completion_init

        completion_init()
    try:
        # Typer prints help by itself, and a library's stray words must not join the results.
        with contextlib.redirect_stdout(session.stdout), contextlib.redirect_stderr(session.stderr):
            status = build(arguments).main(
                [_as_unicode(argument) for argument in arguments],
                "brain",
                standalone_mode=False,
                windows_expand_args=False,
                obj=cli,
            )
    except SystemExit as exit_:
        status = exit_.code
    cli.status = status if isinstance(status, int) and status else cli.status
    session.stdout.flush()


def _as_unicode(argument: str) -> str:
    text = os.fsencode(argument).decode(errors="replace")
    if "\ufffd" in text and "\ufffd" not in argument:
        raise UsageError(f"An argument is not valid UTF-8: {text[:60]}. Pipe it in, or rename it.")
    return text


def _report(cli: Invocation, error: Exception) -> None:
    cli.status = 1
    if isinstance(error, BrainError):
        message, cli.status = str(error), error.exit_status
    elif isinstance(error, typer.TyperException):
        command = getattr(getattr(error, "ctx", None), "command_path", "brain")
        problem = error.format_message().rstrip()
        if problem.startswith("No such option"):
            problem += (
                ". Options go after the command's name."
                if command == "brain"
                else ". Put -- before text that starts with a dash."
            )
        message, cli.status = f"{problem} See `{command} -h`.", UsageError.exit_status
    elif isinstance(error, OSError):
        message = f"{error.filename or 'Input or output'}: {error.strerror}."
    elif isinstance(error, MemoryError):
        message = "Out of memory. Try the input in smaller parts."
    else:
        message = f"Unexpected {type(error).__name__}. Run it again with --debug to see where."
    if cli.debug:
        import traceback

        from brain_cli.language.secrets import mask

        cli.out.tell(mask("".join(traceback.format_exception(error))))
    cli.out.tell(("brain: ", "red"), message)
    if not cli.out.wrote_document:
        cli.out.document({"error": message})


def _report_failed_sleep(cli: Invocation) -> None:
    from brain_cli.system import failed_sleep

    is_seen = not cli.out.quiet and "_BRAIN_COMPLETE" not in cli.session.env
    if is_seen and (why := failed_sleep.take(cli.settings.db)):
        cli.out.warn(f"The last scheduled sleep failed. {why}")


def _keep_warm(cli: Invocation) -> None:
    """After the command, so that starting the warm process does not compete with it."""
    from brain_cli import wiring
    from brain_cli.system import warm_process

    settings = cli.settings
    cache = wiring.model_cache(settings, cli.surroundings())
    wanted = cache.prepared(settings.embedding_model, settings.reranker_model)
    warm_process.ensure(
        cli.session.env, wanted + [warm_process.LANGUAGE_MODEL] * bool(settings.model)
    )
