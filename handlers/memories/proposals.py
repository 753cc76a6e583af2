"""Someone else's words: kept as a note, with their dates offered as reminders that only the user can set."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC

from domain import lifecycle
from domain.buttons import Accept
from domain.memory import SCANNED, Evidence, Memory, MemoryType, Proposal, Trigger
from domain.user import Asked
from handlers.account import limits
from handlers.memories import capture, receipt
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories
from understanding.captions import Wish
from understanding.commands import Keep
from understanding.documents import proposing
from understanding.keywords import words_in_common
from understanding.text import in_parts
from understanding.when.phrase import When
from understanding.when.resolve import resolve

LONGEST_NOTE, MOST_NOTES, MOST_LISTED = 1500, 40, 15  # a long document is cut up, so that an answer is its own page


async def keep_note(turn: Turn, text: str, proposals: Sequence[Proposal], *, emoji: str) -> Memory | None:
    """Returns the first of its parts, which holds the proposals."""
    parts, notes = in_parts(text.replace("\t", "  "), LONGEST_NOTE), list[Memory]()
    if not await limits.has_room(turn, len(parts[:MOST_NOTES])):
        return None
    for part in parts[:MOST_NOTES]:
        new = Memory(
            type=MemoryType.KNOWLEDGE,
            text=part,
            evidence=(Evidence(message_key=turn.event.message_key, quote=part, said_at=turn.event.sent_at),),
            emoji=emoji,
            attachment=capture.attachment_of(turn.event),
            proposals=() if notes else tuple(proposals),
            reader=SCANNED,
        )
        old = next((each for each in await capture.with_the_same_words(turn, new) if each.reader == SCANNED), None)
        again = old and replace(new, id=old.id, number=old.number, evidence=old.evidence + new.evidence)
        notes.append(await turn.change(old, again, undoable=False) if old and again else await turn.create(new))
    key = "scan_cut" if len(parts) > MOST_NOTES else "scan_kept_in_parts" if notes[1:] else "scan_kept"
    turn.reply.say(f"{wording.headline(notes[0], whole=False)}\n{turn.words(key, n=len(notes))}", notes[0])
    return notes[0]


async def _set_from(work: Work, note: Memory) -> list[Memory]:
    made = [each for said in note.evidence for each in await memories.made_by(work.user.id, said.message_key)]
    return [each for each in made if each.is_live and each.reader == SCANNED and each.triggers]


def _as_said(proposal: Proposal) -> str:
    """Its quote, by which a reminder is known to have come from it."""
    moments = filter(None, (each.event_at or each.next_at for each in proposal.triggers[:1]))
    return " ".join([proposal.label, *(f"({moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC)" for moment in moments)])


async def offer(work: Work, note: Memory) -> None:
    """Those that have not been set."""
    words, taken = work.words, {each.evidence[0].quote for each in await _set_from(work, note)}
    left = {Accept(note.id, at): each for at, each in enumerate(note.proposals) if _as_said(each) not in taken}
    if not left:
        return
    work.reply.say("\n".join([words("proposes"), *(agenda.proposed(each, words) for each in left.values())]))
    for press, each in left.items():
        which = agenda.proposed_for(each, words) or wording.shortened(each.label, 24)
        work.reply.offer(
            press.button(words("button_accept_one", which=which) if len(note.proposals) > 1 else words("button_accept"))
        )
    if len(left) == 1 and work.reply.question is None:
        work.reply.ask(Asked.CONFIRM, [(0, press) for press in left])


async def accept(turn: Turn, note: Memory, position: int) -> None:
    await _set(turn, note, note.proposals[position], When())
    await offer(turn, note)


def can_grant(wish: Wish, found: Sequence[Proposal], words: str) -> bool:
    """ "Remind me to buy a gift" is a task of its own, unless it is counted from the document or names part of it."""
    if wish.is_bare or wish.when.lead is not None:
        return True
    return any(words_in_common(words, each.label) for each in found) or bool(found and not wish.task)


async def grant(turn: Turn, note: Memory, wish: Wish, words: str) -> None:
    """All that have a date, unless the user's words pick some out."""
    if wish.has_own_time or not note.proposals:
        name = note.proposals[0].label if len(note.proposals) == 1 else wording.shortened(note.text.splitlines()[0], 40)
        await keep_undated(turn, wish.task or name, wish)
        return
    dated = [each for each in note.proposals if each.triggers] or list(note.proposals)
    best = max(words_in_common(words, each.label) for each in dated)
    for each in dated:
        if words_in_common(words, each.label) == best:
            await _set(turn, note, each, wish.when, task="" if best else wish.task)
    await offer(turn, note)


