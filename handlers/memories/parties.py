"""Whom a new reminder is for: from a name as it was said to a member of the room, or a connected user."""

from dataclasses import replace

from domain import errands
from domain.buttons import Dismiss, ForWhom
from domain.companions import Companion
from domain.memory import HearBack, Memory, MemoryType, Nag, Party, Side
from domain.user import Asked
from handlers.account import rooms
from handlers.turn import Turn
from handlers.work import Result, Work
from storage import companions, users
from storage import errands as stored_errands
from understanding import people
from understanding.commands import Keep, Recipient, Schedules
from understanding.text import fold

MOST_OFFERED = 6


async def _called(turn: Turn, name: str) -> list[Companion]:
    """Of two with one name, the one who was mentioned."""
    known = await companions.of(turn.user.id)
    mentioned = {each.sender for each in turn.event.room.mentions} if turn.event.room else set()
    known_ids = {each.who for each in known}
    listed = {each.sender: each for each in turn.roster if each.sender not in known_ids}
    found = people.called(name, [*known, *(Companion(who=key, name=each.name) for key, each in listed.items())])
    found = [each for each in found if each.who in mentioned] or found
    return [each if each.id else await rooms.learn(turn.user.id, listed[each.who]) for each in found[:MOST_OFFERED]]


async def addressed(turn: Turn, memory: Memory, to: Recipient | None) -> Memory | None:
    """None if they have been sent too many, and the sender is told so."""
    if turn.speaker and memory.type is MemoryType.KNOWLEDGE and people.tells_of_ones_own(memory.text):
        return await given_to(turn, memory, turn.speaker, turn.by, None)
    if to is None or memory.type not in (MemoryType.ACTION, MemoryType.RECURRING):
        return memory
    if to.is_the_speaker:
        return await given_to(turn, memory, turn.speaker, turn.by, None) if turn.speaker else memory
    found = await _called(turn, to.name)
    return await given_to(turn, memory, found[0] if len(found) == 1 else None, to.name, to.hear_back)


async def on_the_clock_meant(turn: Turn, command: Keep, to: Recipient | None) -> Keep:
    """ "At 4 his time"."""
    if to is None or turn.user.room or not people.THEIR_CLOCK.search(fold(command.quote)):
        return command
    found = await _called(turn, to.name)
    other = await users.get(int(found[0].who)) if len(found) == 1 else None
    return replace(command, when=_in_zone(command.when, other.zone_name)) if other else command


def on_the_speakers_clock(work: Work, memory: Memory, when: Schedules) -> Schedules:
    """A shared repeat may be pinned to the other's zone, which is not the one that they speak in."""
    is_shared = memory.side in (Side.SENT, Side.RECEIVED)
    is_elsewhere = any(each.zone not in (None, work.user.zone_name) for each in memory.triggers)
    return _in_zone(when, work.user.zone_name) if is_shared and is_elsewhere else when


def _in_zone(when: Schedules, zone: str) -> Schedules:
    return tuple(replace(each, zone=each.zone or zone) if each.clocks else each for each in when)


async def given_to(
    work: Work, memory: Memory, whom: Companion | None, name: str, hear_back: HearBack | None
) -> Memory | None:
    """A connected user goes by what the sender calls them, which may be all the name that Kept has."""
    if work.user.room:
        party = Party(side=Side.MEMBER, name=whom.name if whom else name, who=whom.who if whom else "")
        return with_hear_back(replace(memory, party=party, people=_with(memory, party.name)), hear_back)
    name = people.as_addressed(name, whom)
    party = Party(side=Side.UNSENT, name=name, who=whom.who if whom else "", hear_back=hear_back)
    memory = replace(memory, party=party, people=_with(memory, name))
    if whom is None or errands.obstacle(memory):
        return memory
    if not await has_room(work, whom):
        return None
    return errands.on_the_clock_alone(replace(memory, party=replace(party, side=Side.SENT)), work.user.zone)


def _with(memory: Memory, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*memory.people, name]))


def with_hear_back(memory: Memory, hear_back: HearBack | None) -> Memory:
    """A room sees what is done, so there it comes to one more ring."""
    if hear_back and memory.party and memory.side in (Side.SENT, Side.UNSENT):
        old = memory.party.hear_back or HearBack()
        both = HearBack(
            when_done=old.when_done or hear_back.when_done,
            unanswered_for=hear_back.unanswered_for or old.unanswered_for,
        )
        return replace(memory, party=replace(memory.party, hear_back=both))
    wait = hear_back.unanswered_for if hear_back else None
    return replace(memory, nag=Nag(every=wait, limit=1)) if wait and not memory.nag else memory


async def has_room(work: Work, whom: Companion) -> bool:
    """If not, the sender is told."""
    if whom.sent_on == work.now.date() and whom.sent >= errands.MOST_A_DAY:
        work.reply.tell("too_many_today", name=whom.name, most=errands.MOST_A_DAY)
    elif await stored_errands.count_open(work.user.id, int(whom.who)) >= errands.MOST_LIVE:
        work.reply.tell("too_many_open", name=whom.name, most=errands.MOST_LIVE)
    else:
        return True
    work.result = Result.REJECTED
    return False


async def ask_who(turn: Turn, memory: Memory) -> None:
    """It is set meanwhile, so that no answer loses nothing. Telegram itself finds whom an @name means."""
    if memory.party is None or memory.party.who or (turn.user.room and memory.party.name.startswith("@")):
        return
    name, own = memory.party.name, turn.speaker.who if turn.speaker else None
    alike = await _called(turn, name)
    others = [each for each in await companions.of(turn.user.id) if each.who != own]
    others.sort(key=lambda each: not any(people.sound_alike(name, known) for known in each.names))
    if turn.user.room and not alike:
        turn.reply.tell("who_in_room", name=name)
    elif others:
        turn.reply.tell("which_person" if alike else "who_is", name=name)
    options = alike or others[:MOST_OFFERED]
    for each in options:
        label = f"{each.name} @{each.handle}" if each.handle else each.name
        turn.reply.offer(ForWhom(memory.id, each.id).button(label))
    if options:
        turn.reply.offer(Dismiss().button(turn.words("button_neither")))
    if (options or turn.user.room) and turn.reply.question is None:
        turn.reply.ask(Asked.WHO, memory=memory)


async def settle(work: Work, memory: Memory, whom: Companion) -> Memory | None:
    """A name that fitted nobody is theirs from now on."""
    assert memory.party
    name = memory.party.name
    if not people.called(name, await companions.of(work.user.id)):
        whom = await companions.save(work.user.id, replace(whom, aliases=(*whom.aliases, name)))
    else:
        name = whom.name
    new = await given_to(work, memory, whom, name, memory.party.hear_back)
    return await work.change(memory, new) if new else None


async def unlearn(work: Work, before: Memory, settled: Memory) -> None:
    """Undo has taken back the answer to who was meant."""
    if (
        before.party
        and settled.party
        and not before.party.who
        and (whom := await companions.get(work.user.id, settled.party.who))
    ):
        aliases = tuple(each for each in whom.aliases if each != before.party.name)
        await companions.save(work.user.id, replace(whom, aliases=aliases))
