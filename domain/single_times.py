"""Single times of a repeat, such as one of a day's doses: finding them, and leaving them out."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Memory, Trigger, TriggerKind
from domain.recurrence import firings, instant, wall_clock


def _of(trigger: Trigger, day: date, user_zone: ZoneInfo, now: datetime) -> list[datetime]:
    if trigger.kind is not TriggerKind.TIME or trigger.next_at is None:
        return []
    zone = lifecycle.clock_zone(trigger, user_zone)
    start, end = (instant(datetime.combine(day, at), zone) for at in (time.min, time.max))
    if trigger.repeat is None:
        return [moment for moment in [trigger.event_at or trigger.next_at] if start <= moment <= end]
    since = max(now, start - lifecycle.MOMENT, trigger.next_at + trigger.repeat.lead - lifecycle.MOMENT)
    return list(takewhile(end.__ge__, firings(replace(trigger.repeat, lead=timedelta()), zone, after=since)))


def on(memory: Memory, day: date, zone: ZoneInfo, now: datetime) -> list[datetime]:
    """The times still to come on a day. With a warning, these are the times that it warns of."""
    return sorted({moment for trigger in memory.triggers for moment in _of(trigger, day, zone, now)})


def without(memory: Memory, dropped: Collection[datetime], zone: ZoneInfo, now: datetime) -> Memory:
    """A rule can only leave out whole days, so such a day's other times stay as triggers of their own."""
    triggers: list[Trigger] = []
    for trigger in memory.triggers:
        days = {wall_clock(moment, lifecycle.clock_zone(trigger, zone)).date() for moment in dropped}
        own = {day: times for day in days if set(times := _of(trigger, day, zone, now)).intersection(dropped)}
        if not own:
            triggers.append(trigger)
        elif trigger.repeat:
            lead, spared = trigger.repeat.lead, sorted({at for times in own.values() for at in times} - set(dropped))
            triggers.append(lifecycle.without_days(trigger, own, zone, now))
            triggers += [
                replace(trigger, id=0, repeat=None, next_at=at - lead, event_at=at if lead else None) for at in spared
            ]
    is_spent = [each.kind is TriggerKind.TIME and not (each.repeat or each.next_at) for each in triggers]
    return replace(memory, triggers=tuple(each for each, spent in zip(triggers, is_spent, strict=True) if not spent))
