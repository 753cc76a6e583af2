"""The words of a text that matter for finding it again, in spaced English and unspaced Chinese."""

from itertools import pairwise

from Stemmer import Stemmer

from understanding.text import HAN, fold, pattern

_RUN = pattern(rf"(?P<han>{HAN}+)|[a-z0-9À-ӿ]+(?:'[a-z]+)?|[぀-ヿ가-힣]")
_ENGLISH_FILLER = """a about after again all already am an and any are as at be been being but by can could did do does
done for from get had has have he her here hers him his how i if im in is it its just me my no not now of off on one or
our please she should so some still than that the their them then there these they thing this those to up us was we
were what whats when where wheres which who whom whos why will with would you your"""
_CHINESE_FILLER = pattern(
    r"什么时候|是什么|是多少|怎么样|在哪[里儿]?|哪[里儿个些天]?|什么|多少|怎么|来着|一下|已经|刚才|刚刚|提前|那个|这个|那条|我们|告诉我"
    r"|[的了吗呢吧啊呀我你他她它是在把就都也还又再和跟啥谁]"
)
_IRREGULAR = {
    "bought": "buy", "paid": "pay", "sent": "send", "took": "take", "taken": "take", "fed": "feed", "rang": "call",
    "phoned": "call", "told": "tell", "wrote": "write", "written": "write", "met": "meet", "gave": "give",
    "brought": "bring", "went": "go", "ran": "run", "ate": "eat", "drank": "drink", "made": "make", "saw": "see",
    "spoke": "speak", "left": "leave", "pw": "password", "mum": "mom", "meds": "medicine", "parked": "park car",
}  # fmt: skip
_FILLER = frozenset(_ENGLISH_FILLER.split())
_stemmer = Stemmer("english", 0)  # no cache: it would hold forgotten words

# They say what is done rather than to what, so they are weak evidence that two texts mean the same task.
_LIGHT_ENGLISH = """buy pay send take call pick got go make give ask tell finish book check order drop hand submit reply
wait back came answer arrive over end out"""
_LIGHT_CHINESE = "买取拿带交寄发送接打问给找去约订写做洗收开看吃喝办回复过完好掉上出到来说等要用个天今"
LIGHT_WORDS = frozenset([*_LIGHT_CHINESE, *_stemmer.stemWords(_LIGHT_ENGLISH.split())])
LIGHT_WEIGHT = 0.2
NAMED = 0.7  # the share of the user's words that a memory must hold for them to name it


def words(text: str) -> list[str]:
    """Stems, and single Chinese characters."""
    return terms(text, pairs=False)


def terms(text: str, *, pairs: bool = True) -> list[str]:
    """With pairs of characters too, which stand in for Chinese words without a dictionary."""
    found: list[str] = []
    for run in _RUN.finditer(_CHINESE_FILLER.sub(" ", fold(text))):
        if run["han"]:
            found += [*run[0], *map("".join, pairwise(run[0] if pairs else ""))]
        elif (word := run[0].partition("'")[0]) not in _FILLER:
            found += _stemmer.stemWords(_IRREGULAR.get(word, word).split())
    return found


def is_specific(text: str) -> bool:
    return not LIGHT_WORDS.issuperset(words(text))


def share_found(wanted: str, within: str) -> float:
    """How much of what `wanted` names is in `within`, from 0 to 1."""
    weights = {word: LIGHT_WEIGHT if word in LIGHT_WORDS else 1.0 for word in words(wanted)}
    present = set(words(within))
    return sum(weight for word, weight in weights.items() if word in present) / (sum(weights.values()) or 1)


def words_in_common(one: str, other: str) -> int:
    """Stems and pairs of characters that tell something: a single character is in too many words."""
    return sum(len(term) > 1 and term not in LIGHT_WORDS for term in set(terms(one)) & set(terms(other)))
