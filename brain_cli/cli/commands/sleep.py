from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import Scopes, choice_option, option
from brain_cli.errors import UsageError
from brain_cli.model import Caller, Filters
from brain_cli.system import failed_sleep

if TYPE_CHECKING:
    from brain_cli.results import SleepReport

# For each phase: what was done, and to what.
PHASES = {
    "sync": ("Synced", "changed file"),
    "pending": ("Caught up on", "vector or link"),
    "read": ("Read", "note"),
    "understand": ("Showed the model", "note"),
    "integrate": ("Merged", "correction"),
    "answer": ("Found an answer to", "earlier question"),
    "reinforce": ("Learned from", "answer"),
    "decay": ("Faded", "learned link"),
    "abstract": ("Wrote or updated", "insight"),
    "prune": ("Pruned", "unused item"),
    "check": ("Checked", "question"),
    "mirror": ("Mirrored", "note"),
}
_INSIGHTS_LISTED = 8
_SPREAD_BINS = 9
_ENOUGH_TO_TRUST = 20


def sleep(
    cli: Invocation,
    dry_run: Annotated[
        bool, option("--dry-run", help="Say what it would do; change nothing.")
    ] = False,
    only: Annotated[list[str] | None, choice_option("--only", PHASES, "Just this phase")] = None,
    schedule: Annotated[
        str | None, option("--schedule", help="Run daily, by cron.", metavar="HH:MM")
    ] = None,
    unschedule: Annotated[bool, option("--unschedule", help="Stop running daily.")] = False,
    due: Annotated[
        str | None,
        option(
            "--due", help="For schedulers: run only if it has not since this time.", metavar="HH:MM"
        ),
    ] = None,
    scope: Scopes = None,
) -> None:
    """Consolidate what has been learned.

    It syncs folders, reads new notes for changes and to-dos, learns from feedback, writes
    insights, prunes, and checks that answers are no worse. `brain show today` then has the news,
    and `brain undo` takes back a whole sleep.

    \b
    brain sleep
    brain sleep --schedule 03:00
    """
    from brain_cli.cli import scheduling

    if schedule or unschedule:
        if (schedule and unschedule) or dry_run or only or due:
            raise UsageError("--schedule and --unschedule each go alone.")
        scheduling.change(cli, scheduling.parse_clock(schedule) if schedule else None, scope or [])
        return
    cli.waits_for_models = True
    if due:
        cli.caller = Caller("schedule")
    with scheduling.recording_failure(cli) if due else nullcontext():
        brain = cli.brain(create=not dry_run and not due)
        if due and not brain.upkeep.schedule.is_due(scheduling.parse_clock(due)):
            return
        report = brain.sleep(only=only or (), scopes=scope or (), dry_run=dry_run)
    if due:
        failed = ", ".join(phase.name for phase in report.phases if phase.error)
        why = f"It failed in {failed}. `brain sleep` says why." if failed else None
        failed_sleep.record(cli.settings.db, why)
    cli.status = 1 if report.failed else 0
    for phase in report.phases:
        if phase.error:
            cli.out.tell((f"{phase.name} failed: ", "red"), f"{phase.error}.")
    cli.out.document(report.document())
    if cli.out.shows_results:
        _show(cli, report, scope or [])


def _show(cli: Invocation, report: SleepReport, scopes: list[str]) -> None:
    out, views = cli.out, cli.brain().views
    busy = [phase for phase in report.phases if phase.changed]
    if not report.operation:
        out.say("A sleep now would work on:" if busy else "A sleep now would have nothing to do.")
        for phase in busy:
            out.say(
                (f"{phase.name:11}", "dim"),
                render.count(phase.changed, PHASES[phase.name][1]),
                indent=2,
            )
        return
    seconds = sum(phase.seconds for phase in report.phases)
    out.say(
        (f"Slept for {seconds:.1f} s.", "bold"),
        "" if busy or report.failed else " Nothing was new.",
    )
    for phase in (phase for phase in busy if phase.name != "check"):
        verb, noun = PHASES[phase.name]
        out.say(f"{verb} {render.count(phase.changed, noun)}", indent=2)
    for lesson in report.learned:
        out.say(lesson, indent=2)
    _show_check(cli, report)
    if report.insights:
        out.say(("New insights", "bold"))
    fresh = views.memories(insight.id for insight in report.insights[:_INSIGHTS_LISTED])
    for insight in fresh.values():
        render.insight_row(cli, insight, indent=2)
    if (more := len(report.insights) - _INSIGHTS_LISTED) > 0:
        out.say((f"… and {more:,} more: brain show insights", "dim"), indent=2)
    _show_what_is_next(cli, scopes, has_read=any(phase.name == "read" for phase in busy))
    if report.usage.calls:
        out.say((render.usage(report.usage), "dim"))


def _show_what_is_next(cli: Invocation, scopes: list[str], *, has_read: bool) -> None:
    out, views = cli.out, cli.brain().views
    page = views.today(Filters(scopes=tuple(scopes)))
    if page.changed and has_read:
        out.say(f"{render.count(len(page.changed), 'change')} overnight: brain show today")
    if page.conflicts:
        out.say(
            (f"{render.count(len(page.conflicts), 'conflict')} to settle: brain review", "yellow")
        )
    if unread := views.unread():
        out.say(f"{render.count(unread, 'older note')} left to read, on the next nights.")


def _show_check(cli: Invocation, report: SleepReport) -> None:
    check = report.check
    if check.questions:
        verdict = (
            ("kept", "green")
            if check.kept
            else ("worse, so the learning was rolled back", "yellow")
        )
        scores = f"{check.before:.2f} → {check.after:.2f}"
        cli.out.say(
            f"Score on {render.count(check.questions, 'judged question')}: {scores}, ",
            verdict,
            indent=2,
        )
        few = " So few say little." * (check.questions < _ENOUGH_TO_TRUST)
        cli.out.say(
            f"Asked {check.answers} of them again, and {check.answered_right} came out right.{few}",
            indent=2,
        )
    if factors := cli.brain().views.learned_factors():
        low, high = factors[0], factors[-1]
        bins = [0] * _SPREAD_BINS
        for factor in factors:
            bins[round((factor - low) / (high - low or 1) * (_SPREAD_BINS - 1))] += 1
        spread = (
            f"×{low:.2f} {render.sparkline(bins, 0, max(bins))} ×{high:.2f}"
            if high > low
            else f"×{low:.2f}"
        )
        cli.out.say(f"Weights of {render.count(len(factors), 'learned link')}: {spread}", indent=2)
