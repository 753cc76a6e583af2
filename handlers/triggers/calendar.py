"""The user's own calendar sets the time of what waits on one of its events, or on someone who is in one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from domain import bookings, lifecycle
from domain.bookings import Feed
from domain.memory import Booking, Memory, MemoryType, Tie, Trigger, TriggerKind
from handlers.triggers import people
from handlers.wording import memories as wording
from handlers.work import Work
from storage import feeds, memories
from understanding import bookings as titles
from understanding.bookings import ANY_TIME, Events
from understanding.people import names_in
from understanding.when.phrase import When

MOST_ANSWERS, MOST_TOLD = 3, 8
REBOOKED_WITHIN = timedelta(days=2)
ABOUT_TO_MEET = timedelta(hours=1)


async def events(work: Work) -> Events:
    return Events(await feeds.bookings_of(work.user.id), work.now, work.user.zone)


async def between(work: Work, start: datetime, end: datetime) -> list[Booking]:
    return bookings.between(await feeds.bookings_of(work.user.id), start, end)


async def asked_about(work: Work, question: str) -> list[Booking]:
    return (await events(work)).called(titles.asked_for(question))[:MOST_ANSWERS]


async def holds(work: Work, name: str) -> bool:
    return bool((await events(work)).called(name))


async def fitting(work: Work, trigger: Trigger, among: Events, when: When = ANY_TIME) -> list[Booking]:
    """The events that the trigger's words could mean, the soonest first."""
    if trigger.kind is not TriggerKind.PERSON:
        return among.called(trigger.words, when)
    names = {each for name in names_in(trigger.words) for each in await people.names_for(work.user.id, name)}
    return among.shared_with(names, when)


@dataclass
class _Following:
    """One pass over what a calendar drives."""

    work: Work
    every: Sequence[Booking]
    known: frozenset[str] = frozenset()  # the keys of the events that were there before
    lost: dict[int, str] = field(default_factory=dict)  # by a memory's id, the title of the event that has gone

    def __post_init__(self) -> None:
        self._among = Events(self.every, self.work.now, self.work.user.zone)
        self._by_key = {each.key: each for each in self.every}

    def _ring(self, trigger: Trigger, booking: Booking) -> datetime:
        return bookings.ring_for(trigger, booking, self.work.user.zone, self.work.user.habits.default_hour)

    def _tied(self, trigger: Trigger, booking: Booking) -> Trigger:
        earliest = min(self.work.now, trigger.next_at or self.work.now)  # what is due stays as late as it is
        return bookings.tied(trigger, booking, self.work.user.zone, self.work.user.habits.default_hour, earliest)

    async def followed(self, memory: Memory) -> Memory:
        triggers, is_put_off = [], False
        for old in memory.triggers:
            is_once = old.kind is TriggerKind.TIME and not memory.repeats
            new = self._with_its_event(memory, old) if is_once else await self._with_the_next(memory, old)
            is_put_off |= is_once and bool(new.next_at and not old.next_at)
            triggers.append(new)
        return replace(memory, triggers=tuple(triggers), open=None if is_put_off else memory.open)

    def _with_its_event(self, memory: Memory, trigger: Trigger) -> Trigger:
        """It rings again if its event is put off. If that goes, it keeps its time."""
        was = trigger.booking
        same = self._by_key.get(was.key) if was else None
        if not trigger.words or (was and not same and was.starts_at <= self.work.now):
            return trigger
        if (same := same or self._rebooked(trigger)) is None:
            self.lost |= {memory.id: was.title} if was and trigger.next_at else {}
            return replace(trigger, booking=None)
        if (trigger.next_at and not (was and not bookings.has_moved(was, same))) or self._ring(
            trigger, same
        ) > self.work.now:
            return self._tied(trigger, same)
        return trigger

    def _rebooked(self, trigger: Trigger) -> Booking | None:
        """An airline may put a new event in the place of the old."""
        was = trigger.booking
        if (at := was.starts_at if was else trigger.event_at or trigger.next_at) is None:
            return None
        alike = [*self._among.called(trigger.words), *(e for e in self._among.coming if was and e.title == was.title)]
        new = [each for each in alike if each.key not in self.known and abs(each.starts_at - at) < REBOOKED_WITHIN]
        return min(new, key=lambda each: abs(each.starts_at - at), default=None)

    async def _with_the_next(self, memory: Memory, trigger: Trigger) -> Trigger:
        was, now = trigger.booking, self.work.now
        is_free = (
            trigger.words
            and trigger.armed
            and not (trigger.follows or trigger.implied)
            and (was or not trigger.next_at)
        )
        if trigger.kind is TriggerKind.LOCATION or not is_free or memory.type is MemoryType.INTENT:
            return trigger
        same = self._by_key.get(was.key) if was and trigger.next_at else None
        is_that_one = trigger.kind is TriggerKind.SEQUENCE and not memory.repeats
        if same and (is_that_one or self._ring(trigger, same) <= now):
            moved_to = same.starts_at.astimezone(self.work.user.zone).date()
            return self._tied(replace(trigger, on_day=trigger.on_day and moved_to), same)
        if coming := next(
            (e for e in await fitting(self.work, trigger, self._among) if self._counts(trigger, e)), None
        ):
            return self._tied(trigger, coming)
        self.lost |= {memory.id: was.title} if was and trigger.next_at else {}
        return replace(trigger, booking=None, next_at=None, event_at=None)

    def _counts(self, trigger: Trigger, booking: Booking) -> bool:
        """Not one that the user's own word has already set it off for."""
        early = ABOUT_TO_MEET if trigger.kind is TriggerKind.PERSON else timedelta()
        is_told = trigger.fired_at is not None and booking.starts_at <= trigger.fired_at + early
        is_its_day = lifecycle.counts_today(trigger, self.work.user.zone, booking.starts_at)
        return self._ring(trigger, booking) > self.work.now and is_its_day and not is_told


