"""Whether a calendar's event is the one that the user named, or is with someone."""

from domain.memory import Booking
from understanding.activities import bare
from understanding.keywords import NAMED, is_specific, share_found
from understanding.people import same_name
from understanding.text import fold, has_han, holds_word, keep_case, pattern

_SPAN = r"(?:[\d一两二三四五六七八九十半]+个?半?(?:小时|钟头|分钟|天|周|刻钟?))"
_ANCHOR = pattern(
    r"\b(?:before|ahead of|prior to) (?!and\b|to\b)(?:(?:my|the|our|i|we) )*(?P<name>[^,.!?]+?)"
    r"(?= (?:to|remind|on|tomorrow|so|starts?|begins?|leaves|departs|takes off|i need|please)\b|[,.!?]|$)"
    rf"|(?:^|[,。 ]|提醒我在?|记得在?)(?:我的?|在)?(?P<name>(?:(?!提醒我)[^,。 ])+?)"
    rf"(?:开始|出发)?(?:[之以]?前的?(?:{_SPAN}|一?晚)|的?提前)"
)
# What people call a thing, and what a calendar may call it.
_KINDS = [
    (pattern(said), pattern(written))
    for said, written in (
        (
            r"flight|fly|plane|take.?off|(?:航班|[坐赶]?飞机|起飞|登机)+",
            r"(?i:flight|\bfly\b)|✈|航班|飞[往机]|^(?:[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{2,4}\b"
            r"|\b[A-Z]{3} ?(?:-|→|>|to) ?[A-Z]{3}\b",
        ),
        (
            r"train|(?:坐|赶|高铁|火车|动车|发车)+",
            r"(?i:\btrain\b|\brail|eurostar|amtrak)|高铁|[火动列]车|\b[GDC]\d{2,4}\b",
        ),
        (r"dentist(?: appointment)?|看牙医?|牙医", r"(?i:dent(?:ist|al)|orthodont|hygienist)|牙|口腔"),
        (r"(?:doctor(?:'?s)?|gp)(?: appointment)?|看病|看医生", r"(?i:doctor|\bdr\b|\bgp\b|clinic)|医|门诊|复[诊查]"),
    )
]
_NOT_THERE = pattern(
    r"\b(?:ooo|out of office|away|off|on leave|holiday|vacation|birthday|prep(?:are)?|for|about|re)\b"
    r"|休假|请假|出差|生日"
)
_ASKING = pattern(r"\b(?:time|next|day|start\w*|begin\w*|long)\b|几点|几号|星期几|周几|下次|时间|开始")


def anchor_in(quote: str) -> str:
    """The flight, in "check in an hour before my flight"."""
    found = _ANCHOR.search(fold(quote))
    return quote[slice(*found.span("name"))] if found else ""


def asked_for(question: str) -> str:
    return _ASKING.sub(" ", fold(question))


def fit(name: str, booking: Booking) -> float:
    """0 if it is not that event, and up to 1 as its title says no more than the name."""
    name, title = bare(name).strip(" ?"), booking.title
    plain = pattern(r"^(?:\b(?:my|the|our|when|is|what)\b|我的?| )*|[是 ]*(?:什么时候)?$").sub("", name)
    if any(said.fullmatch(plain) and written.search(keep_case(title)) for said, written in _KINDS):
        return 1
    if not is_specific(name) or share_found(name, " ".join([title, *booking.people])) < NAMED:
        return 0
    return share_found(title, name)


def is_with(name: str, booking: Booking) -> bool:
    """Invited, or named in its title as someone who is there: not in "Sam's birthday" or "Sam away"."""
    if booking.is_all_day:
        return False
    if any(same_name(name, each) for each in booking.people):
        return True
    title, called = fold(booking.title), fold(name)
    before, _, after = title.partition(called)
    is_met = before.endswith(("with ", "w/ ", "和", "跟", "与", "见")) or not _NOT_THERE.search(
        before + " " + after[:12]
    )
    is_a_word = holds_word(title, called, shortest=1 if has_han(called) else 2)
    return is_a_word and is_met and not after.startswith(("'s", "的"))
