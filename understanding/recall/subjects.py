"""What a fact is about, and the projects that a text names."""

from collections.abc import Collection

from understanding.recall.clues import is_relative, words_for
from understanding.text import fold, keep_case, pattern

_NOT_THE_SUBJECT = pattern(r"\b(?:my|our|the|new|current)\b|'s\b|^(?:我们?家?|现在)|新?的|(?<=.)现在|-")
_NOT_THE_VALUE = pattern(r"\b(?:my|our|the|is|are|now|still|kept)\b|'s\b|^我|[的是放搁里了还]|现在|[ ,.。!:]")


def topic_of(subject: str, attribute: str, people: Collection[str]) -> tuple[str, str] | None:
    """The same for "my wifi password" and "password for the Wi-Fi", but not for "my son's". None if it has none."""
    if not subject or not attribute:
        return None
    words = _NOT_THE_SUBJECT.sub("", fold(subject)).split()
    key, attribute = "".join(sorted(words) if subject.isascii() else words), fold(attribute).strip()
    # "Sam is in sales" and "Sam is in Berlin" may both hold.
    is_someones_place = attribute == "whereabouts" and (is_relative(key) or key in map(fold, people))
    return None if is_someones_place else (key, attribute)


def same_value(one: str, other: str) -> bool:
    return _NOT_THE_VALUE.sub("", fold(one)) == _NOT_THE_VALUE.sub("", fold(other))


def projects_in(text: str) -> list[str]:
    return [text[slice(*match.span("name"))] for match in words_for("project").finditer(keep_case(text))]
