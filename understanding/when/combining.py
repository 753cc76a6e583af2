"""Makes one time out of several: its parts, a course's limits, or an event and the reminder of it."""

from dataclasses import replace
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from domain.recurrence import Unit
from understanding.text import pattern
from understanding.when.clocks import DAY, MORNINGS, NIGHTS, readings, since_midnight
from understanding.when.days import ImpossibleTime
from understanding.when.phrase import (
    DAY_FIELDS,
    LEAD_FIELDS,
    PERIOD_FIELDS,
    REPEAT_FIELDS,
    SOME_HOUR,
    TIME_FIELDS,
    WEEKLY_DAYS,
    WORKING_WEEK,
    Clock,
    Part,
    When,
    as_timedelta,
)

HOURS_OF = {Part.MORNING: (8, 12), Part.AFTERNOON: (13, 18), Part.EVENING: (18, 22), Part.NIGHT: (19, 23)}
SHORT_NOTICE = timedelta(hours=1)

_WAKING = pattern(r"起床|起来|叫醒|早饭|早餐|晨跑|闹钟|\b(?:wake|get (?:me )?up|alarm|breakfast)\b")
_DINING = pattern(
    r"晚饭|晚餐|夜宵|睡觉|晚宴|晚自习|打烊|音乐会|演唱会"
    r"|\b(?:dinner|supper|drinks|(?<!out of )bed|party|concert|gig|pub|date (?:night|with))\b"
)
_JUST_CALL_ME = pattern(r"[点半刻分十五\d][叫喊]我(?:一声)?(?![^,。!])")


def merged(old: When, new: When) -> When | None:
    """None when they disagree. Clocks and days that Kept chose for "twice a day" give way to as many named ones."""
    if old.clocks and new.clocks and len(old.clocks) == len(new.clocks):
        if old.clocks[0].chosen:
            old = replace(old, clocks=())
        elif new.clocks[0].chosen:
            new = replace(new, clocks=())
    if old.unit is Unit.WEEK and not new.unit and old.weekdays == WEEKLY_DAYS.get(len(new.weekdays)):
        old = replace(old, weekdays=())
    if old.unit is Unit.DAY and not old.interval and new.unit in (Unit.MINUTE, Unit.HOUR):  # 每天每隔两小时
        old = replace(old, unit=None)
    if new.unit is Unit.DAY and not new.interval and old.unit in (Unit.MINUTE, Unit.HOUR):
        new = replace(new, unit=None)
    if old.excepts and new.excepts:
        new = replace(new, except_on=old.except_on + new.except_on, except_days=old.except_days + new.except_days)
        old = replace(old, except_on=(), except_days=())
    if new.said().keys() == {"workdays"} and not _keeps_to_the_working_week(old):
        return None  # "except holidays" can only be said as "on workdays"
    said, more = old.said(), new.said()
    return None if any(said[name] != more[name] for name in said.keys() & more.keys()) else replace(old, **more)


def _keeps_to_the_working_week(when: When) -> bool:
    return bool(when.workdays or (when.weekdays and set(when.weekdays) <= set(WORKING_WEEK)))


def lasts_days(when: When) -> bool:
    return bool(when.lasting and as_timedelta(when.lasting) > DAY)


def as_course(when: When) -> When:
    """A time of day with an end repeats daily; a daily repeat in a named week or month keeps to it."""
    has_an_end = when.count or lasts_days(when) or (when.until and when.until.has_day)
    is_a_routine = len(when.clocks) > 1 and when.clocks[0].chosen  # "morning and night"
    if not when.repeats and not when.has_day and (is_a_routine or (has_an_end and (when.has_time or when.starting))):
        when = replace(when, unit=Unit.DAY)
    if _is_a_timetable(when) and not when.repeats:
        when = replace(when, every=True)
    if when.unit is Unit.HOUR and when.clocks and when.clocks[0].hour == SOME_HOUR:  # "every hour on the hour"
        when = replace(when, clocks=(Clock(0, when.clocks[0].minute % 60, exact=True),))
    is_daily = when.unit is Unit.DAY or (when.every and not when.unit and not when.month)
    if is_daily and when.until and when.until.has_day and when.until.clocks and not when.has_time:
        when = replace(when, clocks=when.until.clocks, part=when.until.part, until=when.until.only(DAY_FIELDS))
    if when.unit in (Unit.MINUTE, Unit.HOUR) and when.part in HOURS_OF and not when.clocks:
        first, last = (Clock(hour, exact=True, chosen=True) for hour in HOURS_OF[when.part])
        when = replace(when, part=None, clocks=(first,), end=last)
    if (is_daily or when.unit in (Unit.MINUTE, Unit.HOUR)) and _is_a_coming_period(when) and not when.until:
        period = when.only(DAY_FIELDS)
        return replace(when.without(DAY_FIELDS), starting=when.starting or period, until=to_its_end(period))
    return when


def _is_a_timetable(when: When) -> bool:
    """ "Mon Wed Fri at 7" is; "Wednesday to Friday at 7" is three days of this week."""
    spread = max(when.weekdays) - min(when.weekdays) if len(when.weekdays) > 2 else 0
    return spread > 2 and when.has_time and when.weeks_ahead is None


def _is_a_coming_period(when: When) -> bool:
    return when.is_period and min(when.weeks_ahead or 0, when.months_ahead or 0, when.years_ahead or 0) >= 0


