"""What speech models write when they hear nothing: the sign-offs and credits of the videos they learnt from."""

from understanding.text import fold, pattern

_ROWS = (
    r"thanks?(?: you)?(?: (?:so|very) much| all)? for (?:watching|listening)",
    r"(?:please|don'?t forget to|like and) subscribe(?: to (?:my|our|the) channel)?",
    r"see you (?:next time|in the next (?:video|one))",
    r"(?:sub(?:title)?s|captions?|captioning|transcri\w+|translat\w+)(?: made| provided)? by .{1,60}",
    r".{0,30}amara\.org.{0,30}",
    r"and|you",
    r"(?:谢谢|感谢)(?:大家|您|你们?)?的?(?:观看|收看|收听)",
    r"请不吝点赞.{0,40}|.{0,12}点赞.{0,3}(?:订阅|转发|打赏|关注).{0,30}|请?订阅我们?的频道",
    r"(?:本|中文)?字幕(?:由|提供|志愿者|制作|组|by|:).{0,40}|.{0,8}独播剧场.{0,40}",
    r"(?:我们)?下[期集]再?见",
    r"ご視聴ありがとうございました",
    r"[(\[*♪][^)\]]{0,30}[)\]*♪]",
    r"[ ,.。!?…-]",
)
_SIGN_OFF = pattern(f"(?:{'|'.join(_ROWS)})++")


def is_noise(text: str) -> bool:
    return not text.strip() or (len(text) < 160 and _SIGN_OFF.fullmatch(fold(text)) is not None)
