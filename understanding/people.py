"""Whether two names are one person's: by spelling, whatever the script or case, and by sound."""

import os
from collections.abc import Sequence

import regex

from domain.companions import Companion
from understanding.text import Span, fold, has_han, holds_word, pattern

_AROUND = pattern(r"^(?:(?:my|our|the|dr|mr|mrs|ms|uncle|aunt|auntie)\.? )+(?=.)|^[我俺咱]们?家?的?(?=.)")
_OWN = pattern(r"^(?:my |our |[我俺咱]们?家?的?(?=..))")
_NOT_NAMES = {"me", "us", "i", "you", "我", "你", "我们"}
_SEVERAL = pattern(r"(?i) and |[,，、&]|(?<=..)[和跟与](?=..)")
_RELATIVE = pattern(r"'s\b|的|老婆|老公|儿子|女儿|[妈爸]")
_ONESELF = pattern(r"\b(?:i|my|mine)\b|(?<![帮替给诉醒跟])我(?!们|的?[妈爸爹])")
_OWNED = pattern(r"\b(?:my|mine|i'm|i am)\b|(?<![帮替给诉醒跟])我(?:的|对|是)|^我(?!们|把|已经|刚)")
_ANOTHER = pattern(r"\b(?:he|she|they|him|his|her|them|their)\b|[他她]|[帮替](?!我)")
THEIR_CLOCK = pattern(
    r"\b(?:in )?(?:his|her|their)(?: own| local)? time(?: ?zone)?\b"
    r"|按?(?:[他她]们?(?:那边|那儿|的)|对方|那边)的?(?:当地)?时间"
)
_FAMILY = (
    ("mom", "mum", "mother", "mommy", "mummy", "妈", "妈妈", "老妈", "母亲"),
    ("dad", "father", "daddy", "爸", "爹", "爸爸", "老爸", "父亲"),
    ("wife", "老婆", "媳妇", "太太"),
    ("daughter", "女儿", "闺女"),
    ("姐姐", "姐"),
    ("哥哥", "哥"),
    ("弟弟", "弟"),
    ("妹妹", "妹"),
    ("husband", "老公"),
    ("grandma", "granny", "grandmother", "nan"),
    ("grandpa", "granddad", "grandad", "grandfather"),
    ("boss", "老板"),
)
_USUAL = {name: names[0] for names in _FAMILY for name in names}


def _key(name: str) -> str:
    bare = _AROUND.sub("", " ".join(fold(name).split()))
    return _USUAL.get(bare, bare)


def forms_of(name: str) -> tuple[str, ...]:
    """Folded. A relative has several."""
    return next((names for names in _FAMILY if _key(name) in names), (_key(name),))


def names_in(words: str) -> list[str]:
    return [name.strip() for name in _SEVERAL.split(words) if name.strip()]


def same_name(one: str, other: str) -> bool:
    """ "Sam" is "Sam Lee", as a contact card has him, but not "Samsung" or "Sam's wife"."""
    short, long = sorted((_key(one), _key(other)), key=len)
    return short == long or (holds_word(long, short) and not _RELATIVE.search(long))


def called(name: str, companions: Sequence[Companion]) -> list[Companion]:
    """Those whose very name it is or, failing any, whose name it is a part of."""
    name = name.lstrip("@")
    exactly = [each for each in companions if _key(name) in map(_key, each.names)]
    return exactly or [each for each in companions if any(same_name(name, own) for own in each.names)]


def ways_to_write(name: str) -> set[str]:
    """Folded, as others may write it: a first name alone, or another word for the same relative."""
    whole = " ".join(fold(name).split())
    first = whole.split(" ")[0] if not _AROUND.match(whole) else ""
    return {each for each in (whole, first, *forms_of(name)) if len(each) > 1 or has_han(each)} - _NOT_NAMES


def places_of(name: str, folded: str) -> list[Span]:
    edges = ("(?<![a-z])", "(?![a-z])") if name.isascii() else ("", "")
    return [each.span() for each in pattern(regex.escape(name).join(edges)).finditer(folded)]


def is_named_in(name: str, text: str) -> bool:
    return any(places_of(each, fold(text)) for each in ways_to_write(name))


def speaks_of_oneself(text: str, rather_than: str) -> bool:
    """ "I took my pills", and not "I gave Mum her pills"."""
    return bool(_ONESELF.search(fold(text))) and not speaks_of(text, rather_than)


def speaks_of(text: str, name: str) -> bool:
    return is_named_in(name, text) or bool(_ANOTHER.search(fold(text)))


def tells_of_ones_own(text: str) -> bool:
    """ "My locker code is 12", and not "I moved the spare key"."""
    return bool(_OWNED.search(fold(text)))


def as_addressed(name: str, whom: Companion | None) -> str:
    """ "my mum" is "mum", and "ben" is "Ben" if that is how he writes it."""
    spelt = (each for each in (whom.names if whom else ()) if same_name(name, each))
    return next(spelt, None) or name[len(name) - len(_OWN.sub("", fold(name))) :]


def sound_alike(one: str, other: str) -> bool:
    return has_han(one) == has_han(other) and _sound(_key(one)) == _sound(_key(other))


def _sound(name: str) -> str:
    if not has_han(name):
        from jellyfish import metaphone

        return metaphone(name) or name
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # names are not phrases, and that table is large
    from pypinyin import lazy_pinyin

    return " ".join(lazy_pinyin(name))
