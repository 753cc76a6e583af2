"""A thing that sets the brief, the default hour, the clock or the order of dates."""

from domain.habits import EVENING_FROM
from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Thing
from understanding.commands import Ask, Command, DateOrder, Seeks, Set, Switch
from understanding.text import blank
from understanding.when.quiet import time_of_day_in


def setting(thing: Thing, act: Act) -> Command:
    marked = " ".join(thing.words(Role.TIME)[-1:])
    if act is Act.HOUR and (hour := time_of_day_in(marked) or time_of_day_in(thing.text)):
        return Set(quote=thing.quote, default_hour=hour)
    if act in (Act.BRIEF, Act.NOBRIEF):
        return _brief(thing, marked, is_off=act is Act.NOBRIEF)
    wanted = blank(thing.folded, [each.span() for each in cue("turned_down").finditer(thing.folded)])
    clock, order = cue("clock_form").search(wanted), cue("date_form").search(wanted)
    if clock or order:
        return Set(
            quote=thing.quote,
            twelve_hours=bool(clock["twelve"]) if clock else None,
            date_order=(DateOrder.DAY_FIRST if order["day"] else DateOrder.MONTH_FIRST) if order else None,
        )
    return Ask(quote=thing.quote, kind=Seeks.SETTINGS)


def _brief(thing: Thing, marked: str, *, is_off: bool) -> Set:
    morning, evening = (bool(cue(name).search(thing.folded)) for name in ("in_the_morning", "in_the_evening"))
    if is_off:
        return Set(
            quote=thing.quote,
            brief="off" if morning or not evening else None,
            evening_brief="off" if evening or not morning else None,
        )
    at = time_of_day_in(marked, late=evening and not morning) or time_of_day_in(thing.text, late=evening)
    switch: Switch = at or "on"
    is_evening = at >= EVENING_FROM if at else evening and not morning
    return Set(quote=thing.quote, evening_brief=switch) if is_evening else Set(quote=thing.quote, brief=switch)
