"""When a scheduled sleep is due, and whether the last one went well."""

from __future__ import annotations

from datetime import datetime, time, timedelta

from brain_cli.model import DAY, Operation, local_time
from brain_cli.store.store import Store

_STATE_KEY = "schedule"
_OVERDUE_AFTER = 2 * DAY


class Schedule:
    def __init__(self, store: Store, now: float) -> None:
        self._store = store
        self._now = now

    @property
    def time_of_day(self) -> str | None:
        return str(plan["at"]) if (plan := self._store.state(_STATE_KEY)) else None

    def remember(self, at: time | None) -> None:
        with self._store.write():
            self._store.set_state(_STATE_KEY, at and {"at": f"{at:%H:%M}", "since": self._now})

    def is_due(self, at: time) -> bool:
        """Cron asks every hour, so a machine that was asleep at the time catches up."""
        now = local_time(self._now)
        day = now.date() - timedelta(days=now.time() < at)
        due = datetime.combine(day, at).timestamp()
        return self._store.is_writable and self._last_run()[0] < due

    def trouble(self) -> str | None:
        if not self.time_of_day:
            return None
        when, last = self._last_run()
        if self._now - when > _OVERDUE_AFTER:
            days = int((self._now - when) / DAY)
            return f"No scheduled sleep has finished for {days} days. Run `brain doctor`."
        failed = last and (last.report or {})["failed"]
        if failed and (self._store.journal.recent(1, ["sleep"])[0].report or {}).get("failed"):
            return (
                f"The last scheduled sleep failed in {', '.join(failed)}. `brain sleep` says why."
            )
        return None

    def _last_run(self) -> tuple[float, Operation | None]:
        finished = (op for op in self._store.journal.recent(200, ["sleep"]) if op.report)
        last = next((op for op in finished if op.caller.channel == "schedule"), None)
        since = (self._store.state(_STATE_KEY) or {}).get("since", 0.0)
        return (last.at, last) if last and last.at >= since else (since, None)
