"""The few things that a caption can ask of its file: to import it, or to be reminded of what it says."""

from understanding.text import blank, fold, pattern
from understanding.when.phrase import LEAD_FIELDS, TIME_FIELDS, When
from understanding.when.scan import find

_ASKS_TO_IMPORT = pattern(
    r"(?:please |pls |(?:can|could) you )?/?(?:import|add|load|bring in)"
    r"(?: (?:all|of|this|these|it|them|my|the|to|in|notes?|file|lists?|tasks|events|calendar|reminders|for me))*"
    r"(?:,? (?:please|pls|thanks))?"
    r"|(?:请|麻烦|帮我|把|这[些个份]|我的|文件|笔记|日历|日程|清单|都)*(?:导入|[导加]进[来去])"
    r"(?:一下|进[来去]|这[些个份]|我的|文件|笔记|日历|日程|清单|吧|,?谢谢)*"
)
_ASKS_TO_REMIND = pattern(
    r"\b(?:remind|warn|ping|nudge|alert|tell) (?:me|us)\b|\b(?:set|add) (?:a |the |an )?(?:reminder|alarm)s?\b"
    r"|don'?t let me (?:forget|miss)|\b(?:add|put) (?:this|it|these) (?:to|in|on) my \w+"
    r"|提醒(?:我们?)?|叫我|通知我|加到日[历程]"
)
_ON_THE_DAY = pattern(
    r"\b(?:on )?(?:the|that) (?:same )?day\b(?! before)|\bthat\b(?= morning| evening| afternoon)|[当那]天"
)
_WAITS_ON_SOMETHING = pattern(
    r"\b(?:when|after|once|if|next time|where|what|not|never)\b|don'?t remind|[到见]了?.{1,8}[时后]|不[用要]|别提醒"
)
_IDLE = pattern(
    r"(?:\W|\b(?:please|pls|thanks|yes|ok|and|can|could|you|of|about|for|this|that|it|these|them|both|all|just)\b)*"
)
_IDLE_IN_CHINESE = pattern(r"请|麻烦|帮我|好的?|一下|这[个些]|都|记得|到时候?|吧|谢谢")


def asks_to_import(caption: str) -> bool:
    return _ASKS_TO_IMPORT.fullmatch(fold(caption).strip(" .!?。")) is not None


def asks_to_remind(caption: str, *, and_no_more: bool = False) -> When | None:
    """How far ahead of a date that it does not give itself, or at what time of that day."""
    folded = fold(caption)
    marks = [each.span() for form in (_ASKS_TO_REMIND, _ON_THE_DAY) for each in form.finditer(folded)]
    found = find(blank(caption, [each.span() for each in _ON_THE_DAY.finditer(folded)]))
    when = found.when if found else When()
    rest = blank(folded, [*marks, *(found.spans if found else ())])
    is_counted = when.lead is not None or (_ON_THE_DAY.search(folded) if found else _ASKS_TO_REMIND.search(folded))
    if not is_counted or when.said().keys() - LEAD_FIELDS - TIME_FIELDS or _WAITS_ON_SOMETHING.search(rest):
        return None
    left = _IDLE_IN_CHINESE.sub("", rest)
    return None if and_no_more and not (left.isascii() and _IDLE.fullmatch(left)) else when
