"""A task that is a list of things, of which some may be done before the rest."""

from understanding.keywords import is_specific, share_found
from understanding.text import fold, has_han, pattern

_LIST = pattern(r"(?P<verb>(?:buy|get|grab|bring|pack|pick up|order) |[买带取拿])(?P<things>.+)")
_SEPARATOR = pattern(r"(?i)\s*(?:,? and |[,，、&]|还有|以及|(?<=.)[和跟])\s*")


def still_to_get(task: str, done: str) -> str | None:
    """The task without the things that `done` names; None if it is no list, or all of it is done."""
    match = _LIST.fullmatch(fold(task))
    if not match:
        return None
    things = [thing for thing in _SEPARATOR.split(task[match.start("things") :]) if thing]
    left = [
        thing
        for thing in things
        if not (is_specific(thing) and max(share_found(thing, done), share_found(done, thing)) >= 0.75)
    ]
    if not 0 < len(left) < len(things):
        return None
    return task[: match.start("things")] + ("、" if has_han(task) else ", ").join(left)
