"""A typed answer to what Kept last asked."""

from dataclasses import replace
from datetime import timedelta

from domain.buttons import SamePerson, parse
from domain.user import Asked, Question
from handlers.account import settings
from handlers.inbound import buttons
from handlers.memories import rescheduling
from handlers.triggers import places
from handlers.turn import Turn
from understanding.builtin.clause import Clause
from understanding.builtin.replies import pointing
from understanding.builtin.splitting import clause_of
from understanding.keywords import is_specific, share_found
from understanding.places.names import PlaceName
from understanding.reading import Act, Item
from understanding.when.zones import zone_in_answer

ANSWER_WITHIN = timedelta(hours=1)


async def take_answer(turn: Turn, text: str, item: Item) -> bool:
    """False if these words, read as `item`, are about something else."""
    question = turn.user.dialogue.question
    if question and question.about is Asked.ZONE and (zone := zone_in_answer(text)):
        await settings.choose_zone(turn, zone)
        return True
    if question is None or turn.now - question.asked_at > ANSWER_WITHIN:
        return False
    clause = clause_of(text)
    if question.about is Asked.ZONE and _is_a_bare_name(clause, item):
        await settings.timezone(turn, text)
        return True
    if question.about is Asked.WHAT and item.act is Act.STORE and not (item.when or item.cues or item.subject):
        for memory in await turn.load(*question.memory_ids):
            await rescheduling.apply(turn, memory, Item(act=Act.REVISE, quote=text, new_text=clause.task or text))
            return True
    if question.about is Asked.PLACE_NAME and _is_a_bare_name(clause, item) and PlaceName.of(clause.text).kind:
        await places.name_spot(turn, clause.text, places.last_spot(turn))
        return True
    if not question.presses or question.about is Asked.RESTORE:
        return False
    first = parse(question.presses[0])
    if clause.is_all("yes") and len(set(question.presses)) == 1:
        await buttons.press(turn, first)
    elif item.act is Act.ACKNOWLEDGE and isinstance(first, SamePerson):
        await buttons.press(turn, replace(first, is_same=not clause.has("no")))
    elif item.act is Act.ACKNOWLEDGE:
        turn.reply.tell("nothing_changed")
    elif question.about is Asked.WHICH and (choice := await _choice(turn, question, clause, item)):
        await buttons.press(turn, parse(choice))
    else:
        return False
    return True


def _is_a_bare_name(clause: Clause, item: Item) -> bool:
    is_short = len(clause.text.split()) <= 2 and len(clause.text) <= (20 if clause.text.isascii() else 4)
    return is_short and not clause.is_task and item.act in (Act.STORE, Act.NONE) and not item.subject


async def _choice(turn: Turn, question: Question, clause: Clause, first: Item) -> str | None:
    offered = dict(zip(question.memory_ids, question.presses, strict=True))
    pointed = pointing(Act.DONE, clause, clause.text)
    if len(clause.text) > 30 or clause.asks_to_remind or (first.act is Act.STORE and (first.when or first.subject)):
        return None
    if pointed.ordinal:
        return (
            question.presses[pointed.ordinal - 1 if pointed.ordinal > 0 else -1 :][0]
            if pointed.ordinal <= len(offered)
            else None
        )
    # Erasing takes a tap, a number or a position: a few matching words may be something else.
    by_name = is_specific(pointed.text) and not question.presses[0].startswith("forget")
    fitting = [
        memory
        for memory in await turn.load(*offered)
        if memory.number in pointed.numbers or (by_name and share_found(pointed.text, memory.text) == 1)
    ]
    return offered[fitting[0].id] if len(fitting) == 1 else None
