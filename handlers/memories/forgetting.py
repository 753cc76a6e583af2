"""Erasing: from every table and cache, and so that no retry or edit brings it back."""

from dataclasses import replace

from domain.memory import ALL_STATUSES, ALL_TYPES, Evidence, Memory
from domain.messages import Button
from domain.user import Asked, Dialogue
from handlers.memories import fact_versions, references
from handlers.triggers import people, places, sequences
from handlers.turn import Turn
from handlers.wording import memories as wording
from storage import inbox, memories, outbox, undo, upkeep, users
from understanding import keywords
from understanding.builtin.clause import Clause
from understanding.reading import Item
from understanding.text import pattern

_DIGIT = pattern(r"[\d０-９]")
FAIR_MATCH = 0.5  # looser than for closing, since the user is always asked


async def by_words(turn: Turn, item: Item) -> None:
    if item.text:
        await ask_about(turn, item.text)
        return
    meant = await references.find(turn, item, ALL_TYPES)
    if meant.memories:
        references.ask_which(turn, meant.memories, "forget", lambda memory: str(memory.id), "forget_which")
    else:
        references.say_none(turn, item, meant)


async def ask_about(turn: Turn, words: str) -> None:
    found = await turn.load(*turn.index.sharing_words(words, statuses=ALL_STATUSES, limit=30))
    matches = [memory for memory in found if keywords.share_found(words, references.describing(memory)) >= FAIR_MATCH]
    # An earlier version goes with the one that replaced it, so it is no choice of its own.
    if matches := [each for each in matches if each.replaced_by not in {other.id for other in matches}]:
        references.ask_which(turn, matches, "forget", lambda memory: str(memory.id), "forget_which")
    else:
        turn.tell("nothing_found")


async def forget(turn: Turn, doomed: list[Memory]) -> None:
    # Enough to recognise it by, without the digits that it may have been forgotten for.
    labels = [f"{_DIGIT.sub('•', wording.shortened(memory.text, 30))} · #{memory.number}" for memory in doomed]
    turn.tell("forgot", labels=turn.words.joined(labels))
    earlier = await memories.earlier_versions(turn.user.id, [memory.id for memory in doomed])
    if earlier:
        turn.tell("forgot_versions", numbers=turn.words.joined([f"#{each.number}" for each in earlier[:30]]))
    await erase(turn, doomed + earlier)


async def take_back_message(turn: Turn) -> None:
    """A recalled message is evidence no longer, and a memory that is left with none is forgotten."""
    key, doomed = turn.event.message_key, []
    made = await memories.made_by(turn.user.id, key)
    for each in made:
        (memory,) = await turn.load(each.id)  # afresh: the one before may have been its later version
        if rest := tuple(said for said in memory.evidence if said.message_key != key):
            await turn.change(memory, _said_only_by(memory, rest), undoable=False)
        else:
            await fact_versions.reinstate_earlier(turn, memory)
            doomed.append(memory)
    if doomed:
        turn.silent = True
        turn.tell("recalled", numbers=turn.words.joined([f"#{each.number}" for each in doomed]))
    if made:
        await erase(turn, doomed)


def _said_only_by(memory: Memory, rest: tuple[Evidence, ...]) -> Memory:
    """The words of a recalled correction go too."""
    recalled = {word for said in memory.evidence if said not in rest for word in keywords.words(said.quote)}
    if recalled.difference(*(keywords.words(said.quote) for said in rest)).isdisjoint(keywords.words(memory.text)):
        return replace(memory, evidence=rest)
    clause = Clause(rest[-1].quote)
    text = clause.task or clause.text if memory.triggers else clause.text
    return replace(memory, evidence=rest, text=text, people=clause.people)


async def take_out(turn: Turn, doomed: list[Memory]) -> None:
    """Out of the tables, the caches and the files. It does not stop them from being brought in again."""
    await memories.erase(turn.user.id, [memory.id for memory in doomed])
    await people.unlearn(turn, doomed)
    await upkeep.owe_scrub()
    turn.user = replace(turn.user, erasures=turn.user.erasures + 1)


async def erase(turn: Turn, doomed: list[Memory]) -> None:
    user, ids = turn.user, [memory.id for memory in doomed]
    await inbox.mark_forgotten({said.message_key for memory in doomed for said in memory.evidence}, turn.now)
    await outbox.drop_replies_showing(user.id, ids)
    await take_out(turn, doomed)
    await places.drop_unwanted(turn)
    await sequences.orphan(turn, doomed, is_forgotten=True)
    await undo.bar(user.id, turn.now)
    turn.changes[:] = [change for change in turn.changes if not (change.after and change.after.id in ids)]
    turn.user = replace(turn.user, dialogue=replace(user.dialogue, question=None))


async def ask_about_all(turn: Turn) -> None:
    turn.tell("forget_all", n=await memories.count(turn.user.id))
    button = Button("forget", turn.words("button_erase"), f"all:{int(turn.now.timestamp())}")
    turn.offer(button, Button("dismiss", turn.words("button_keep")))
    turn.ask(Asked.CONFIRM, {0: button})


async def erase_account(turn: Turn) -> None:
    user = turn.user
    await inbox.mark_forgotten(await memories.message_keys(user.id), turn.now)
    await inbox.discard_waiting(user.id)
    await users.erase(user.id)
    await upkeep.owe_scrub()
    turn.user, turn.is_erased = replace(user, erasures=user.erasures + 1, dialogue=Dialogue()), True
    turn.tell("erased")
