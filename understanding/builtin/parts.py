"""A task with several steps or things, of which some may be done before the rest."""

from understanding.builtin.cues import cue
from understanding.keywords import is_specific, share_found
from understanding.text import fold, has_han, pattern

_LIST = pattern(
    r"(?P<verb>(?:buy|get|grab|bring|pack|pick up|order|(?:\S+ ){0,2}(?:out of|low on)) |[买带取拿])(?P<things>.+)"
)
_BETWEEN_THINGS = pattern(r"(?i)\s*(?:,? and |[,，、&]|还有|以及|(?<=.)[和跟])\s*")
_BETWEEN_STEPS = pattern(r"(?i)^(?:first,? |先)|,? (?:and )?then |[,， ]*(?:然后再?|接着|(?<=...)再)")
_BETWEEN_TASKS = pattern(r"(?i),? and |[,，] ?(?:顺便)?")


def left_to_do(task: str, done: str) -> str | None:
    """The task without the parts that `done` names; None if it has no parts, or all of them are done."""
    is_chinese, tasks = has_han(task), _BETWEEN_TASKS.split(task)
    if len(steps := list(filter(None, _BETWEEN_STEPS.split(task)))) > 1:
        return _without(steps, done, "，再" if is_chinese else ", then ")
    if len(tasks) > 1 and all(cue("task").search(fold(each)) for each in tasks):
        return _without(tasks, done, "，" if is_chinese else " and ")
    if match := _LIST.fullmatch(fold(task)):
        things = list(filter(None, _BETWEEN_THINGS.split(task[match.start("things") :])))
        left = _without(things, done, "、" if is_chinese else ", ")
        return left and task[: match.start("things")] + left
    return None


def _without(parts: list[str], done: str, joint: str) -> str | None:
    left = [
        part
        for part in parts
        if not (is_specific(part) and max(share_found(part, done), share_found(done, part)) >= 0.75)
    ]
    return joint.join(left) if 0 < len(left) < len(parts) else None
