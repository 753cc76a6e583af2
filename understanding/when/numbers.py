"""Numbers as they are spoken."""

from understanding.text import any_of

_EN_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_EN_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_EN_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_EN_SMALL.split())}
_TENS = {word: 10 * value for value, word in enumerate(_EN_TENS.split(), 2)}
_ORDINALS = {word: value for value, word in enumerate(_EN_ORDINALS.split())} | {"thirtieth": 30}
_EN_VALUES = _SMALL | _TENS | _ORDINALS | {"oh": 0, "o": 0}

EN_DIGIT = any_of(list(_SMALL)[1:10])
EN_HOUR = any_of(list(_SMALL)[1:13])
EN_TEN_AND_UP = rf"(?:{any_of(_TENS)}(?:[ -]?{EN_DIGIT})?|{any_of(list(_SMALL)[10:])})"
EN_NUMBER = rf"(?:{EN_TEN_AND_UP}|{EN_DIGIT})"
EN_ORDINAL = (
    rf"(?:\d{{1,2}}(?:st|nd|rd|th)|(?:twenty|thirty)[ -]?{any_of(list(_ORDINALS)[1:10])}|{any_of(_ORDINALS)}|thirtieth)"
)

_ZH_DIGITS = dict(zip("零一二三四五六七八九两俩仨", (*range(10), 2, 2, 3), strict=True))
_ZH_POWERS = {"十": 10, "百": 100, "千": 1000}
_ZH_TENS = {"廿": 20, "卅": 30}
ZH_DIGIT = "[一二三四五六七八九]"
ZH_UNDER_100 = rf"(?:(?<!\d)\d{{1,2}}(?!\d)|(?:[二三四五六七八九]?十|[廿卅]){ZH_DIGIT}?|零?{ZH_DIGIT}|[两零])"
ZH_NUMBER = (
    rf"(?:(?<![\d.])\d{{1,4}}(?:\.\d{{1,2}})?|[一两二三四五六七八九]百(?:零?{ZH_UNDER_100})?|{ZH_UNDER_100}|[俩仨])"
)


def english(words: str) -> int:
    """A cardinal or an ordinal under 100, in words or digits."""
    if words[0].isdigit():
        return int(words.rstrip("stndrh"))
    for tens, value in _TENS.items():
        if words.startswith(tens) and words != tens:
            return value + _EN_VALUES[words.removeprefix(tens).lstrip(" -")]
    return sum(_EN_VALUES[word] for word in words.replace("-", " ").split())


def chinese(words: str) -> int:
    """Counted (二十三), or read out digit by digit (二零二七), or in digits."""
    if words.isascii():
        return int(words)
    total = digits = 0
    for character in words:
        if character in _ZH_POWERS:
            total, digits = total + (digits or 1) * _ZH_POWERS[character], 0
        elif character in _ZH_TENS:
            total += _ZH_TENS[character]
        else:
            digits = digits * 10 + (_ZH_DIGITS[character] if character in _ZH_DIGITS else int(character))
    return total + digits
