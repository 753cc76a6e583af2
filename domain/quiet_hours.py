"""What may be sent while the user sleeps."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo

from domain.memory import Memory, MemoryType, Reason, Urgency
from domain.recurrence import instant, wall_clock

TOO_LATE_TO_WAKE = timedelta(hours=1)


@dataclass(frozen=True)
class QuietHours:
    """Off when both ends are the same."""

    start: time = time(23)
    end: time = time(8)

    def hold(self, at: time) -> bool:
        return self.start <= at < self.end if self.start <= self.end else not self.end <= at < self.start

    def end_after(self, now: datetime, zone: ZoneInfo) -> datetime:
        end = datetime.combine(wall_clock(now, zone), self.end)
        # In the hour that a clock change repeats, the end comes twice.
        today = (instant(end, zone), end.replace(tzinfo=zone, fold=1).astimezone(now.tzinfo))
        return next((moment for moment in today if moment > now), instant(end + timedelta(days=1), zone))


class Verdict(Enum):
    SEND = auto()
    SEND_SILENTLY = auto()
    HOLD = auto()
    DROP = auto()


def verdict_in_quiet_hours(memory: Memory, reason: Reason, late_by: timedelta) -> Verdict:
    if memory.urgency is Urgency.URGENT:
        return Verdict.SEND
    if late_by > TOO_LATE_TO_WAKE or memory.urgency is Urgency.NO_RUSH:
        return Verdict.HOLD
    if reason in (Reason.NAMED, Reason.PROMPTED):
        return Verdict.SEND
    if reason is Reason.GUESSED or (memory.type is MemoryType.INTENT and reason is Reason.CROSSING):
        return Verdict.DROP
    return Verdict.SEND_SILENTLY if reason is Reason.CROSSING else Verdict.HOLD
