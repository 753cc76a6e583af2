"""One list or project, with a button for each thing that is open. A tap redraws it in place."""

from functools import partial

from domain.buttons import OnChecklist, OnMemory
from domain.memory import Grouping, Memory, Status
from handlers.answers import paging
from handlers.memories import completion, groups
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import groups as stored
from understanding import groups as names

PAGE, IN_A_ROW = 16, 2
MOST_IN_LIST = 5  # groups, in /list


async def show_named(work: Work, name: str, page: int = 1) -> bool:
    """False if there is no such group. With no name, it is the one last spoken of, or the only one."""
    head = await groups.named(work, name, loosely=True) if names.bare(name) else await groups.last_spoken_of(work)
    if head is None and not names.bare(name):
        going = [each.id for each in await stored.heads(work.user.id) if each.left]
        head = (await work.load(*going))[0] if len(going) == 1 else None
    if head or names.is_shopping(name):
        await show(work, head, page)
    return bool(head) or names.is_shopping(name)


async def show(work: Work, head: Memory | None, page: int = 1, *, ticked: Memory | None = None) -> None:
    """With no head, it is the shopping list."""
    if head and head.status is Status.PAUSED:
        work.reply.say(wording.paused(head, work.words), head)
        return
    words, head_id, ids = work.words, head.id if head else 0, await groups.open_in(work, head, "shopping")
    page, pages = paging.within(page, len(ids), PAGE)
    items = await work.load(*ids[(page - 1) * PAGE : page * PAGE])
    done = await stored.count(head.id, [Status.DONE]) if head else 0
    lines = [wording.in_full(head, words) if head else words("shopping_list")]
    if head and head.gathers is Grouping.PROJECT and (done or ids):
        lines.append(words("steps_done", done=done, n=done + len(ids)))
    rows = {each.number or 0: agenda.item(each, words) for each in items}
    rows |= {ticked.number or 0: f"✅ {wording.answered(ticked, work.by)}"} if ticked else {}
    lines += [rows[number] for number in sorted(rows)] + [words("nothing_left")] * (not ids)
    lines += [words("page", page=page, pages=pages)] * (pages > 1)
    work.reply.say("\n".join(lines), *(items or filter(None, [head])))
    ticks = [OnChecklist(head_id, page, each.id).button(f"✓ {wording.name(each)}") for each in items]
    for start in range(0, len(ticks), IN_A_ROW):
        work.reply.offer(*ticks[start : start + IN_A_ROW])
    paging.offer_turns(work, page, pages, partial(OnChecklist, head_id))
    if head and head.gathers is Grouping.LIST and done and not ids:
        work.reply.offer(OnMemory("reuse", head.id).button(words("button_reuse")))


async def tick(work: Work, item: Memory) -> Memory | None:
    """Without a receipt of its own. None if it could not be ticked off, and the user is told why."""
    with work.aside() as said:
        await completion.complete(work, item)
    if not work.changes:
        work.reply.say(said.text)
    return item if work.changes else None


async def say_groups(work: Work) -> bool:
    """For /list: a line for each group that has something open. False if none has."""
    going = [
        each
        for each in await stored.heads(work.user.id)
        if each.left or (each.is_live and each.kind is Grouping.PROJECT)
    ]
    left = {each.id: each.left for each in going}
    shown = await work.load(*list(left)[:MOST_IN_LIST])
    if shown:
        lines = [f"{wording.headline(each, whole=False)} · {work.words('n_left', n=left[each.id])}" for each in shown]
        work.reply.say(f"{work.words('view_groups')}\n{work.words.listed(lines, len(going))}", *shown)
        work.reply.offer(*(OnChecklist(each.id).button(wording.name(each)) for each in shown[:3]))
    return bool(shown)
