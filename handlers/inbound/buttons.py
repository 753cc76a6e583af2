"""Buttons. A press carries only ids, which anyone can forge, so each is looked up among the presser's own."""

from dataclasses import replace
from datetime import timedelta

from domain import lifecycle
from domain.buttons import (
    Accept,
    AnswerLink,
    AnswerPing,
    Choose,
    ConfirmAll,
    Disconnect,
    Dismiss,
    ForWhom,
    MemoryAction,
    Move,
    OnChecklist,
    OnMemory,
    OnSlipped,
    Pin,
    Press,
    PutOff,
    RemoveUser,
    SamePerson,
    SendLinkCode,
    Setting,
    ShowList,
    ShowUsers,
    SnoozePing,
    Undo,
)
from domain.companions import Companion
from domain.memory import Memory, Occurrence, Outcome, Side
from domain.user import Asked, Question
from handlers.account import connections, linking, owner, settings_page
from handlers.answers import answering, checklist, listing
from handlers.inbound import choices, execution
from handlers.memories import completion, forgetting, groups, parties, proposals, receipt, rescheduling, undoing
from handlers.outbound import ping_buttons, pings
from handlers.triggers import people, places
from handlers.turn import Turn
from handlers.work import Result
from storage import companions, occurrences, outbox
from understanding.commands import Cancel, Complete, Forget, Reschedule, Selection, Skip
from understanding.when.phrase import When
from understanding.when.zones import zone_named

CONFIRM_WITHIN = timedelta(minutes=15)
LONGEST_SNOOZE = 24 * 60
_COMMANDS: dict[MemoryAction, Complete | Skip | Cancel | Forget] = {
    "done": Complete(),
    "skip": Skip(),
    "cancel": Cancel(),
    "decline": Cancel(),
    "forget": Forget(is_confirmed=True),
}


class Stale(Exception):
    """The button is malformed, out of date, or someone else's."""


async def press(turn: Turn, pressed: Press | None) -> None:
    try:
        await _press(turn, pressed)
    except Stale:
        turn.result = Result.REJECTED
        may_be_anothers = turn.user.room and isinstance(pressed, Choose | ConfirmAll)
        turn.reply.tell("not_your_question" if may_be_anothers else "stale_button")


async def _press(turn: Turn, pressed: Press | None) -> None:
    match pressed:
        case Dismiss():
            turn.reply.tell("nothing_changed")
        case Undo(step):
            await undoing.take_back(turn, step)
        case ShowList(_, view, page) if view in listing.VIEWS:
            turn.reply.replaces = turn.event.message_id
            await listing.show(turn, view, page)
        case OnChecklist(head_id, page, item_id):
            head = await _memory(turn, head_id) if head_id else None
            ticked = await checklist.tick(turn, await _memory(turn, item_id)) if item_id else None
            turn.reply.replaces, turn.reply.silent = turn.event.message_id, True
            await checklist.show(turn, head, page, ticked=ticked)
        case SamePerson(is_same, person_id, heard):
            if not await people.settle(turn, person_id, heard, is_same=is_same):
                raise Stale
        case ConfirmAll():
            await _confirmed(turn, pressed)
        case AnswerPing() | SnoozePing():
            await _on_a_ping(turn, pressed)
        case PutOff():
            await _put_off(turn, pressed)
        case OnSlipped(action):
            slipped = Selection(overdue=True)
            today = Reschedule(targets=slipped, when=(When(days_ahead=0),))
            await execution.carry_out(turn, today if action == "today" else Cancel(targets=slipped))
        case OnMemory(action, memory_id):
            await _on_a_memory(turn, action, await _memory(turn, memory_id))
        case Move(_, memory_id, to):
            await rescheduling.move(turn, await _memory(turn, memory_id, live=True), to)
        case Choose():
            chosen = choices.stored(turn.user, pressed)
            if chosen is None or _has_lapsed(turn):
                raise Stale
            await execution.take_choice(turn, chosen)
        case Accept(note_id, None):
            await proposals.accept_all(turn, (await _memory(turn, note_id)).evidence[0].message_key)
        case Accept(note_id, int(position)):
            if position >= len((note := await _memory(turn, note_id, live=True)).proposals):
                raise Stale
            await proposals.accept(turn, note, position)
        case ForWhom(memory_id, companion_id):
            await _for_whom(turn, await _memory(turn, memory_id, live=True), await _companion(turn, companion_id))
        case Pin(memory_id, zone) if not zone or zone_named(zone):
            await rescheduling.pin(turn, await _memory(turn, memory_id, live=True), zone_named(zone) if zone else None)
        case _:
            await _on_the_account(turn, pressed)


async def _on_the_account(turn: Turn, pressed: Press | None) -> None:
    match pressed:
        case Setting():
            if not await settings_page.press(turn, pressed):
                raise Stale
        case _ if turn.user.room:
            raise Stale
        case Disconnect(companion_id):
            await connections.end(turn, await _companion(turn, companion_id))
        case SendLinkCode(code):
            await linking.redeem(turn, code, is_confirmed=True)
        case AnswerLink():
            if not await linking.answer(turn, pressed):
                raise Stale
        case ShowUsers(page) if turn.user.is_owner:
            turn.reply.replaces = turn.event.message_id
            await owner.show(turn, page)
        case RemoveUser(user_id, None) if turn.user.is_owner:
            await owner.ask_to_remove(turn, user_id)
        case RemoveUser(user_id) if turn.user.is_owner:
            _question_confirmed_by(turn, pressed)
            await owner.remove(turn, user_id)
        case _:
            raise Stale


