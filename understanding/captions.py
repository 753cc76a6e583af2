"""The few things that a caption can ask of its file: to import it, or to be reminded of what it says."""

from dataclasses import dataclass

from understanding.text import EDGES, blank, fold, pattern
from understanding.when.phrase import LEAD_FIELDS, TIME_FIELDS, When
from understanding.when.scan import find

_ASKS_TO_IMPORT = pattern(
    r"(?:please |pls |(?:can|could) you )?/?(?:import|add|load|bring in)"
    r"(?: (?:all|of|this|these|it|them|my|the|to|in|notes?|file|lists?|tasks|events|calendar|reminders|for me))*"
    r"(?:,? (?:please|pls|thanks))?"
    r"|(?:请|麻烦|帮我|把|这[些个份]|我的|文件|笔记|日历|日程|清单|都)*(?:导入|[导加]进[来去])"
    r"(?:一下|进[来去]|这[些个份]|我的|文件|笔记|日历|日程|清单|吧|,?谢谢)*"
)
_ASKS_TO_KEEP = pattern(
    r"(?:please |pls )?(?:(?:save|keep|remember|note|read|scan)(?: this| these| it)?(?: for me)?|fyi)"
    r"(?:,? (?:please|pls|thanks))?"
    r"|(?:请|帮我)*(?:记一?下来?|记住|存一?下|保存(?:一下)?|看一?下|识别(?:一下)?)(?:这[个些张]|吧)*"
)
_ASKS_TO_REMIND = pattern(
    r"\b(?:remind|warn|ping|nudge|alert) (?:me|us)\b|\b(?:set|add) (?:a |the |an )?(?:reminder|alarm)s?\b"
    r"|don'?t (?:let me )?(?:forget|miss)"
    r"|\b(?:add|put) (?:this |it |these )?(?:to|in|on) (?:my |the )?(?:calendar|diary|agenda)"
    r"|(?:设置?一?个?)?提醒(?:一下)?(?:我们?)?|叫我|通知我|别忘了|[添加]+[到进入]?日[历程]"
)
_ON_THE_DAY = pattern(r"\b(?:on )?(?:the|that) (?:same )?day\b(?! before| after)(?: of| itself)?|[当那]天")
_THAT_MORNING = pattern(r"(?i)\b(?:on )?(?:that (morning|afternoon|evening)|the (morning) of(?: it)?)\b")
_DECLINES = pattern(
    r"\b(?:don'?t|do not|no need to|never|stop) (?:remind|ping|set|add)|\bno reminder"
    r"|(?:不[用要必]|别|无需)再?(?:提醒|叫)"
)
_WAITS_ON_SOMETHING = pattern(r"\b(?:when|after|once|if|next time|where|what|not)\b|[到见]了?.{1,8}[时后]")
_IDLE = pattern(
    r"\b(?:please|pls|thanks|yes|ok|and|can|could|you|of|about|for|this|that|it|these|them|both|all|just|tell me)\b"
    r"|请|麻烦|帮我|好的?|一下|这[个些件]事?|都|记得|到时候?|吧|谢谢|[\0\s,.!?;:、。~-]"
)
_TASK = pattern(r"\0[\0 ,]*(?:to |(?=[㐀-鿿]))(?P<task>[^\0]+)")
_AGREES = pattern(
    r"(?:(?:yes|yeah|yep|sure|please|both|all|of them|accept|set|them|好的?|是的?|[两全]?个?都要?|全部|确认|可以)[ ,.!。]*)+"
)


@dataclass(frozen=True, kw_only=True)
class Wish:
    """To be reminded of a picture, a document or a forward."""

    when: When  # how far ahead of the document's date, or at what time of that day
    has_own_time: bool = False  # `when` is counted from now instead
    is_bare: bool = True  # it has no other words
    task: str = ""  # what follows "remind me to"


def asks_to_import(caption: str) -> bool:
    return _ASKS_TO_IMPORT.fullmatch(fold(caption).strip(" .!?。")) is not None


def only_asks_to_keep(caption: str) -> bool:
    return asks_to_import(caption) or _ASKS_TO_KEEP.fullmatch(fold(caption).strip(" .!?。")) is not None


def agrees(words: str) -> bool:
    return len(words) < 30 and _AGREES.fullmatch(fold(words)) is not None


def wish_in(caption: str) -> Wish | None:
    """None for words that stand without the document, which are the reader's to understand."""
    caption = _THAT_MORNING.sub(r"on the day in the \1\2", caption)
    folded = fold(caption)
    asking, that_day = ([each.span() for each in form.finditer(folded)] for form in (_ASKS_TO_REMIND, _ON_THE_DAY))
    found = find(blank(caption, that_day))
    when = found.when if found else When()
    rest = blank(folded, [*asking, *that_day, *(found.spans if found else ())], "\0")
    if not (asking or when.lead is not None) or _DECLINES.search(folded) or _WAITS_ON_SOMETHING.search(rest):
        return None
    is_bare = not _IDLE.sub("", rest)
    if not (asking or is_bare):
        return None
    is_counted = when.lead is not None or that_day or not found
    if not is_counted or when.said().keys() - LEAD_FIELDS - TIME_FIELDS:
        return Wish(when=when, has_own_time=True) if is_bare and asking else None
    task = None if is_bare else _TASK.search(rest)
    return Wish(when=when, is_bare=is_bare, task=caption[slice(*task.span("task"))].strip(EDGES) if task else "")
