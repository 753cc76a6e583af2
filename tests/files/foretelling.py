"""When a calendar should ring, by an independent library, and when its import would."""

from datetime import UTC, datetime, time, timedelta

import recurring_ical_events
from icalendar import Calendar

from domain.lifecycle import advanced
from handlers.files.apps.items import Item
from handlers.files.contents import contents_of

YEAR, LONGEST_ALARM = timedelta(days=366), timedelta(days=40)


def by_the_library(data, clock):
    """Each occurrence rings at its alarms that are still to come, or else at its start."""

    def moment(value, hour=time.min):
        value = value if isinstance(value, datetime) else datetime.combine(value, hour)
        return value.replace(tzinfo=value.tzinfo or clock.zone).astimezone(UTC)

    now, rings = clock.now.astimezone(clock.zone), set()
    for event in recurring_ical_events.of(Calendar.from_ical(data)).between(
        now - LONGEST_ALARM, now + YEAR + LONGEST_ALARM
    ):
        if event.get("STATUS") != "CANCELLED":
            alarms = event.alarms
            alarms.set_local_timezone(clock.zone)
            coming = [at for each in alarms.times if (at := moment(each.trigger)) > now]
            title = " ".join(str(event.get("SUMMARY", "")).split()) or "…"
            rings |= {(at, title) for at in coming or [moment(event.start, clock.hour)]}
    return sorted(each for each in rings if now < each[0] <= now + YEAR)


def firings(trigger, clock, within):
    while trigger.next_at and trigger.next_at <= clock.now + within:
        yield trigger.next_at.astimezone(UTC)
        trigger = advanced(trigger, clock.zone, after=trigger.next_at)


def by_kept(data, clock):
    events = [each for each in contents_of("calendar.ics", data, clock) if isinstance(each, Item) and each.is_event]
    return sorted(
        {
            (at, " ".join(event.text.split()))
            for event in events
            for trigger in event.times.triggers
            for at in firings(trigger, clock, YEAR)
        }
    )
