"""Whether an edit of a message mends only its words. Mending a typo must undo no Done, pause or later correction."""

from dataclasses import replace

from understanding.commands import Command, Keep
from understanding.situation import Situation
from understanding.text import fold, pattern
from understanding.when.scan import find

_WORD = pattern(r"[a-z0-9:']+|[^ -~]")


def compared(commands: tuple[Command, ...], situation: Situation) -> tuple[Command, ...]:
    """Each thing whose words changed is held against the one that stood in its place."""
    keeps = [each for each in commands if isinstance(each, Keep)]
    unchanged = {quote for quote, _ in situation.edits} & {each.quote for each in keeps}
    olds = [old for old in situation.edits if old[0] not in unchanged]
    pairs = zip(olds, [each for each in keeps if each.quote not in unchanged], strict=False)
    reworded = [new for (quote, label), new in pairs if _only_rewords(quote, label, new)]
    return tuple(
        replace(each, only_rewords=True) if isinstance(each, Keep) and each in reworded else each for each in commands
    )


def _only_rewords(old_quote: str, old_label: str, new: Keep) -> bool:
    def beside_the_label(quote: str, label: str) -> list[str]:
        return [word for word in _WORD.findall(fold(quote)) if word not in _WORD.findall(fold(label))]

    if beside_the_label(old_quote, old_label) == beside_the_label(new.quote, new.label):
        return True
    before, after = find(old_quote), find(new.quote)
    return bool(before and after and before.when == after.when and not new.conditions)
