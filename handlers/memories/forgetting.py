"""Erasing: from every table and cache, and so that no retry or edit brings it back."""

from dataclasses import replace

from domain.buttons import ConfirmAll, Dismiss, OnMemory
from domain.errands import is_sent_to
from domain.memory import ALL_STATUSES, Evidence, Memory, Side
from domain.user import Asked, Dialogue
from handlers.account import connections, rooms, routing
from handlers.memories import errand_news, fact_versions, references
from handlers.triggers import people, places, sequences
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Work
from storage import errands, groups, inbox, memories, outbox, undo, upkeep, users
from understanding import keywords
from understanding.text import pattern

_DIGIT = pattern(r"[\d０-９]")
FAIR_MATCH = 0.5  # looser than for closing, since the user is always asked


async def ask_first(work: Work, candidates: list[Memory]) -> None:
    references.ask_which(work, candidates, lambda memory: OnMemory("forget", memory.id), "forget_which")
    if any(each.gathers for each in candidates):
        work.reply.tell("forget_takes_members")


async def ask_about(turn: Turn, words: str) -> None:
    found = await turn.load(*turn.index.sharing_words(words, statuses=ALL_STATUSES, limit=30))
    matches = [memory for memory in found if keywords.share_found(words, memory.all_words) >= FAIR_MATCH]
    # An earlier version goes with the one that replaced it, so it is no choice of its own.
    if matches := [each for each in matches if each.replaced_by not in {other.id for other in matches}]:
        await ask_first(turn, matches)
    else:
        turn.reply.tell("nothing_found")


async def forget(work: Work, doomed: list[Memory]) -> None:
    # Enough to recognise it by, without the digits that it may have been forgotten for.
    labels = [f"{_DIGIT.sub('•', wording.shortened(memory.text, 30))} · #{memory.number}" for memory in doomed]
    work.reply.tell("forgot", labels=work.words.joined(labels))
    earlier = await memories.earlier_versions(work.user.id, [memory.id for memory in doomed])
    if earlier:
        work.reply.tell("forgot_versions", numbers=work.words.joined([f"#{each.number}" for each in earlier[:30]]))
    members = await work.load(*await groups.members([each.id for each in doomed if each.gathers], ALL_STATUSES))
    if members:
        work.reply.tell("forgot_members", n=len(members))
    await erase(work, doomed + earlier + members)


async def take_back_message(turn: Turn) -> None:
    """A recalled message is evidence no longer, and a memory that is left with none is forgotten."""
    key, doomed = turn.event.message_key, []
    made = await memories.made_by(turn.user.id, key)
    for each in made:
        (memory,) = await turn.load(each.id)  # afresh: the one before may have been its later version
        if rest := tuple(said for said in memory.evidence if said.message_key != key):
            await turn.change(memory, _said_only_by(memory, rest), undoable=False)
        elif memory.gathers and (await groups.members([memory.id])).keys() - {each.id for each in made}:
            continue  # later messages have filled it
        else:
            await fact_versions.reinstate_earlier(turn, memory)
            doomed.append(memory)
    if doomed:
        turn.reply.silent = True
        turn.reply.tell("recalled", numbers=turn.words.joined([f"#{each.number}" for each in doomed]))
    turn.user = replace(turn.user, dialogue=replace(turn.user.dialogue, question=None))  # its readings may wait there
    if made:
        await erase(turn, doomed)


def _said_only_by(memory: Memory, rest: tuple[Evidence, ...]) -> Memory:
    """The words of a recalled correction go too."""
    recalled = {word for said in memory.evidence if said not in rest for word in keywords.words(said.quote)}
    if recalled.difference(*(keywords.words(said.quote) for said in rest)).isdisjoint(keywords.words(memory.text)):
        return replace(memory, evidence=rest)
    text = rest[-1].quote
    return replace(memory, evidence=rest, text=text, people=tuple(name for name in memory.people if name in text))


async def erase(work: Work, doomed: list[Memory]) -> None:
    twins = await errands.twins(work.user.id, [each.id for each in doomed])
    await _erase(work, doomed)
    await _erase_twins(work, twins)


def _is_shared_with(twin: Memory, user_id: int) -> bool:
    """What its sender has taken back, or sent on to another, is not the first recipient's to erase."""
    return twin.side is Side.RECEIVED or is_sent_to(twin, user_id)


async def _erase_twins(work: Work, twins: dict[int, list[int]]) -> None:
    """Whoever was counting on one is told its number, and none of its words."""
    for user_id, keys in sorted(twins.items()):
        if user := await users.lock(user_id):
            other = Work(user, work.now)
            doomed = [each for each in await other.load(*keys) if _is_shared_with(each, work.user.id)]
            missed = [each for each in doomed if await errand_news.would_be_missed(each)]
            if not doomed:
                continue
            with other.aside():
                await _erase(other, doomed)
            await other.finish()
            work.forgot_for.add(user_id)
            if missed:
                numbers = other.words.joined([f"#{each.number}" for each in missed])
                name = missed[0].party.name if missed[0].party else "?"
                await routing.pass_on(user, work.now, other.words("they_forgot", name=name, numbers=numbers))


async def _erase(work: Work, doomed: list[Memory]) -> None:
    user, ids = work.user, [memory.id for memory in doomed]
    await inbox.mark_forgotten({key for memory in doomed for key in memory.erasure_keys}, work.now)
    await outbox.drop_replies_showing(user.id, ids)
    await memories.erase(user.id, ids)
    await people.unlearn(work, doomed)
    await upkeep.owe_scrub()
    work.user = replace(work.user, erasures=work.user.erasures + 1)
    await places.drop_unwanted(work)
    await sequences.orphan(work, doomed, is_forgotten=True)
    await undo.bar(user.id, work.now)
    if user.room:
        await rooms.close_questions(user.id)
    work.changes[:] = [change for change in work.changes if not (change.after and change.after.id in ids)]
    work.user = replace(work.user, dialogue=replace(user.dialogue, question=None))


async def ask_about_all(work: Work) -> None:
    work.reply.tell("forget_room" if work.user.room else "forget_all", n=await memories.count(work.user.id))
    press = ConfirmAll("forget", work.now)
    work.reply.offer(press.button(work.words("button_erase")), Dismiss().button(work.words("button_keep")))
    work.reply.ask(Asked.CONFIRM, [(0, press)])


async def erase_account(work: Work) -> None:
    await _erase_twins(work, await errands.twins(work.user.id))
    await connections.end_all(work)
    user = work.user
    await inbox.mark_forgotten(await memories.message_keys(user.id), work.now)
    await inbox.discard_waiting(user.id)
    await users.erase(user.id)
    await upkeep.owe_scrub()
    work.user, work.is_erased = replace(user, erasures=user.erasures + 1, dialogue=Dialogue()), True
    work.reply.tell("room_erased" if user.room else "erased")
