"""`sleep --schedule` and `--unschedule`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time

from brain_cli import config
from brain_cli.cli.invocation import Invocation
from brain_cli.errors import BrainError, UsageError
from brain_cli.system import crontab, failed_sleep

_PROVIDER_VARIABLE = re.compile(r"\w+_API_KEY|AWS_\w*KEY\w*")


def parse_clock(text: str) -> time:
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip())
    if not match:
        raise UsageError(f"{text!r} is not a time of day. Write it as HH:MM, such as 03:00.")
    return time(int(match[1]), int(match[2]))


def change(cli: Invocation, at: time | None, scopes: list[str]) -> None:
    settings, out = cli.settings, cli.out
    upkeep, table = cli.brain(create=at is not None).upkeep, crontab.Crontab(cli.session.env)
    variables = {
        "BRAIN_DAEMON": "0",
        "BRAIN_CONFIG": str(cli.configuration.file),
        "BRAIN_CACHE_DIR": str(settings.cache_dir),
    }
    if backend := cli.session.env.get("PYTHON_KEYRING_BACKEND") if settings.keyring else None:
        variables["PYTHON_KEYRING_BACKEND"] = backend
    variables |= _address(cli) if at else {}
    flags = [f"--scope={scope}" for scope in scopes]
    line = crontab.line(at, settings.db, variables, flags) if at else None
    was_there = table.find(settings.db)
    if table.program and (line or was_there):
        cli.session.before_effect()
        table.replace(settings.db, line)
    upkeep.schedule.remember(at if table.program else None)
    out.document({"scheduled": upkeep.schedule.time_of_day, "line": line})
    if not line:
        out.say("Sleep is no longer scheduled." if was_there else "Sleep was not scheduled.")
        return
    if table.program:
        out.say(f"Sleep is scheduled for {at:%H:%M} each day, or within an hour of waking.")
    else:
        cli.status = 1
        out.tell("This machine has no crontab. Have your scheduler run this line's command hourly:")
        out.say(line, wrap=False)
    if lacking := _only_in_this_shell(cli):
        out.warn(
            f"Cron will not see {', '.join(lacking)}, set only in this shell. Keep a setting with "
            "`brain config set`, a key as api_key, and a passphrase through passphrase_command."
        )
    if upkeep.passphrase and (why := crontab.cannot_open(settings.db, variables, cli.session.env)):
        out.tell(
            ("warning: ", "yellow"),
            f"The store is encrypted, and cron cannot open it, so each night will fail. {why} "
            "Set a passphrase_command that needs no terminal or desktop session.",
        )


@contextmanager
def recording_failure(cli: Invocation) -> Iterator[None]:
    """Nobody sees cron's output, so the next command at a terminal says what went wrong."""
    try:
        yield
    except Exception as error:
        why = str(error) if isinstance(error, BrainError) else "`brain sleep` says why."
        failed_sleep.record(cli.settings.db, why)
        raise


def _address(cli: Invocation) -> dict[str, str]:
    """Without this shell's address for the model, a night would send the notes somewhere else."""
    from brain_cli.llm.destination import address_variables

    env, settings = cli.session.env, cli.settings
    names = ("BRAIN_API_BASE", *address_variables(settings)) if settings.model else ()
    found = {name: env[name] for name in names if env.get(name)}
    if any("@" in address for address in found.values()):
        raise UsageError(
            "The model's address has a password in it, which does not belong in a crontab. "
            "Keep it with `brain config set api_base`, and unset the variable."
        )
    return found


def _only_in_this_shell(cli: Invocation) -> list[str]:
    env, settings = cli.session.env, cli.settings
    carried = ("db", "cache_dir", "daemon", "scope", "api_base")
    names = [
        config.variable(name)
        for name, origin in cli.configuration.origins.items()
        if origin == "environment" and name not in carried
    ]
    if settings.model and not settings.api_key:
        names += filter(_PROVIDER_VARIABLE.fullmatch, env)
    return names + ["BRAIN_PASSPHRASE"] * ("BRAIN_PASSPHRASE" in env)
