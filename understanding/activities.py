"""Whether two wordings are of one activity: 开完周会 and 周会开完了, "I file the report" and "file the report"."""

from understanding.keywords import is_specific, share_found
from understanding.text import fold, pattern

_OVER = pattern(
    r"结束|完成|终于|总算|每次"
    r"|\b(?:finish\w*|over|ends?|ended|wrap(?:s|ped)? up|finally|every|each|complete\w*|through)\b"
)
ALIKE = 0.7


def bare(words: str) -> str:
    return _OVER.sub(" ", fold(words))


def same_activity(one: str, other: str) -> bool:
    """Either may say less than the other."""
    one, other = bare(one), bare(other)
    return is_specific(one) and is_specific(other) and max(share_found(one, other), share_found(other, one)) >= ALIKE


def is_that_task(activity: str, task: str) -> bool:
    """Stricter: 周会 is not 改周会议程, though one holds the other."""
    activity, task = bare(activity), bare(task)
    return is_specific(activity) and share_found(activity, task) >= ALIKE and share_found(task, activity) >= 0.5
