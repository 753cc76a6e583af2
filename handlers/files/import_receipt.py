"""What is said of another app's file: what came in, what rings, and what needs a look."""

from collections import Counter
from collections.abc import Iterable, Mapping

from domain.buttons import Accept
from domain.memory import Grouping, Memory, MemoryType
from handlers.files.apps.items import Why
from handlers.wording import agenda
from handlers.wording.memories import shortened
from handlers.wording.words import Words
from handlers.work import Work

MOST_SHOWN = 8
_KINDS = ("import_ringing", "import_overdue", "import_untimed", "import_notes")


def _kind(memory: Memory) -> str:
    if memory.next_at or memory.open:
        return "import_ringing" if memory.next_at else "import_overdue"
    return "import_notes" if memory.type is MemoryType.KNOWLEDGE else "import_untimed"


def _some(names: Iterable[str], words: Words) -> str:
    listed = list(names)
    return words.joined(listed[:MOST_SHOWN] + ["…"] * (len(listed) > MOST_SHOWN))


def summary(written: list[Memory], flaws: Mapping[int, Why], words: Words) -> list[str]:
    """`flaws` are by the ids in `written`."""
    counts = Counter(_kind(each) for each in written if each.gathers is not Grouping.LIST)
    lines = [words(key, n=counts[key]) for key in _KINDS if counts[key]]
    if heads := [shortened(each.text, 40) for each in written if each.gathers]:
        lines.append(words("import_lists", names=_some(heads, words)))
    # A short file in another encoding can pass for UTF-8, and only its owner can tell.
    if counts.keys() == {"import_notes"}:
        lines.append(words("import_begins", text=shortened(written[0].text, 40)))
    for why in Why:
        if flawed := [f"{shortened(each.text, 30)} #{each.number}" for each in written if flaws.get(each.id) is why]:
            lines.append(f"{words(f'import_{why}', n=len(flawed))}\n     {_some(flawed, words)}")
    return lines


async def show_soonest(work: Work, written: Mapping[int, Memory]) -> None:
    """`written` are by their ids in the account."""
    coming = sorted((each.next_at, key) for key, each in written.items() if each.next_at)
    if shown := await work.load(*(key for _, key in coming[:MOST_SHOWN])):
        work.reply.say(work.words.listed([agenda.line(each, work.words) for each in shown], len(coming)), *shown)


def offer_reminders(work: Work, written: Mapping[int, Memory], heading: str = "import_proposes") -> None:
    words, timed = work.words, {key: each.proposals[0] for key, each in written.items() if each.proposals}
    if timed:
        lines = [agenda.proposed(each, words) for each in list(timed.values())[:MOST_SHOWN]]
        work.reply.say(f"{words(heading, n=len(timed))}\n{words.listed(lines, len(timed))}")
        work.reply.offer(Accept(next(iter(timed))).button(words("button_accept_all", n=len(timed))))