def to_its_end(when: When) -> When:
    if not when.is_period:
        return when
    if when.weeks_ahead is not None:
        return replace(when, weekdays=(6,))
    return replace(when, monthdays=(-1,), month=when.month or (12 if when.months_ahead is None else None))


def reminder_of(event: When, reminder: When) -> When:
    """The reminder's time, with the day and the half of the day taken from the event where it names none."""
    if reminder.delay is not None:
        return reminder
    reminder = replace(reminder, zone=reminder.zone or event.zone)
    if reminder.has_day:
        return _in_the_period_of(event, reminder)
    days_before = reminder.lead or timedelta()
    reminder = reminder.without(LEAD_FIELDS)
    starts = _start_of(event)
    if reminder.clocks and event.clocks and reminder.clocks[0].hour == SOME_HOUR:
        return replace(event, clocks=(_last_before(event.clocks[0], reminder.clocks[0].minute),), end=None)
    if starts is not None and not days_before:
        if reminder.part in MORNINGS and not reminder.clocks and since_midnight(reminder.part.value) >= starts:
            return replace(event, lead=SHORT_NOTICE)  # "the morning of" an early start
        reminder = replace(reminder, clocks=tuple(_ahead_of(starts, each, reminder.part) for each in reminder.clocks))
        if event.has_day and event.days_ahead != 0 and starts < since_midnight(Part.NOON.value) and _is_late(reminder):
            days_before = DAY  # "flight tomorrow at 6am, remind me at 10pm"
    when = replace(event.without(TIME_FIELDS | LEAD_FIELDS | {"end"}), **reminder.said())
    if days_before and (when.repeats or days_before % DAY):
        return replace(when, lead=days_before)
    return replace(when, later=(when.later or relativedelta()) + -days_before) if days_before else when


def _in_the_period_of(event: When, reminder: When) -> When:
    named = reminder.only(DAY_FIELDS).said().keys()
    if named == {"weekdays"} and event.weekdays and event.weeks_ahead is not None:
        return replace(reminder, weeks_ahead=event.weeks_ahead - (reminder.weekdays[0] > event.weekdays[0]))
    if named == {"monthdays"} and event.monthdays and reminder.monthdays[0] <= event.monthdays[0]:
        return replace(reminder, **event.only(PERIOD_FIELDS | REPEAT_FIELDS | {"lunar"}).said())
    if named == {"weekdays"} and event.weekdays and not reminder.repeats:
        return replace(reminder, **event.only(REPEAT_FIELDS).said())
    return reminder


def _readings(clock: Clock, part: Part | None) -> tuple[timedelta, ...]:
    try:
        return readings(clock, part)
    except ImpossibleTime:
        return ()


def _start_of(event: When) -> timedelta | None:
    """None for a bare hour of today, which only the resolver can place."""
    if not event.clocks:
        return since_midnight(event.part.value) if event.part else None
    options = _readings(event.clocks[0], event.part)
    return options[0] if len(options) == 1 or (options and event.has_day and event.days_ahead != 0) else None


def _ahead_of(starts: timedelta, clock: Clock, part: Part | None) -> Clock:
    options = _readings(clock, part)
    earlier = [at for at in options if at <= starts]
    if len(options) < 2 or not earlier:
        return clock
    hour, minute = divmod(int(max(earlier).total_seconds()) // 60, 60)
    return Clock(hour, minute, exact=True)


def _is_late(when: When) -> bool:
    options = _readings(when.clocks[0], when.part) if when.clocks else ()
    return min(options) >= since_midnight(Part.DUSK.value) if options else when.part in NIGHTS


def _last_before(event: Clock, minute: int) -> Clock:
    """The last time before the event that the minute hand stands there."""
    return replace(event, minute=event.minute - ((event.minute - minute) % 60 or 60))


def fits(clock: Clock, part: Part) -> bool:
    """Whether people say that hour of that part of the day: "7 in the evening", but not "2 in the evening"."""
    if part in MORNINGS:
        return 4 <= clock.hour <= 11
    if part is Part.NOON:
        return clock.hour in (11, 12, 1, 2, 13)
    hour = clock.hour if clock.exact else clock.hour % 12 + 12
    return hour >= 17 if part in (*NIGHTS, Part.DUSK) else 12 <= hour <= 18


def with_hints(when: When, folded: str, said_earlier: Part | None = None) -> When:
    """A bare hour is in the morning for waking up, in the evening for dinner, or in the part of the day spoken of."""
    if when.part or not when.clocks or any(clock.part or clock.exact for clock in when.clocks):
        return when
    if len(when.clocks) > 1 and any(a.hour >= b.hour for a, b in zip(when.clocks, when.clocks[1:], strict=False)):
        return when  # "at 8 and 8" runs through the day
    # With nothing to be called for, 周日五点叫我 is a wake-up call.
    is_waking = _WAKING.search(folded) or (when.has_day and when.days_ahead != 0 and _JUST_CALL_ME.search(folded))
    hints = (said_earlier, is_waking and Part.MORNING, _DINING.search(folded) and Part.EVENING)
    for part in hints:
        if part and all(fits(clock, part) for clock in when.clocks):
            return replace(when, clocks=tuple(replace(clock, part=part) for clock in when.clocks))
    return when
