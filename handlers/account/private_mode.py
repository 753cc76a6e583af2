"""Private mode: nothing said is kept or shown to a model, and nothing is recalled. Reminders can still be answered."""

from dataclasses import replace

from domain import buttons
from domain.buttons import AnswerLink, AnswerPing, ConfirmAll, Dismiss, OnMemory, PutOff, SendLinkCode, SnoozePing
from domain.messages import Incoming
from handlers.account.switches import OFF, ON
from handlers.turn import Turn
from handlers.work import Work
from storage import inbox, upkeep
from understanding.commands import Command, Complete, Skip, Snooze
from understanding.text import fold


def lets_through(event: Incoming) -> bool:
    """Whether an event with no words is handled as usual."""
    match buttons.parse(event.press) if event.press else None:
        case (
            AnswerPing()
            | SnoozePing()
            | PutOff()
            | Dismiss()
            | ConfirmAll(action="forget")
            | SendLinkCode()
            | AnswerLink()
            | OnMemory(action="decline")
        ):
            return True
        case _:
            return event.is_live_fix


def answers_a_ping(command: Command, rung: tuple[int, ...]) -> bool:
    if not isinstance(command, Complete | Snooze | Skip) or not isinstance(command.targets, tuple):
        return False
    return bool(command.targets) and set(command.targets) <= set(rung) and not getattr(command, "remaining", "")


async def switch(work: Work, argument: str) -> None:
    if argument and fold(argument) not in ON + OFF:
        work.reply.tell("private_usage")
        return
    is_private = fold(argument) in ON if argument else not work.user.is_private
    work.user = replace(work.user, is_private=is_private)
    work.reply.tell("private_began" if is_private else "private_ended")


async def turn_away(turn: Turn) -> None:
    """Its words passed through the inbox, so the files are scrubbed. Editing it later keeps nothing either."""
    if not turn.event.edited and not turn.event.press:
        await inbox.mark_forgotten([turn.event.message_key], turn.now)
    await upkeep.owe_scrub()
    turn.reply.tell("private_not_kept")
