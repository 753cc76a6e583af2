"""The user's own calendar sets the time of what waits on one of its events, or on someone who is in one."""

from dataclasses import replace
from datetime import datetime, timedelta

from domain import bookings, lifecycle
from domain.memory import Booking, Memory, MemoryType, Trigger, TriggerKind
from handlers.triggers import people
from handlers.wording import memories as wording
from handlers.work import Work
from storage import feeds, memories
from understanding import bookings as titles
from understanding.people import names_in
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period
from understanding.when.phrase import DAY_FIELDS, When

LOOSELY_NAMED, LOOSELY_WITHIN = 0.5, timedelta(days=14)  # "after lunch" is not next month's lunch with the board
MOST_ANSWERS = 3


async def events(work: Work) -> list[Booking]:
    """The soonest first, and once each though two calendars hold it."""
    found = {each.key: each for feed in await feeds.of(work.user.id) for each in feed.bookings}
    return sorted(found.values(), key=lambda each: each.starts_at)


async def between(work: Work, start: datetime, end: datetime) -> list[Booking]:
    return bookings.between(await events(work), start, end)


def _called(name: str, among: list[Booking]) -> list[Booking]:
    fits = {title: titles.fit(name, each) for title, each in {(e.title, e.people): e for e in among}.items()}
    return [each for each in among if fits[each.title, each.people]]


async def asked_about(work: Work, question: str) -> list[Booking]:
    coming = [each for each in await events(work) if each.ends_at > work.now]
    return _called(titles.asked_for(question), coming)[:MOST_ANSWERS]


async def event_named(work: Work, name: str, when: When) -> Booking | None:
    """The next of that name, on the day and at the time that were said, if any were."""
    coming, zone = [each for each in await events(work) if each.starts_at > work.now], work.user.zone
    try:
        if when.has_day:
            coming = bookings.between(coming, *Period(when.only(DAY_FIELDS)).bounds(work.words.today, zone))
    except ImpossibleTime:
        return None
    fitting = (
        each for each in _called(name, coming) if Period(when).fits_the_clock(each.starts_at.astimezone(zone).time())
    )
    return next(fitting, None)


def tied_to(booking: Booking, memory: Memory) -> Memory:
    held = replace(booking, people=())
    return replace(
        memory, triggers=tuple(replace(each, booking=held) if each.lead else each for each in memory.triggers)
    )


async def _next_for(work: Work, trigger: Trigger, among: list[Booking]) -> Booking | None:
    zone, hour = work.user.zone, work.user.habits.default_hour
    if trigger.kind is TriggerKind.PERSON:
        names = {each for name in names_in(trigger.words) for each in await people.names_for(work.user.id, name)}
        fitting = (each for each in among if any(titles.is_with(name, each) for name in names))
    else:
        soon = work.now + LOOSELY_WITHIN
        called = _called(trigger.words, among)
        fitting = (each for each in called if each.starts_at < soon or titles.fit(trigger.words, each) > LOOSELY_NAMED)
    for each in fitting:
        if bookings.ring_for(trigger, each, zone, hour) > work.now and lifecycle.counts_today(
            trigger, zone, each.starts_at
        ):
            return each
    return None


async def _following(work: Work, memory: Memory, trigger: Trigger, among: list[Booking]) -> Trigger:
    zone, hour, was = work.user.zone, work.user.habits.default_hour, trigger.booking
    same = next((each for each in among if was and each.key == was.key), None)
    if trigger.kind is TriggerKind.TIME:
        if was is None or (same is None and was.ends_at <= work.now):
            return trigger
        # An airline may put a new event in the place of the old.
        same = same or next(
            (e for e in among if e.title == was.title and abs(e.starts_at - was.starts_at).days < 2), None
        )
        if same is None:
            work.reply.say(work.words("booking_gone", title=was.title, label=wording.label(memory)), memory)
            return replace(trigger, booking=None)
        is_to_ring = trigger.next_at or bookings.ring_for(trigger, same, zone, hour) > work.now
        return (
            bookings.tied(trigger, same, zone, hour, work.now)
            if bookings.has_moved(was, same) and is_to_ring
            else trigger
        )
    is_free = trigger in memory.conditions and trigger.armed and not trigger.follows and (was or not trigger.next_at)
    if trigger.kind is TriggerKind.LOCATION or not is_free or memory.type is MemoryType.INTENT:
        return trigger
    if trigger.next_at and same and bookings.ring_for(trigger, same, zone, hour) <= work.now:
        return bookings.tied(trigger, same, zone, hour, min(work.now, trigger.next_at))
    if coming := await _next_for(work, trigger, among):
        return bookings.tied(trigger, coming, zone, hour, work.now)
    if was and trigger.next_at and trigger.kind is TriggerKind.SEQUENCE:
        work.reply.say(work.words("booking_gone_waits", title=was.title, label=wording.label(memory)), memory)
    return replace(trigger, booking=None, next_at=None)


async def with_its_events(work: Work, memory: Memory) -> Memory:
    """For a memory that is being set."""
    among = await events(work) if memory.conditions else []
    return await _followed(work, memory, among) if among else memory


async def _followed(work: Work, memory: Memory, among: list[Booking]) -> Memory:
    triggers = tuple([await _following(work, memory, each, among) for each in memory.triggers])
    is_put_off = any(
        new.next_at and new.next_at > work.now and not old.next_at and new.lead
        for old, new in zip(memory.triggers, triggers, strict=True)
    )
    return replace(memory, triggers=triggers, open=None if is_put_off else memory.open)


async def follow(work: Work) -> list[Memory]:
    """After a calendar has changed, come or gone. Returns what now rings at another time."""
    among, moved = await events(work), []
    for memory in await work.load(*await memories.following_a_calendar(work.user.id)):
        if (new := await _followed(work, memory, among)) != memory:
            moved.append(await work.change(memory, new, undoable=False))
    return [each for each in moved if any(trigger.booking for trigger in each.triggers)]
