"""The words that would change a time, had they been understood."""

from collections.abc import Sequence

from understanding.text import Span, blank, pattern
from understanding.when.english_words import MEASURE, MONTH, PART, UNIT, WEEKDAY
from understanding.when.numbers import EN_NUMBER, EN_ORDINAL

_ENGLISH = (
    rf"(?:{EN_NUMBER}|{EN_ORDINAL}|{WEEKDAY}|{MONTH}|{PART}|(?![a-z]\b){UNIT}|weekend|weekday|noon|midnight|today|tonight"
    r"|tomorrow|half|quarter|past|hundred|next|last|end|mid|every|each|other|alternate|daily|weekly|twice"
    r"|monthly|except|excluding|unless|not|skip|untill?|till?|through|starting|overnight|holiday|payday|term|semester|spring|summer"
    r"|autumn|fall|winter|odd|even|off|time|diwali|eid|ramadan|hanukkah|passover|(?:before|after)$)s?"
)
_CHINESE = (
    r"[零一二两三四五六七八九十廿半几俩][零一二两三四五六七八九十个]*[点号日天周月年次分刻节]?|星期|礼拜|小时|钟头|分钟"
    r"|[每隔除周月年旬]|初.|季度|[上中下]午|[早晚]上|凌晨|[明后今]天|[节假]日?[前后]|[寒暑放]假|[节假]日|假期|学期"
    r"|[单双][号日周]|[农阴]历|提前|不用|直到|为止"
)
_TIME_LIKE = pattern(rf"[a-z]*\d+(?:[:./]\d+)*[a-z]*[点号日天周月年次分]?|\b{_ENGLISH}\b|{_CHINESE}")
_HARMLESS = pattern(
    r"\b(?:some ?time|any ?time|on time|in time|(?:my|local|our) time|all day|that day|or so|from now on"
    r"|not? later than|overnight(?= from)|b4|one more|at the latest|each time)\b"
    rf"|(?:\d[\d./]{{0,5}}|[一两二三四半]|\b{EN_NUMBER}){MEASURE}"
    r"|各?(?:提醒|叫|响)?我?一[次遍下声回]|一[直共定起]|全天|一整天|[那当]一?天|差不多|[春夏秋冬]天(?=.{1,2}月)"
)


def unused_words(text: str, folded: str, marks: Sequence[Span], used: Sequence[Span], spare: Sequence[Span]) -> str:
    """As typed. `spare` are phrases that were read and found no place."""
    rest = blank(folded, [*used, *spare], "\0")
    rest = _HARMLESS.sub(lambda words: "\0" * len(words[0]), rest)
    spans = [*spare, *(word.span() for mark in marks for word in _TIME_LIKE.finditer(rest, *mark))]
    runs: list[Span] = []
    for start, end in sorted(spans):
        if runs and not text[runs[-1][1] : start].strip():
            start = runs.pop()[0]
        runs.append((start, end))
    return " ".join(text[start:end] for start, end in runs)
