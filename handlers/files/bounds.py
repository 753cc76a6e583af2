"""An imported file may hold anything. Each function returns its value, or raises a ValueError that names the key."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain import calendar_rules, calendars
from domain.geofence import LARGEST_RADIUS, SMALLEST_RADIUS, Place
from domain.groups import FURTHEST_TIE
from domain.habits import Habits
from domain.history import Entry
from domain.memory import Memory, Outcome, Status, Tie, TriggerKind
from domain.people import Person
from domain.quiet_hours import QuietHours
from domain.recurrence import LAST_YEAR, Repeat, next_firing
from handlers.files.shapes import EXPORTED
from understanding.checks import LONGEST_NAME, LONGEST_TEXT
from understanding.text import is_storable
from understanding.when.resolve import SHORTEST_REPEAT
from understanding.when.zones import zone_named

LARGEST_VALUE = 10**9
LONGEST_SPAN = timedelta(days=3660)
MOST_PARTS = 1000


def _require(holds: object, key: str, problem: str = "is out of range") -> None:
    if not holds:
        raise ValueError(f"{key}: {problem}")


def _plain_values(value: object, key: str, *, on_the_wall: bool = False) -> None:
    if shape := EXPORTED.shapes.get(type(value)):
        for inner, field in shape.field_of.items():
            _plain_values(
                getattr(value, field), inner, on_the_wall=isinstance(value, Repeat | QuietHours | Habits | Tie)
            )
    elif isinstance(value, tuple):
        _require(len(value) <= MOST_PARTS or key == "evidence", key, "has too many entries")
        for each in value:
            _plain_values(each, key, on_the_wall=on_the_wall)
    elif isinstance(value, str):
        _require(len(value) <= 2 * LONGEST_TEXT and is_storable(value), key, "is too long, or is not text")
    elif isinstance(value, datetime | time):
        _require(
            (value.tzinfo is None) == on_the_wall, key, "must have no offset" if on_the_wall else "needs an offset"
        )
        _require(isinstance(value, time) or 1970 < value.year < LAST_YEAR, key)
    elif isinstance(value, timedelta):
        _require(timedelta() <= value <= LONGEST_SPAN, key)
    elif isinstance(value, int | float):
        _require(abs(value) <= LARGEST_VALUE, key)


def zone(name: object) -> str | None:
    _require(name is None or (isinstance(name, str) and zone_named(name)), "zone", "is not a time zone")
    return zone_named(name) if isinstance(name, str) else None


def quiet(hours: QuietHours) -> QuietHours:
    _plain_values(hours, "quiet")
    return hours


def habits(given: Habits) -> Habits:
    _plain_values(given, "habits")
    return given


def entry(given: Entry) -> Entry:
    _plain_values(given, "history")
    _require(given.outcome is not Outcome.OPEN, "outcome")
    return given


def place(given: Place) -> Place:
    _plain_values(given, "place")
    _require(0 < len(given.name) <= LONGEST_NAME, "name")
    _require(SMALLEST_RADIUS <= given.radius <= LARGEST_RADIUS, "radius")
    _require(all(point.is_on_earth for point in given.points), "points")
    return Place(name=given.name, points=given.points, radius=given.radius)


def person(given: Person) -> Person:
    _plain_values(given, "person")
    _require(all(0 < len(name) <= LONGEST_NAME for name in given.names), "name")
    return Person(name=given.name, aliases=given.aliases)


def memory(given: Memory) -> Memory:
    _plain_values(given, "memory")
    _require(given.number and given.number > 0, "number", "is missing")
    for key, value in (("text", given.text), ("uid", given.uid), ("evidence", given.evidence)):
        _require(value, key, "is missing")
    _require(all(len(said.message_key) <= 32 for said in given.evidence), "message_key", "is too long")
    _require(not given.nag or (given.nag.every >= timedelta(minutes=1) and given.nag.limit <= 100), "nag")
    _require(given.is_live or not given.next_at, "next_at", "is set on a memory that is not active")
    _require(
        given.status is Status.PAUSED or not given.paused_until, "paused_until", "is set on a memory that is not paused"
    )
    _require(not given.open or given.open.outcome is Outcome.OPEN, "outcome")
    _require(not given.attachment or given.attachment.message_id.isascii(), "attachment")
    _require(not (given.gathers and given.part_of), "part_of", "is set on a list or project")
    for trigger in (*given.triggers, *(each for offer in given.proposals for each in offer.triggers)):
        _require(zone(trigger.zone) == trigger.zone, "zone", "is not a time zone")
        _require(trigger.kind is TriggerKind.TIME or trigger.words, "words", "is missing")
        _require(not trigger.tie or abs(trigger.tie.minutes) <= FURTHEST_TIE, "tie")
        if trigger.repeat:
            _repeat(trigger.repeat)
    return given


def _repeat(repeat: Repeat) -> None:
    _require(0 < repeat.interval <= 10_000 and (repeat.step or SHORTEST_REPEAT) >= SHORTEST_REPEAT, "interval")
    _require(repeat.step or 0 < len(repeat.times) <= 48, "times")
    _require(all(0 <= day <= 6 for day in repeat.weekdays), "weekdays")
    _require(all(0 < abs(day) <= 31 for day in repeat.monthdays), "monthdays")
    _require(repeat.month is None or 0 < (abs(repeat.month) if repeat.lunar else repeat.month) <= 12, "month")
    _require(repeat.festival is None or repeat.festival in calendars.FESTIVALS, "festival", "is not known")
    _require(repeat.cycle is None or all(0 < days <= 366 for days in repeat.cycle), "cycle")
    _require(all(dose.days >= 0 for dose in repeat.doses), "doses")
    _require(not repeat.rule or calendar_rules.ever_comes(repeat.rule, repeat.start.date()), "rule")
    try:
        next_firing(repeat, ZoneInfo("UTC"), after=repeat.start.replace(tzinfo=UTC))
    except Exception:  # whatever the calendar libraries raise for a rule that makes no sense
        raise ValueError("repeat: is not a rule that can be followed") from None
