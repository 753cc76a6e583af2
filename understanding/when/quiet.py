"""The hours in settings, as people write them: 22:30-07:00, "10pm to 7am", 晚上十点到早上七点, "off"."""

from datetime import time

from domain.quiet_hours import QuietHours
from understanding.text import fold, pattern
from understanding.when.clocks import as_time, readings
from understanding.when.days import ImpossibleTime
from understanding.when.scan import find

_OFF = pattern(r"off|none|no|关闭?|关掉|取消|不要")
_RANGE = pattern(r"(?:from |从)?(?P<start>.+?)(?: ?(?:[-~到至]|to|until|till) ?|(?<=\d) (?=\d))(?P<end>.+)")
_PLAIN = pattern(r"(?P<hour>[01]?\d|2[0-4])(?:[:.]?(?P<minute>[0-5]\d))?")
_SAYS_MORNING = pattern(r"^0\d|\d ?a\.?m|morning|[早晨]|上午")
EARLIEST_BEDTIME = 8


def quiet_hours_in(text: str) -> QuietHours | None:
    folded = fold(text).strip()
    if _OFF.fullmatch(folded):
        return QuietHours(time.min, time.min)
    match = _RANGE.fullmatch(folded)
    start, end = (_time(match["start"]), _time(match["end"])) if match else (None, None)
    if match is None or start is None or end is None or start == end:
        return None
    # "11-7" is a night, not twenty hours.
    is_bare = not any(mark in match["start"] for mark in ("a", "上", "早", "晨", "中")) and match["start"][0] != "0"
    if is_bare and EARLIEST_BEDTIME <= start.hour <= 12 and end.hour < start.hour:
        start = start.replace(hour=(start.hour + 12) % 24)
    return QuietHours(start, end)


def time_of_day_in(text: str, *, late: bool = False) -> time | None:
    """A bare hour is in the morning, or with `late` in the evening."""
    folded = fold(text).strip()
    at = _time(folded)
    is_bare = at is not None and at.hour < 12 and not _SAYS_MORNING.search(folded)
    return at.replace(hour=at.hour + 12) if at and is_bare and late else at


def _time(words: str) -> time | None:
    if plain := _PLAIN.fullmatch(words):
        return time(int(plain["hour"]) % 24, int(plain["minute"] or 0))
    found = find(words, bare=True)
    try:
        return as_time(min(readings(found.when.clocks[0], found.when.part))) if found and found.when.clocks else None
    except ImpossibleTime:
        return None
