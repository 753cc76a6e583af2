"""/about: what Kept holds on a person or a project, or as a whole. It is read from the memories as they stand."""

import asyncio
from collections import Counter
from collections.abc import Collection

from domain.links import SEEN_BY_A_MODEL, LinkKind, joined_to
from domain.memory import ALL_TYPES, LIVE, TASK_TYPES, Memory, MemoryType, Status
from domain.user import User
from handlers.answers import checklist, history
from handlers.memories import fact_versions, groups
from handlers.search import themes
from handlers.search.index import SearchIndex, searchable
from handlers.triggers import people
from handlers.turn import Job, Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from storage import links, memories
from storage.cards import Card
from understanding.recall.subjects import projects_in
from understanding.text import fold, holds_word

MOST_IN_A_SECTION = 10
SECTIONS = {
    "view_facts": (MemoryType.KNOWLEDGE,),
    "view_tasks": agenda.REMINDER_TYPES,
    "view_wishes": (MemoryType.INTENT,),
    "view_thoughts": (MemoryType.THOUGHT,),
}


def _most_named(names: Collection[str]) -> list[str]:
    spelling = {fold(name): name for name in names}
    return [spelling[key] for key, _ in Counter(map(fold, names)).most_common(MOST_IN_A_SECTION)]


async def subject(turn: Turn, name: str) -> None:
    words, index = turn.words, turn.index
    names = {fold(each) for each in await people.names_for(turn.user.id, name)}
    alike = map(index.card, index.sharing_words(" ".join(names), limit=300))
    theirs = [card for card in alike if any(holds_word(fold(searchable(card)), each, shortest=1) for each in names)]
    theirs = [card for card in theirs if not (card.valid_until and card.valid_until <= turn.now)]
    if head := await groups.named(turn, name):
        await checklist.show(turn, head)
        theirs = [card for card in theirs if head.id not in (card.id, card.part_of)]
    for heading, types in SECTIONS.items():
        await _section(turn, heading, [card for card in theirs if card.type in types])
    others = [each for card in theirs for each in (*card.people, *projects_in(card.text))]
    if others := [each for each in others if not any(own in fold(each) for own in names)]:
        turn.reply.tell("named_with", names=words.joined(_most_named(others)))
    if not (theirs or head):
        turn.reply.tell("nothing_about", name=wording.shortened(name))


async def _section(turn: Turn, heading: str, cards: list[Card], most: int = MOST_IN_A_SECTION) -> None:
    newest = sorted(cards, key=lambda card: (card.said_at, card.id), reverse=True)[:most]
    if shown := await turn.load(*(card.id for card in newest)):
        lines = turn.words.listed([agenda.line(memory, turn.words) for memory in shown], len(cards))
        turn.reply.say(f"{turn.words(heading)}\n{lines}", *shown)


async def memory(turn: Turn, found: Memory) -> None:
    if found.gathers:
        await checklist.show(turn, found)
        return
    await fact_versions.history(turn, found)
    turn.show_original(found)
    if found.type in TASK_TYPES:
        timing = wording.trigger_lines(found, turn.words) if found.is_live else []
        if lines := [*timing, *await history.lines(turn, found, most=history.MOST_ENTRIES)]:
            turn.reply.say("\n".join(lines))
    linked = joined_to(found.id, await links.of(turn.user.id, [LinkKind.BECAME, *SEEN_BY_A_MODEL]))
    fulfilled = await memories.fulfilled_by(turn.user.id, found.id)
    for other in await turn.load(found.part_of or 0, found.fulfilled_by or 0, *fulfilled, *linked[:MOST_IN_A_SECTION]):
        if other.status is not Status.PAUSED:
            turn.reply.say(f"🔗 {wording.with_date_said(other, turn.words)}", other)


async def overview(user: User, index: SearchIndex) -> Job:
    live = index.cards_of(ALL_TYPES, LIVE)
    named = await asyncio.to_thread(
        lambda: {
            "about_people": _most_named([name for card in live for name in card.people]),
            "about_projects": _most_named([name for card in live for name in projects_in(card.text)]),
        }
    )
    centres = Counter(link.target for link in await themes.links_of(user) if link.kind is LinkKind.THEME)

    async def show(turn: Turn) -> None:
        words, turn.reply.is_digest = turn.words, True
        counts = {key: sum(card.type in types for card in live) for key, types in SECTIONS.items()}
        themes = [each for each in await turn.load(*(key for key, _ in centres.most_common(5))) if each.is_live]
        lists = named | {"about_themes": [wording.shortened(each.text, 24) for each in themes]}
        lines = [" · ".join(f"{words(key)} {count}" for key, count in counts.items())]
        turn.reply.say("\n".join(lines + [words(key, names=words.joined(each)) for key, each in lists.items() if each]))
        await _section(turn, "view_facts", [card for card in live if card.type is MemoryType.KNOWLEDGE], 5)
        turn.reply.tell("about_usage")

    return show