async def _memory(turn: Turn, memory_id: int, *, live: bool = False) -> Memory:
    found = await turn.load(memory_id)
    if not found or (live and not found[0].is_live):
        raise Stale
    return found[0]


async def _companion(turn: Turn, companion_id: int) -> Companion:
    found = [each for each in await companions.of(turn.user.id) if each.id == companion_id]
    if not found:
        raise Stale
    return found[0]


async def _for_whom(turn: Turn, memory: Memory, whom: Companion) -> None:
    if memory.party is None or memory.party.who or memory.side is Side.RECEIVED:
        raise Stale
    if settled := await parties.settle(turn, memory, whom):
        await receipt.give(turn, settled, heading="changed")


def _has_lapsed(turn: Turn) -> bool:
    question = turn.user.dialogue.question
    return question is None or (question.about is Asked.CONFIRM and turn.now - question.asked_at > CONFIRM_WITHIN)


def _question_confirmed_by(turn: Turn, pressed: Press) -> Question:
    question = turn.user.dialogue.question
    is_current = question and question.about is Asked.CONFIRM and pressed.data in question.presses
    if not question or not is_current or _has_lapsed(turn):
        raise Stale
    return question


async def _confirmed(turn: Turn, pressed: ConfirmAll) -> None:
    question = _question_confirmed_by(turn, pressed)
    if pressed.action == "forget":
        await forgetting.erase_account(turn)
    for memory in await turn.load(*question.memory_ids):
        await completion.cancel(turn, memory)


async def _on_a_memory(turn: Turn, action: MemoryAction, memory: Memory) -> None:
    if command := _COMMANDS.get(action):
        await execution.carry_out(turn, replace(command, targets=(memory.number or 0,)))
    elif action == "reuse":
        turn.reply.replaces = turn.event.message_id
        await execution.reuse(turn, memory)
    elif action == "detach":
        if not (memory.part_of and memory.is_live):
            raise Stale
        await receipt.give(turn, await groups.detach(turn, memory), heading="changed")
    elif action == "history":
        await answering.earlier(turn, memory)
    elif (name := pings.place_of(memory)) and turn.user.whereabouts.is_known(turn.now):
        await places.name_spot(turn, name, turn.user.whereabouts.fix)
    else:
        raise Stale


async def _on_a_ping(turn: Turn, pressed: AnswerPing | SnoozePing) -> None:
    occurrence = (await occurrences.load(turn.user.id, [pressed.occurrence_id])).get(pressed.occurrence_id)
    if occurrence is None or (isinstance(pressed, SnoozePing) and not 0 < pressed.minutes <= LONGEST_SNOOZE):
        raise Stale
    (memory,) = await turn.load(occurrence.memory_id)
    # A one-off is the same task whichever of its pings is answered; a repeat's occurrences are each their own.
    is_current = (memory.open is not None and memory.open.id == occurrence.id) or (
        memory.is_live and not memory.repeats
    )
    if isinstance(pressed, SnoozePing):
        if is_current and memory.is_live and memory.open:
            await turn.change(
                memory, lifecycle.snoozed(memory, memory.open, turn.now + timedelta(minutes=pressed.minutes))
            )
    else:
        outcome = Outcome.DONE if pressed.action == "done" else Outcome.SKIPPED
        if is_current:
            await completion.settle(turn, memory, outcome)
        elif occurrence.outcome is Outcome.PASSED:
            await occurrences.close([occurrence.id], outcome, turn.happened_at, turn.by)
    await _redraw(turn, occurrence)


async def _put_off(turn: Turn, pressed: PutOff) -> None:
    sent = await outbox.sent_as(turn.event.address, turn.event.message_id)
    ids = [pressed.occurrence_id] if pressed.occurrence_id else sent.occurrence_ids if sent else ()
    if not (rung := await pings.load(turn.user.id, ids)):
        raise Stale
    until = ping_buttons.moment_of(pressed.later, turn.words)
    for each in rung:
        is_meant = pressed.occurrence_id or (
            each.awaits_answer and ping_buttons.can_wait(each.memory, pressed.later, turn.words)
        )
        if each.is_open and is_meant:
            await turn.change(each.memory, lifecycle.snoozed(each.memory, each.occurrence, until))
    await _redraw(turn, rung[0].occurrence)


async def _redraw(turn: Turn, pressed: Occurrence) -> None:
    """The ping itself shows what became of it, so a tap adds no message to the chat."""
    sent = await outbox.sent_as(turn.event.address, turn.event.message_id)
    is_its_ping = sent is not None and pressed.id in sent.occurrence_ids
    ids = sent.occurrence_ids if sent and is_its_ping else (pressed.id,)
    rung = await pings.load(turn.user.id, ids)
    turn.reply.say(
        pings.merged([pings.as_it_stands(each, turn.words) for each in rung]), *(each.memory for each in rung)
    )
    for row in ping_buttons.under([each for each in rung if each.awaits_answer], turn.words, merged=len(rung) > 1):
        turn.reply.offer(*row)
    turn.reply.replaces, turn.reply.silent = turn.event.message_id if is_its_ping else None, True