async def with_its_events(work: Work, memory: Memory) -> Memory:
    """For a memory that is being set or changed."""
    memory = await _with_warnings_tied(work, memory)
    every = await feeds.bookings_of(work.user.id) if memory.conditions else []
    return await _Following(work, every, frozenset(each.key for each in every)).followed(memory) if every else memory


async def _with_warnings_tied(work: Work, memory: Memory) -> Memory:
    """Another warning of the same event follows it too."""
    stored = await work.load(memory.id) if memory.id and any(each.lead for each in memory.triggers) else []
    tied: dict[datetime | None, Trigger] = {
        each.event_at: each for old in stored for each in old.triggers if each.booking and each.event_at
    }

    def like_the_first(trigger: Trigger) -> Trigger:
        first = tied.get(trigger.event_at or trigger.next_at)
        if trigger.booking or trigger.kind is not TriggerKind.TIME or not first:
            return trigger
        tie = (
            first.tie
            if first.lead == trigger.lead
            else Tie(minutes=-(trigger.lead or timedelta()) // timedelta(minutes=1))
        )
        return replace(trigger, booking=first.booking, words=first.words, tie=tie)

    return replace(memory, triggers=tuple(map(like_the_first, memory.triggers)))


async def follow(work: Work, *, before: Sequence[Feed], is_removed: bool = False) -> list[Memory]:
    """After a calendar has changed, come or gone. Tells what has lost its event, and returns what has a new time."""
    if not (waiting := await work.load(*await memories.following_a_calendar(work.user.id))):
        return []
    known = frozenset(each.key for feed in before for each in feed.bookings)
    following, changed = _Following(work, await feeds.bookings_of(work.user.id), known), []
    for memory in waiting:
        if (new := await following.followed(memory)) != memory:
            changed.append(await work.change(memory, new, undoable=False))
    lost = [each for each in changed if each.id in following.lost]
    gone = dict.fromkeys(following.lost[each.id] for each in lost[:MOST_TOLD] if not is_removed)
    if lines := [_as_it_is_left(work, each) for each in lost[:MOST_TOLD]]:
        headings = [work.words("booking_gone", title=wording.shortened(title)) for title in gone]
        work.reply.say("\n".join([*headings, work.words.listed(lines, len(lost))]), *lost[:MOST_TOLD])
    return [each for each in changed if any(trigger.booking for trigger in each.triggers)]


def _as_it_is_left(work: Work, memory: Memory) -> str:
    if memory.next_at:
        return work.words("keeps_its_time", label=wording.label(memory), when=work.words.when(memory.next_at))
    return work.words("has_lost_its_time", label=wording.label(memory))
