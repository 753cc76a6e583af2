"""Dates and times in plain figures: with words and Chinese numerals turned into digits, and the slips of OCR mended."""

from understanding.text import Match, fold, pattern
from understanding.when import numbers

_HAN = "[〇零一二两兩三四五六七八九十]"
_OCLOCK, _OF_A_WEEK = "[点點时時]", "[周週期拜]"
_NUMERAL = pattern(
    rf"二[〇零○Oo0]{_HAN}{{2}}(?=年)|{_HAN}+(?=月(?:{_HAN}+|\d+)[日号號])|(?<=月|[日号號][至到、]){_HAN}+(?=[日号號])"
    rf"|(?<!{_OF_A_WEEK}|第|{_HAN}(?<!{_OF_A_WEEK}.))"  # 周三十点 is ten on Wednesday
    rf"(?!(?<![午晨晚至到])一{_OCLOCK}(?![半整钟鐘]|{_HAN})){_HAN}+(?={_OCLOCK})"  # and 一点 is mostly "a little"
    rf"|(?<={_OCLOCK}){_HAN}+(?=分)|(?<=[点點])[二三四五]?十五?"
)
_HOURS = "one two three four five six seven eight nine ten eleven twelve"
_MINUTES = {"half past": 30, "quarter past": 15, "quarter after": 15, "quarter to": -15}
_SPELT = pattern(
    rf"(?i)(?<![\w:.])(?:(?P<part>{'|'.join(_MINUTES)}) "
    r"|(?=[a-z]+ [ap]m\b|\w+ (?:o.clock|in the (?:morn|aftern|even))))"
    rf"(?P<hour>{_HOURS.replace(' ', '|')}|\d\d?)\b(?: o.clock)?"
)
_CLOCK = r"(?:[01]\d|2[0-3]|\d)[:：][0-5]\d"
_SLIPS = [
    (pattern(r"(?<=\d)[Oo](?=[\d:：/.-]| ?[AaPp][Mm])|(?<=\d[:：/])[Oo](?=\d)|(?<=\d[:：]\d)[Oo](?![a-z])"), "0"),
    (pattern(r"(?<=\d[日号號点點时時]?)一(?=\d)"), "-"),
    # A lost space, before a time and after one.
    (pattern(rf"(?<=[-/. ](?:19|20)\d\d|[-/.]0\d[-/.]\d\d|(?<!\d[:：]?)0\d[-/.]\d\d)(?={_CLOCK})"), " "),
    (pattern(rf"(?<=(?<!\d[:：]?)\d{{1,4}}[-/.](?:[1-9]|[0-2]\d|3[01]))(?=\d\d[:：])(?={_CLOCK})"), " "),
    (pattern(r"(?<=(?<!\d[:：]?)\d{1,4}[-/.](?:[0-2]\d|3[01]))(?=\d[:：][0-5]\d)"), " "),
    (pattern(r"(?<=\d[:：][0-5]\d)(?=\d)"), " "),
]


def _digits(found: Match) -> str:
    said = fold(found[0]).replace("o", "零").replace("0", "零")
    is_a_year = len(said) == 4 and "十" not in said
    return "".join(str(numbers.chinese(each)) for each in (said if is_a_year else [said]))


def _clock(found: Match) -> str:
    said = found["hour"].lower()
    hour = int(said) if said.isdigit() else _HOURS.split().index(said) + 1
    hour, minute = divmod(60 * hour + _MINUTES.get((found["part"] or "").lower(), 0), 60)
    return f"{hour or 12}:{minute:02}"


def in_figures(text: str) -> str:
    text = _SPELT.sub(_clock, _NUMERAL.sub(_digits, text))
    for slip, mended in _SLIPS:
        text = slip.sub(mended, text)
    return text
