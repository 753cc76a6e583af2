"""The times of day that a time expression can mean, each as a distance from the day's midnight."""

from dataclasses import replace
from datetime import time, timedelta

from understanding.when.days import ImpossibleTime
from understanding.when.phrase import SOME_HOUR, Clock, Part, When

DAY = timedelta(days=1)
HALF_DAY = timedelta(hours=12)
MORNINGS = (Part.SMALL_HOURS, Part.DAWN, Part.BREAKFAST, Part.MORNING)
NIGHTS = (Part.EVENING, Part.NIGHT, Part.BEDTIME, Part.MIDNIGHT)
LAST_AFTERNOON_HOUR = 6  # on a named day, a bare 1 to 6 is in the afternoon and 7 to 11 in the morning


def since_midnight(at: time) -> timedelta:
    return timedelta(hours=at.hour, minutes=at.minute)


def as_time(offset: timedelta) -> time:
    return time(*divmod(int((offset % DAY).total_seconds()) // 60, 60))


def readings(clock: Clock, part: Part | None) -> tuple[timedelta, ...]:
    """The likelier first. A bare hour has two; "tonight at 1" is more than a day from the day's midnight."""
    if clock.hour > 24 or clock.minute > 59:
        raise ImpossibleTime
    if clock.hour == SOME_HOUR:
        return tuple(timedelta(hours=hour, minutes=clock.minute % 60) for hour in range(24))
    hour, part = clock.hour, clock.part or part
    if part in NIGHTS and (hour <= 4 or (hour == 12 and not clock.exact) or (part is Part.MIDNIGHT and hour <= 6)):
        hours = [24 + hour % 12]
    elif clock.exact:
        hours = [hour]
    elif part is None:
        hours = [hour % 12 + 12, hour % 12] if hour % 12 <= LAST_AFTERNOON_HOUR else [hour, hour + 12]
    elif part in MORNINGS:
        hours = [hour % 12 if part is Part.SMALL_HOURS else hour]
    else:
        hours = [hour if part is Part.NOON and hour >= 10 else hour % 12 + 12]
    return tuple(timedelta(hours=each, minutes=clock.minute) for each in hours)


def clock_readings(when: When) -> list[tuple[timedelta, ...]]:
    """For each clock in a list or range. A bare one leans on its neighbour: 下午两点和四点, "2 to 4pm"."""
    clocks = [*when.clocks, *filter(None, [when.end])]
    options = [readings(clock, when.part) for clock in clocks]
    for index in range(len(options) - 1, 0, -1):
        if len(options[index]) == 1 and (earlier := [at for at in options[index - 1] if at < options[index][0]]):
            options[index - 1] = (max(earlier),) if when.end or index > 1 else options[index - 1]
    if not when.end and len(options) > 1 and not _can_rise(options[0][0], options[1:]):
        options[0] = (min(options[0]),)  # "at 6, 10, 2 and 6" begins in the morning
    for index in range(1, len(options)):
        if later := [at for at in options[index] if at > options[index - 1][0]]:
            options[index] = (min(later),)
    return options


def _can_rise(first: timedelta, options: list[tuple[timedelta, ...]]) -> bool:
    for each in options:
        if not (later := [at for at in each if at > first]):
            return False
        first = min(later)
    return True


def nearest(clock: Clock, to: time) -> Clock:
    """A corrected bare hour stays in the half of the day that it corrects."""
    best = min(readings(clock, None), key=lambda offset: abs(offset - since_midnight(to)))
    return replace(clock, hour=as_time(best).hour, minute=as_time(best).minute, exact=True) if best < DAY else clock
