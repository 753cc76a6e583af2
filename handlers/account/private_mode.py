"""Private mode: nothing said is kept or shown to a model, and nothing is recalled. Reminders can still be answered."""

from dataclasses import replace

from domain.messages import Incoming
from handlers.account.switches import OFF, ON
from handlers.turn import Turn
from storage import inbox, upkeep
from understanding.reading import Act, Item
from understanding.text import fold, pattern

COMMANDS = frozenset({"private", "help", "start", "timezone", "quiet", "link"})
FORGETS_UNSEEN = pattern(r"all|[#\d ,]+")
_PRESS = pattern(r"(?:done|snooze|skip):\d.*|forget:all:.*|dismiss:")


def lets_through(event: Incoming) -> bool:
    """For an event with no words."""
    return bool(_PRESS.fullmatch(event.press)) if event.press else event.is_quick


def answers_a_ping(item: Item) -> bool:
    return item.act in (Act.DONE, Act.SNOOZE, Act.SKIP) and not (item.text or item.cues or item.numbers)


async def switch(turn: Turn, argument: str) -> None:
    if argument and fold(argument) not in ON + OFF:
        turn.tell("private_usage")
        return
    is_private = fold(argument) in ON if argument else not turn.user.is_private
    turn.user = replace(turn.user, is_private=is_private)
    turn.tell("private_began" if is_private else "private_ended")


async def turn_away(turn: Turn) -> None:
    """Its words passed through the inbox, so the files are scrubbed. Editing it later keeps nothing either."""
    if not turn.event.edited and not turn.event.press:
        await inbox.mark_forgotten([turn.event.message_key], turn.now)
    await upkeep.owe_scrub()
    turn.tell("private_not_kept")