async def keep_undated(turn: Turn, label: str, wish: Wish) -> None:
    """At the user's own time. One that is counted from a date that nobody gave is asked about."""
    when = (wish.when,) if wish.has_own_time or wish.when.lead is not None else ()
    await capture.keep(turn, Keep(quote=turn.event.text, type=MemoryType.ACTION, label=label, when=when))


def _triggers(work: Work, proposal: Proposal, asked: When) -> tuple[Trigger, ...]:
    """Empty if its time has gone."""
    zone, hour, clock = work.user.zone, work.user.habits.default_hour, next(iter(proposal.triggers), None)
    if clock is None:
        return (lifecycle.next_morning(work.now, zone, hour),)
    moment = clock.event_at or clock.next_at or work.now
    if asked.said():
        when = proposing.counted_from(moment, replace(asked, default_hour=hour), zone, has_time=clock.named)
        ahead = [each for each in resolve(when, work.now, zone).triggers if each.next_at]
        return tuple(
            replace(each, event_at=moment, lead=moment - each.next_at)
            if each.next_at and each.next_at < moment
            else each
            for each in ahead
        )
    coming = (lifecycle.advanced(each, zone, after=work.now) if each.repeat else each for each in proposal.triggers)
    plain = replace(clock, next_at=moment, event_at=None, lead=None)  # for a warning that has gone by
    return tuple(each for each in coming if each.next_at and each.next_at > work.now) or (plain,) * (moment > work.now)


async def _set(turn: Turn, note: Memory, proposal: Proposal, asked: When, *, task: str = "") -> None:
    as_asked = _triggers(turn, proposal, asked)
    if not (triggers := as_asked or _triggers(turn, proposal, When())):
        turn.reply.tell("proposal_is_past")
        return
    quote = " · ".join(filter(None, [task, _as_said(proposal)]))
    old = next((each for each in await _set_from(turn, note) if each.evidence[0].quote == quote), None)
    new = Memory(
        type=MemoryType.ACTION,
        text=" · ".join(filter(None, [task, proposal.label])),
        evidence=(replace(note.evidence[-1], quote=quote),),
        emoji="📅" if proposal.triggers else "",
        triggers=triggers,
        sort=proposal.sort,
        attachment=note.attachment,
        reader=SCANNED,
    )
    if old and not asked.said():
        await receipt.give(turn, old, heading="already_kept")
    elif old:
        await receipt.give(turn, await turn.change(old, lifecycle.with_triggers(old, triggers)), heading="changed")
    elif await limits.has_room(turn, 1):
        await receipt.give(turn, await turn.create(new), heading=None if as_asked else "too_late_to_warn")


async def accept_all(work: Work, message_key: str) -> None:
    """Each imported line that holds a time becomes that reminder, under its own number."""
    changed = []
    for line in await work.load(*await memories.proposing(message_key)):
        if line.is_live and not line.clock and (triggers := _triggers(work, line.proposals[0], When())):
            new = replace(lifecycle.with_triggers(line, triggers), text=line.proposals[0].label, proposals=())
            changed.append(await work.change(line, new))
    shown = sorted(changed, key=lambda each: each.next_at or work.now)[:MOST_LISTED]
    lines = work.words.listed([agenda.brief_line(each, work.words) for each in shown], len(changed))
    work.reply.say(
        f"{work.words('many_set', n=len(changed))}\n{lines}" if changed else work.words("nothing_changed"), *shown
    )
