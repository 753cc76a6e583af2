"""The buttons under a ping. They name their item, and offer only times that make sense at this hour."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from domain import lifecycle
from domain.buttons import AnswerPing, Later, OnMemory, PutOff, SnoozePing
from domain.memory import Memory, Side, Urgency
from domain.messages import Button
from domain.recurrence import instant, wall_clock
from handlers.outbound.pings import MANY, Rung
from handlers.wording import memories as wording
from handlers.wording.words import Words
from storage.memories import chunks

QUARTER, HOUR = timedelta(minutes=15), timedelta(hours=1)
TONIGHT, TONIGHT_IS_OFFERED_UNTIL = time(20), time(18)

Rows = tuple[tuple[Button, ...], ...]


def moment_of(later: Later, words: Words) -> datetime:
    """As of the tap, which may come hours after the ping."""
    if later == "tomorrow":
        return lifecycle.next_morning(words.now, words.zone, words.habits.default_hour).next_at or words.now
    tonight = instant(datetime.combine(words.today, TONIGHT), words.zone)
    return tonight if later == "tonight" and tonight > words.now + QUARTER else words.now + HOUR


def _fitting(words: Words) -> Later:
    return (
        "tonight"
        if lifecycle.NIGHT_ENDS <= wall_clock(words.now, words.zone).time() < TONIGHT_IS_OFFERED_UNTIL
        else "tomorrow"
    )


def can_wait(memory: Memory, later: Later, words: Words) -> bool:
    """Not past its event or its next ring, and a dose never for long."""
    until, event = moment_of(later, words), wording.event_at(memory)
    if later == "hour":
        return True
    if memory.urgency is Urgency.URGENT or (memory.passes and not event):
        return False
    return all(
        until < each for each in (event, *(each.next_at for each in memory.triggers)) if each and each > words.now
    )


def _later(rung: Rung, words: Words) -> list[Button]:
    later = _fitting(words)
    return [PutOff(later, rung.occurrence.id).button(words(f"button_{later}"))] * can_wait(rung.memory, later, words)


def _done(rung: Rung) -> Button:
    return AnswerPing("done", rung.occurrence.id).button(f"✓ {wording.name(rung.memory)}")


def _others(rung: Rung, words: Words, span: timedelta) -> list[Button]:
    key = rung.occurrence.id
    skip = [AnswerPing("skip", key).button(words("button_skip"))] * rung.memory.repeats
    snooze = SnoozePing(key, span.seconds // 60).button(words("button_snooze", span=words.span(span)))
    decline = [OnMemory("decline", rung.memory.id).button(words("button_decline"))]
    if rung.memory.side is Side.SENT:  # it is the news that they have not answered
        return skip
    return [snooze, *_later(rung, words), *skip, *decline * (rung.memory.side is Side.RECEIVED)]


def under(rung: Sequence[Rung], words: Words, *, merged: bool) -> Rows:
    if not merged:
        return tuple(
            row
            for each in rung
            for row in ((_done(each),), tuple(_others(each, words, HOUR if each.memory.repeats else QUARTER)))
            if row
        )
    if len(rung) < MANY:
        return tuple((_done(each), *_others(each, words, HOUR)) for each in rung)
    times: list[Later] = [
        "hour",
        *[_fitting(words)] * any(can_wait(each.memory, _fitting(words), words) for each in rung),
    ]
    for_all = tuple(PutOff(each).button(words(f"button_all_{each}")) for each in times)
    return (*map(tuple, chunks(map(_done, rung), 2)), for_all)
