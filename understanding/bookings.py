"""Which of a calendar's events the user means by a name, and which are with someone."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from zoneinfo import ZoneInfo

from domain import bookings
from domain.memory import Booking
from understanding.activities import bare
from understanding.keywords import LIGHT_WORDS, NAMED, is_specific, share_found, words
from understanding.people import forms_of, same_name
from understanding.text import HAN, fold, has_han, holds_word, keep_case, pattern, without
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period
from understanding.when.phrase import DAY_FIELDS, When
from understanding.when.scan import find

LOOSELY_NAMED, LOOSELY_WITHIN = 0.5, timedelta(days=14)  # "the review" is not the pay review in autumn
ANY_TIME = When()

MEETING = pattern(
    r"\b(?:meeting|call|review|stand-?up|sync|1[:-]1|one.on.one|interview|retro\w*|planning|workshop|demo|catch.?up"
    r"|all.hands|kick-?off|session|appointment|class|lesson)s?\b|会|评审|面试|复盘|课|一对一"
)
# What people call a thing, and what a calendar may call it.
_KINDS = [
    (pattern(said), pattern(written))
    for said, written in (
        (
            r"\b(?:flight|fly(?: out)?|plane|takes?.?off|boarding|land(?:s|ing)?)\b|航班|[坐赶]?飞机|起飞|登机|落地|飞",
            r"(?i:flight|\bfly\b)|✈|航班|飞|^(?!FY|[QH]\d)(?:[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{2,4}\b"
            r"|\b[A-Z]{3} ?(?:-|→|>|to) ?[A-Z]{3}\b",
        ),
        (
            r"\btrain\b|[坐赶]?(?:高铁|火车|动车)(?:开车?|检票)?|发车|到站",
            r"(?i:\btrain\b|\brail\b|eurostar|amtrak)|高铁|[火动列]车|\b[GDC]\d{1,4}\b",
        ),
        (r"\bdentist\b|看牙医?|牙医", r"(?i:\bdent(?:ist|al)|orthodont|hygienist)|牙|口腔"),
        (r"\b(?:doctor(?:'?s)?|gp)\b|看病|看医生", r"(?i:doctor|\bdr\b|\bgp\b|clinic)|医|门诊|复[诊查]"),
        (r"\b(?:1[:-]1|(?:one|1).on.(?:one|1))\b|一对一", r"(?i:\b1[:-]1\b|\b(?:one|1).?on.?(?:one|1)\b)|一对一|1对1"),
        (r"\bstand.?up\b", r"(?i:\bstand.?up\b)"),
        (r"吃?(?:[午中晚]饭|[午晚聚]餐|饭局)|吃饭", r"饭|餐|宴"),
    )
]
# They say that it is an event, or which end of it, and not which event.
_GENERAL = pattern(
    r"\b(?:meetings?|calls?|sessions?|appointments?|appt|event|next|upcoming|see(?:ing)?|meet|go(?:ing)?|head"
    r"|start(?:s|ed)?|begins?|leaves?|departs?|departure|out)\b"
    r"|下一?[次个场]|[这那][次个场]|会议|开会|散会|见[面到完]?|开始|出发|参加|下课"
    rf"|^[ 我的]*[开去上做]|(?<={HAN}{{2}})会(?= *$)"
)
_ITS = pattern(r"'s\b")
# "After I call the dentist" is not the appointment.
_AN_ERRAND = pattern(
    r"^(?:i|we)(?:'ve)? (?!(?:see|meet|fly|land|leave|go|head|board|have|talk|speak|get|start|take|catch)\b)"
    r"(?P<verb>[a-z]+)|^[ 我]*(?P<verb>预?[订约]|买)"
)
_NEXT = pattern(r"\bnext\b|下一?[次个场]")
_A_MEETING = pattern(r"\b(?:meeting|call|appointment)\b|会")
# They come round daily, so with no day said they are today's.
_DAILY = pattern(r"(?:breakfast|lunch|dinner|work|school|class|bed|吃?[早午中晚]?[饭餐]|[上下]?[班课]|放学)")
_TO_PREPARE = pattern(r"\b(?:prep\w*|book|buy|cancell?ed)\b|准备|预?订|买|已取消")
_NOT_THERE = pattern(
    r"\b(?:ooo|out of office|away|(?<!-)off|on leave|holiday|vacation|pto|birthday)\b|休假|请假|出差|生日"
)
_SPOKEN_OF = pattern(r"(?:\b(?:for|about|re):? |给|帮|替|关于)$")
_ASKING = pattern(r"\b(?:time|day|long)\b|几点|几号|星期几|周几|时间")
_SPAN = r"(?:[\d一两二三四五六七八九十半]+个?半?(?:小时|钟头|分钟|天|周|刻钟?))"
_ANCHOR = pattern(
    r"\b(?:before|ahead of|prior to) (?!and\b|to\b)(?P<name>[^,.!?]+?)"
    r"(?= (?:to|remind|so|i need|please)\b|[,.!?]|$)"
    rf"|(?:^|[,。 ]|提醒我在?|记得在?)(?P<name>(?:(?!提醒我)[^,。 ])+?)(?:[之以]?前的?(?:{_SPAN}|一?晚)|的?提前)"
)


def anchor_in(quote: str) -> str:
    """ "My flight", in "check in an hour before my flight"."""
    found = _ANCHOR.search(fold(quote))
    return quote[slice(*found.span("name"))] if found else ""


def asked_for(question: str) -> str:
    return _ASKING.sub(" ", fold(question))


class Events:
    """Those that are not over, the soonest first."""

    def __init__(self, among: Sequence[Booking], now: datetime, zone: ZoneInfo) -> None:
        self.coming, self._now, self._zone = (
            [each for each in among if max(each.starts_at, each.ends_at) > now],
            now,
            zone,
        )

    @cached_property
    def _by_words(self) -> dict[tuple[str, str], list[Booking]]:
        """By title, and by that with its people. A repeat is judged once."""
        found: dict[tuple[str, tuple[str, ...]], list[Booking]] = {}
        for each in self.coming:
            found.setdefault((each.title, each.people), []).append(each)
        return {(keep_case(title), fold(" ".join([title, *people]))): own for (title, people), own in found.items()}

    def called(self, name: str, when: When = ANY_TIME, *, share: float = NAMED) -> list[Booking]:
        """The soonest first. The name may say when it is, as "tomorrow's standup" does."""
        if (found := self._called(name, when, share)) or not (said := find(name, describing=True)):
            return found
        rest = without(name, [*said.spans, *(each.span() for each in _ITS.finditer(fold(name)))])
        return [] if said.when.repeats else self._called(rest, said.when.overridden_by(when), share)

    def _called(self, name: str, when: When, share: float) -> list[Booking]:
        name = bare(name).replace("完", "")  # 看完牙 is 看牙
        core = " ".join(_GENERAL.sub(" ", name).split())
        is_any_meeting = not is_specific(core.replace("会", "")) and bool(_A_MEETING.search(name))
        is_daily = is_any_meeting or _DAILY.fullmatch(core.removeprefix("my ").removeprefix("the "))
        if is_daily and not when.has_day and not _NEXT.search(name):
            when = replace(when, days_ahead=0)
        wanted, ranked = _Name(name, core), list[tuple[float, Booking]]()
        for (title, whole), own in self._by_words.items():
            fit = float(_is_a_meeting(own[0])) if is_any_meeting else wanted.fit(title, whole, share)
            near = self._now + LOOSELY_WITHIN
            is_any_day = fit > LOOSELY_NAMED or when.has_day
            ranked += (
                [(fit, each) for each in self._then(own, when) if is_any_day or each.starts_at < near] if fit else []
            )
        # One of that very name comes before those that only hold it, unless it is far off.
        is_exact = any(fit == 1 and each.starts_at < self._now + LOOSELY_WITHIN for fit, each in ranked)
        return sorted((each for fit, each in ranked if fit == 1 or not is_exact), key=lambda each: each.starts_at)

    def shared_with(self, names: Collection[str], when: When = ANY_TIME) -> list[Booking]:
        theirs = (own for own in self._by_words.values() if any(is_with(name, own[0]) for name in names))
        return sorted((each for own in theirs for each in self._then(own, when)), key=lambda each: each.starts_at)

    def _then(self, among: list[Booking], when: When) -> list[Booking]:
        if not when.said():
            return among
        today = self._now.astimezone(self._zone).date()
        try:
            if when.has_day:
                among = bookings.between(among, *Period(when.only(DAY_FIELDS)).bounds(today, self._zone))
            return [each for each in among if Period(when).fits_the_clock(each.starts_at.astimezone(self._zone).time())]
        except ImpossibleTime:
            return []


class _Name:
    def __init__(self, name: str, core: str) -> None:
        self._name, self._core = name, core
        self._kinds = [(written, said.sub(" ", core)) for said, written in _KINDS if said.search(core)]
        self._starts = [each[:3] for each in words(core) if each not in LIGHT_WORDS]

    def fit(self, title: str, whole: str, share: float) -> float:
        """0 if it is not that event, and up to 1 as its title says no more than the name."""
        rest = next((rest for written, rest in self._kinds if written.search(title)), None)
        if rest is None and 2 * sum(each in whole for each in self._starts) <= len(self._starts):
            return 0  # nearly all, and cheaply
        if _TO_PREPARE.search(fold(title)) and not _TO_PREPARE.search(self._name):
            return 0
        if (errand := _AN_ERRAND.match(self._name)) and not share_found(errand["verb"], title):
            return 0
        if rest is not None and (not is_specific(rest) or _holds(whole, rest, share)):
            return 1
        if any(not is_specific(rest) for _, rest in self._kinds):  # "my train" is no training
            return 0
        is_away = self._core != self._name.strip() and _NOT_THERE.search(fold(title))  # "my call with Sam", "Sam OOO"
        if not _holds(whole, self._core, share) or (is_away and not _NOT_THERE.search(self._name)):
            return 0
        return max(share_found(_GENERAL.sub(" ", fold(title)), self._name), 0.1)


def _holds(whole: str, name: str, share: float) -> bool:
    """Chinese characters that lie scattered through a title are not a name in it."""
    pairs = [each for each in pairwise(words(name)) if all(map(has_han, each))]
    is_together = not pairs or any(pattern(".?".join(each)).search(whole) for each in pairs)
    return is_together and share_found(name, whole) >= share


def _is_a_meeting(booking: Booking) -> bool:
    return not booking.is_all_day and bool(booking.people or MEETING.search(fold(booking.title)))


def is_with(name: str, booking: Booking) -> bool:
    """Invited, or named in its title as someone who is there: not in "Sam's birthday" or "Sam away"."""
    if booking.is_all_day:
        return False
    title = fold(booking.title)
    named = (each for each in forms_of(name) if holds_word(title, each, shortest=1 if has_han(each) else 2))
    if (called := max(named, key=len, default=None)) is None:
        return any(same_name(name, each) for each in booking.people)
    before, _, after = title.partition(called)
    if _TO_PREPARE.search(before) or _SPOKEN_OF.search(before):
        return False
    if after.startswith("'s"):
        return before.endswith(("at ", "@ ")) or any(same_name(name, each) for each in booking.people)
    is_joined = before.endswith(("with ", "w/ ", "和", "跟", "与", "见", "陪"))
    return is_joined or not (after.startswith("的") or _NOT_THERE.search(f"{before} {after[:16]}"))
