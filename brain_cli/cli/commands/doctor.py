from __future__ import annotations

from typing import Annotated

from brain_cli import config
from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import option
from brain_cli.results import Finding
from brain_cli.system import failed_sleep


def doctor(
    cli: Invocation,
    repair: Annotated[
        bool, option("--repair", help="Rebuild the indexes from your words.")
    ] = False,
) -> None:
    """Check the store, the models and the schedule.

    It downloads and prepares any model that is missing, so that brain then works offline.
    """
    from brain_cli import wiring

    cli.waits_for_models = True
    upkeep, out = cli.brain().upkeep, cli.out
    wiring.model_cache(cli.settings, cli.surroundings()).try_again()
    upkeep.catch_up()
    if repair:
        upkeep.repair()
    findings = [*upkeep.examine(), _schedule(cli), _settings(cli)]
    cli.status = 0 if all(finding.ok for finding in findings) else 1
    out.document({"ok": not cli.status, "checks": [finding._asdict() for finding in findings]})
    for finding in findings:
        mark, style = ("ok  ", "green") if finding.ok else ("FAIL", "red")
        words = f"{finding.detail}. {finding.fix}" if finding.fix else finding.detail
        render.labelled(cli, f"{mark} {finding.name}", words, style, 21)
        if out.quiet and not finding.ok:
            out.tell(f"{finding.name}: {words}")


def _schedule(cli: Invocation) -> Finding:
    from brain_cli.system.crontab import Crontab

    schedule = cli.brain().upkeep.schedule
    if not (at := schedule.time_of_day):
        return Finding("schedule", True, "none; `brain sleep --schedule 03:00` sets one")
    fix = f"Check that cron is running, and run `brain sleep --schedule {at}` again."
    if not Crontab(cli.session.env).find(cli.settings.db):
        return Finding("schedule", False, "its line is not in the crontab", fix)
    if trouble := schedule.trouble():
        return Finding("schedule", False, trouble.partition(". ")[0], fix)
    if why := failed_sleep.take(cli.settings.db):
        return Finding("schedule", False, "the last night failed", why)
    return Finding("schedule", True, f"daily at {at}")


def _settings(cli: Invocation) -> Finding:
    file = cli.configuration.file
    if unknown := config.unknown_names(file):
        return Finding("settings", False, f"unknown: {', '.join(unknown)}", f"Mend {file}.")
    return Finding("settings", True, str(file) if file.exists() else "no file")
