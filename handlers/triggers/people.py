"""Who the user knows, and what waits on meeting them."""

from collections.abc import Sequence
from dataclasses import replace

from domain.buttons import SamePerson
from domain.memory import Memory, Reason, Trigger, TriggerKind
from domain.people import Person
from domain.user import Asked
from handlers.triggers import ringing
from handlers.work import Work
from storage import memories, people
from understanding.people import names_in, same_name, sound_alike
from understanding.text import fold, has_han, holds_word

MOST_HINTS = 15
LONGEST_IN_A_BUTTON = 32  # bytes


def _called(known: list[Person], name: str) -> list[Person]:
    return [person for person in known if any(same_name(name, each) for each in person.names)]


async def names_for(user_id: int, name: str) -> set[str]:
    return {name, *(each for person in _called(await people.of(user_id), name) for each in person.names)}


async def hints(user_id: int) -> list[str]:
    """For the speech model, which otherwise spells a name by its commonest characters."""
    return [person.name for person in (await people.of(user_id))[:MOST_HINTS]]


async def learn(work: Work, memory: Memory, same_person: Sequence[str] = ()) -> None:
    if not memory.people and not same_person:
        return
    known = await people.of(work.user.id)
    for name in memory.people:
        if not _called(known, name):
            await people.save(work.user.id, Person(name=name))
    if len(names := same_person) > 1:
        same = [person for name in names for person in _called(await people.of(work.user.id), name)]
        if same:
            await people.remove(work.user.id, [person.id for person in same])
            first, *others = dict.fromkeys([*(name for person in same for name in person.names), *names])
            await people.save(work.user.id, Person(name=first, aliases=tuple(others)))


async def _is_named(work: Work, name: str) -> bool:
    for some in memories.chunks(await memories.may_mention(work.user.id, name), 20):
        if any(holds_word(fold(each.all_words), fold(name), shortest=1) for each in await work.load(*some)):
            return True
    return False


async def unlearn(work: Work, erased: list[Memory]) -> None:
    """A name that only those memories held goes with them."""
    said = " ".join(memory.all_words for memory in erased)
    for person in await people.of(work.user.id):
        await unlearn_person(work, person, said)


async def unlearn_person(work: Work, person: Person, said: str) -> None:
    doomed = [name for name in person.names if name in said and not await _is_named(work, name)]
    left = [name for name in person.names if name not in doomed]
    if person.name in doomed:
        await people.remove(work.user.id, [person.id])
    elif doomed:
        await people.save(work.user.id, replace(person, aliases=tuple(left[1:])))


async def met(work: Work, words: str, reason: Reason = Reason.PROMPTED, *, may_be_misheard: bool = False) -> None:
    known, has_asked = await people.of(work.user.id), False
    for name in names_in(words)[:5]:
        found = _called(known, name)
        alike = [each for each in known if sound_alike(name, each.name)] if may_be_misheard and not found else []
        if len(alike) == 1 and has_han(name):  # the same syllables are the same name; English sounds are looser
            await people.save(work.user.id, replace(alike[0], aliases=(*alike[0].aliases, name)))
            found = alike
        elif alike and not has_asked:
            has_asked = await _ask_if_same(work, name, alike[0])
        await _ring_for(work, {name, *(each for person in found for each in person.names)}, reason)


async def _waiting_for(work: Work, names: set[str]) -> list[tuple[Memory, Trigger]]:
    return await ringing.waiting_on(
        work,
        TriggerKind.PERSON,
        lambda each: any(same_name(name, one) for name in names for one in names_in(each.words)),
    )


async def _ring_for(work: Work, names: set[str], reason: Reason) -> None:
    for memory, trigger in await _waiting_for(work, names):
        await ringing.ring(work, memory, trigger, reason)


async def _ask_if_same(work: Work, heard: str, person: Person) -> bool:
    if len(heard.encode()) > LONGEST_IN_A_BUTTON or not await _waiting_for(work, set(person.names)):
        return False
    work.reply.tell("did_you_mean", heard=heard, known=person.name)
    yes, no = SamePerson(True, person.id, heard), SamePerson(False, person.id, heard)
    work.reply.offer(yes.button(work.words("button_yes")), no.button(work.words("button_no")))
    work.reply.ask(Asked.CONFIRM, [(0, yes)])
    return True


async def settle(work: Work, person_id: int, heard: str, *, is_same: bool) -> bool:
    """Either answer is remembered, so the question is asked once."""
    known = await people.of(work.user.id)
    person = next((each for each in known if each.id == person_id), None)
    if person is None or not heard.strip():
        return False
    if not _called(known, heard):
        await people.save(
            work.user.id, replace(person, aliases=(*person.aliases, heard)) if is_same else Person(name=heard)
        )
    await met(work, heard)
    if not work.set_off:
        work.reply.tell("acknowledged")
    return True
