"""When a scheduled sleep is due, and whether the last one went well."""

from __future__ import annotations

import re
from datetime import datetime, time, timedelta

from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.model import DAY, Operation

_STATE_KEY = "schedule"
_OVERDUE_AFTER = 2 * DAY


def parse_clock(text: str) -> time:
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text.strip())
    if not match:
        raise UsageError(f"{text!r} is not a time of day. Write it as HH:MM, such as 03:00.")
    return time(int(match[1]), int(match[2]))


def remember(ctx: Context, at: time | None) -> None:
    with ctx.store.write():
        ctx.store.set_state(_STATE_KEY, at and {"at": f"{at:%H:%M}", "since": ctx.clock()})


def scheduled_for(ctx: Context) -> str | None:
    return str(plan["at"]) if (plan := ctx.store.state(_STATE_KEY)) else None


def _last_run(ctx: Context) -> tuple[float, Operation | None]:
    finished = (op for op in ctx.store.journal.recent(200, ["sleep"]) if op.report)
    last = next((op for op in finished if op.caller.channel == "schedule"), None)
    since = (ctx.store.state(_STATE_KEY) or {}).get("since", 0.0)
    return (last.at, last) if last and last.at >= since else (since, None)


def is_due(ctx: Context, at: time) -> bool:
    """Cron asks every hour, so a machine that was asleep at the time catches up."""
    now = ctx.now()
    day = now.date() - timedelta(days=now.time() < at)
    return _last_run(ctx)[0] < datetime.combine(day, at).timestamp()


def trouble(ctx: Context) -> str | None:
    if not scheduled_for(ctx):
        return None
    when, last = _last_run(ctx)
    if ctx.clock() - when > _OVERDUE_AFTER:
        days = int((ctx.clock() - when) / DAY)
        return f"No scheduled sleep has finished for {days} days. Run `brain doctor`."
    latest = ctx.store.journal.recent(1, ["sleep"])
    if (
        last
        and (failed := (last.report or {})["failed"])
        and (latest[0].report or {}).get("failed")
    ):
        return f"The last scheduled sleep failed in {', '.join(failed)}. `brain sleep` says why."
    return None
