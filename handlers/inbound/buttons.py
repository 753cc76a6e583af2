"""Buttons. A press carries only ids, which anyone can forge, so each is looked up among the presser's own."""

from datetime import UTC, datetime, timedelta

from domain import lifecycle
from domain.memory import Occurrence, Outcome
from domain.user import Asked
from handlers.answers import listing
from handlers.memories import completion, fact_versions, forgetting, rescheduling, undoing
from handlers.outbound import pings
from handlers.triggers import people, places
from handlers.turn import Result, Turn
from storage import occurrences, outbox
from understanding.when.zones import zone_named

CONFIRM_WITHIN = timedelta(minutes=15)
LONGEST_SNOOZE = 24 * 60


class Stale(Exception):
    """The button is malformed, out of date, or someone else's."""


async def press(turn: Turn, data: str) -> None:
    action, _, argument = data.partition(":")
    first, _, second = argument.partition(":")
    try:
        if action == "dismiss":
            turn.tell("nothing_changed")
        elif action == "undo":
            await undoing.take_back(turn, _number(first))
        elif action in ("list", "page") and first in listing.VIEWS:
            turn.replaces = turn.event.message_id
            await listing.show(turn, first, _number(second))
        elif action in ("same", "other"):
            if not await people.settle(turn, _number(first), second, is_same=action == "same"):
                raise Stale
        elif first == "all":
            await _confirmed(turn, data)
        elif action in ("done", "skip", "snooze") and not first.startswith("m"):
            await _on_a_ping(turn, action, _number(first), second)
        else:
            await _on_a_memory(turn, action, _number(first.removeprefix("m")), second)
    except Stale:
        turn.result = Result.REJECTED
        turn.tell("stale_button")


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise Stale
    return int(text)


async def _confirmed(turn: Turn, data: str) -> None:
    question = turn.user.dialogue.question
    is_current = question and question.about is Asked.CONFIRM and data in question.presses
    if not question or not is_current or turn.now - question.asked_at > CONFIRM_WITHIN:
        raise Stale
    if data.startswith("forget"):
        await forgetting.erase_account(turn)
    for memory in await turn.load(*question.memory_ids):
        await completion.cancel(turn, memory)


async def _on_a_memory(turn: Turn, action: str, memory_id: int, detail: str) -> None:
    found = await turn.load(memory_id)
    if not found:
        raise Stale
    memory = found[0]
    if action == "forget":
        await forgetting.forget(turn, found)
    elif action == "history":
        await fact_versions.history(turn, memory)
    elif action == "done":
        await completion.complete(turn, memory)
    elif action == "skip":
        await completion.skip(turn, memory)
    elif action == "cancel":
        await completion.cancel(turn, memory)
    elif action == "move" and memory.is_live and len(detail) <= 10:
        await rescheduling.move(turn, memory, datetime.fromtimestamp(_number(detail), UTC))
    elif action == "place" and (name := pings.place_of(memory)) and turn.user.whereabouts.is_known(turn.now):
        await places.name_spot(turn, name, turn.user.whereabouts.fix)
    elif action == "pin" and memory.is_live and (not detail or zone_named(detail)):
        await rescheduling.pin(turn, memory, zone_named(detail) if detail else None)
    else:
        raise Stale


async def _on_a_ping(turn: Turn, action: str, occurrence_id: int, detail: str) -> None:
    occurrence = (await occurrences.load(turn.user.id, [occurrence_id])).get(occurrence_id)
    if occurrence is None or (action == "snooze" and not 0 < _number(detail) <= LONGEST_SNOOZE):
        raise Stale
    (memory,) = await turn.load(occurrence.memory_id)
    # A one-off is the same task whichever of its pings is answered; a repeat's occurrences are each their own.
    is_current = memory.open is not None and memory.open.id == occurrence.id
    is_same_task = memory.is_live and not memory.repeats
    outcome = Outcome.DONE if action == "done" else Outcome.SKIPPED
    if action == "snooze" and memory.is_live and memory.open and (is_current or is_same_task):
        await turn.change(memory, lifecycle.snoozed(memory, memory.open, turn.now + timedelta(minutes=int(detail))))
    elif action != "snooze" and (is_current or is_same_task):
        await completion.settle(turn, memory, outcome)
    elif action != "snooze" and occurrence.outcome is Outcome.PASSED:
        await occurrences.close([occurrence.id], outcome)
    await _redraw(turn, occurrence)


async def _redraw(turn: Turn, pressed: Occurrence) -> None:
    """The ping itself shows what became of it, so a tap adds no message to the chat."""
    sent = await outbox.sent_as(turn.event.address, turn.event.message_id)
    is_its_ping = sent is not None and pressed.id in sent.occurrence_ids
    ids = sent.occurrence_ids if sent and is_its_ping else (pressed.id,)
    rung = await pings.load(turn.user.id, ids)
    turn.say("\n\n".join(pings.as_it_stands(each, turn.words) for each in rung), *(each.memory for each in rung))
    for row in pings.buttons([each for each in rung if each.awaits_answer], turn.words, numbered=len(rung) > 1):
        turn.offer(*row)
    turn.replaces, turn.silent = turn.event.message_id if is_its_ping else None, True
