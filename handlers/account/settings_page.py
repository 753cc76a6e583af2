"""/settings: each setting as it stands, and buttons that change it in place."""

from dataclasses import replace
from datetime import time

from domain.buttons import Setting
from domain.quiet_hours import QuietHours
from domain.user import Language
from handlers.account import habits, settings
from handlers.reply import Reply
from handlers.turn import Turn
from handlers.wording.words import Words
from handlers.work import Work
from storage.memories import chunks
from understanding.commands import DateOrder, Set
from understanding.when.zones import zone_label

CHOICES = {
    "zone": (),
    "quiet": ("2200-0700", "2300-0800", "0000-0900", "off"),
    "language": ("auto", "en", "zh"),
    "hour": ("0700", "0800", "0900", "1000"),
    "brief": ("0700", "0730", "0800", "0900", "off"),
    "evening": ("2000", "2100", "2200", "off"),
    "clock": ("12", "24"),
    "dates": ("day", "month"),
}


async def show(work: Work, _argument: str = "") -> None:
    user, words = work.user, work.words
    lines = [
        words("zone_is", zone=zone_label(user.zone_name), when=words.when(work.now)),
        settings.quiet_hours(work),
        words("language_is" if user.language_fixed else "language_follows"),
        *(habits.line(work, name) for name in ("default_hour", "brief", "evening_brief", "twelve_hours", "day_first")),
    ]
    work.reply.say("\n".join(lines))
    for row in chunks(CHOICES, 3):
        work.reply.offer(*(Setting(name).button(words(f"setting_{name}")) for name in row))


def _time(digits: str) -> time:
    return time(int(digits[:2]), int(digits[2:]))


def _label(value: str, words: Words) -> str:
    if value[:4].isdigit() and len(value) >= 4:
        return "–".join(words.clock(_time(each)) for each in value.split("-"))
    return words(f"choice_{value}")


async def press(turn: Turn, pressed: Setting) -> bool:
    """False for a button that Kept never offered."""
    name, value, words = pressed.name, pressed.value, turn.words
    if name not in CHOICES or (value and value not in CHOICES[name]):
        return False
    if name == "zone":
        await settings.timezone(turn, "")
    elif not value:
        turn.reply.replaces = turn.event.message_id
        turn.reply.say(f"{words(f'setting_{name}')}\n{words(f'hint_{name}')}")
        for row in chunks(CHOICES[name], 3):
            turn.reply.offer(*(Setting(name, each, is_on_page=True).button(_label(each, words)) for each in row))
    else:
        await _choose(turn, name, value)
        if pressed.is_on_page:
            turn.reply = Reply(turn.reply.words, replaces=turn.event.message_id)
            await show(turn)
    return True


async def _choose(work: Work, name: str, value: str) -> None:
    match name:
        case "quiet":
            await settings.set_quiet(work, QuietHours(*map(_time, value.replace("off", "0000-0000").split("-"))))
        case "language" if value == "auto":
            work.user = replace(work.user, language_fixed=False)
        case "language":
            settings.fix_language(work, Language(value))
        case "hour":
            habits.change(work, Set(default_hour=_time(value)))
        case "brief":
            habits.change(work, Set(brief="off" if value == "off" else _time(value)))
        case "evening":
            habits.change(work, Set(evening_brief="off" if value == "off" else _time(value)))
        case "clock":
            habits.change(work, Set(twelve_hours=value == "12"))
        case "dates":
            habits.change(work, Set(date_order=DateOrder(f"{value}_first")))
