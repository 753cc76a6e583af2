"""What a reader is shown beside a message: where the conversation stands, and the few memories that may be meant."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from domain import bookings, buttons
from domain.memory import ALL_TYPES, LIVE, SCANNED, Memory, MemoryType, Trigger
from domain.messages import Incoming, Member
from domain.ranking import Scores
from domain.user import Asked, Dialogue, Language, Question, User
from handlers.search import recall
from handlers.search.index import SearchIndex
from handlers.wording import memories as wording
from handlers.wording.words import Words
from storage import companions, feeds, groups, memories, outbox
from understanding.groups import is_named_in
from understanding.keywords import share_found
from understanding.situation import OpenQuestion, Option, Situation, numbers_of

ANSWER_WITHIN = timedelta(hours=1)
MOST_OF_A_MESSAGE = 20  # of the memories that one of Kept's messages showed
MOST_ALIKE, MOST_WAITING, MOST_DUE = 6, 8, 6
MOST_WISHES, MOST_GROUPS = 5, 6
WAITING_SEARCHED = 200
SHOWN_UNRANKED = 3


def bare(user: User, event: Incoming) -> Situation:
    day_first, awaits_zone = Words.of(user, event.sent_at).day_first, user.awaits_zone or not user.zone_chosen
    return Situation(
        text=event.text, said_at=event.sent_at, zone=user.zone, day_first=day_first, awaits_zone=awaits_zone
    )


async def of_the_last_ping(user: User, event: Incoming) -> Situation:
    """All that a reader is shown in private mode."""
    rung = tuple(each for each in await memories.load(user.id, user.dialogue.pinged) if each.is_live)
    return replace(bare(user, event), memories=rung, last_ping=numbers_of(rung), last_ping_at=user.dialogue.pinged_at)


async def whole(
    user: User, index: SearchIndex, event: Incoming, vector: Scores | None, roster: Sequence[Member] = ()
) -> Situation:
    quotes_someone = bool(event.room and event.room.quoted)
    dialogue = Dialogue() if quotes_someone else user.dialogue  # "this" is then not what Kept last showed
    question, members = dialogue.question, (*roster, *(event.room.mentions if event.room else ()))
    quoted, focus, pinged = (
        ids[:MOST_OF_A_MESSAGE] for ids in (await _quoted(user, event), dialogue.focus, dialogue.pinged)
    )
    alike = recall.best(index, event.text, vector, index.among(ALL_TYPES, LIVE), MOST_ALIKE)
    newest = np.flatnonzero(index.among(ALL_TYPES, LIVE))[::-1][:SHOWN_UNRANKED]
    ids = [
        *alike,
        *quoted,
        *pinged,
        *focus,
        *(question.memory_ids[:MOST_OF_A_MESSAGE] if question else ()),
        *await _waiting(user, event.text),
        *await memories.due_soon(user.id, MOST_DUE),
        *(index.cards[slot].id for slot in newest),
        *recall.best(index, event.text, vector, index.among([MemoryType.INTENT], LIVE), MOST_WISHES),
        *await _groups(user, event.text),
    ]
    loaded = {memory.id: memory for memory in await memories.load(user.id, ids)}
    # What is paused reaches no reader, and an edited message is not about what it made itself.
    made = await made_by(user, event) if event.edited else []
    live = {key: memory for key, memory in loaded.items() if memory.is_live and memory not in made}
    words = Words(Language.ENGLISH, False, user.zone, event.sent_at)

    def numbers(keys: tuple[int, ...]) -> tuple[int, ...]:
        return numbers_of([loaded[key] for key in keys if key in loaded])

    return replace(
        bare(user, event),
        memories=tuple(live.values()),
        schedules={memory.number or 0: _schedule(memory, words) for memory in live.values()},
        bookings=tuple(await feeds.bookings_of(user.id)),
        replied_to=numbers(quoted),
        last_reply=numbers(focus),
        last_reply_at=dialogue.focus_at,
        last_ping=numbers(pinged),
        last_ping_at=dialogue.pinged_at,
        question=_open(question, live, event) if question else None,
        edits=tuple((each.evidence[0].quote, each.text) for each in made if not (each.gathers and made[1:])),
        names=(*(name for each in await companions.of(user.id) for name in each.names), *(e.name for e in members)),
        in_room=user.room is not None,
        quotes_someone=quotes_someone,
    )


async def _quoted(user: User, event: Incoming) -> tuple[int, ...]:
    if event.reply_to is None:
        return ()
    if sent := await outbox.sent_as(event.address, event.reply_to):
        return sent.memory_ids
    return tuple(memory.id for memory in await memories.made_by(user.id, event.key_of(event.reply_to)))


async def _waiting(user: User, text: str) -> list[int]:
    """What waits on a place, person or activity: those that the words name first, then the newest."""

    def is_named(pair: tuple[int, Trigger]) -> bool:
        return share_found(pair[1].words, text) >= 0.5

    waiting = [
        pair for pair in await memories.conditions(user.id, WAITING_SEARCHED) if pair[1].armed and not pair[1].implied
    ]
    if len(waiting) > MOST_WAITING:
        waiting.sort(key=is_named, reverse=True)
    return [key for key, _ in waiting[:MOST_WAITING]]


async def _groups(user: User, text: str) -> list[int]:
    """Those that the words name first, then the newest."""
    live = [each for each in await groups.heads(user.id) if each.is_live]
    return [each.id for each in sorted(live, key=lambda each: not is_named_in(each.name, text))[:MOST_GROUPS]]


def _schedule(memory: Memory, words: Words) -> str:
    rang = [words("rang_at", when=words.when(memory.open.due_at))] if memory.open else []
    return "; ".join([*rang, *wording.trigger_lines(bookings.unnamed(memory), words)])


def _open(question: Question, live: dict[int, Memory], event: Incoming) -> OpenQuestion | None:
    is_fresh = event.sent_at - question.asked_at <= ANSWER_WITHIN
    if question.about in (Asked.RESTORE, Asked.WHO, Asked.NOTHING) or not (is_fresh or question.about is Asked.ZONE):
        return None
    pressed = [buttons.parse(data) for data in question.presses]
    options = [
        Option(action=press.action_name, memory=live.get(key))
        for key, press in zip(question.memory_ids, pressed, strict=False)
        if press
    ]
    if question.about is Asked.CONFIRM:  # one button, however many memories it is about
        options = [replace(options[0], memory=None)]
    about = live.get(question.memory_ids[0]) if question.memory_ids and not options else None
    return OpenQuestion(about=question.about, memory=about, options=tuple(options), is_fresh=is_fresh)


async def made_by(user: User, event: Incoming) -> list[Memory]:
    """By its own words. A message that corrected or repeated a memory did not make it, nor did a picture's caption."""
    said_in = await memories.made_by(user.id, event.message_key)
    return [each for each in said_in if each.evidence[0].message_key == event.message_key and each.reader != SCANNED]
