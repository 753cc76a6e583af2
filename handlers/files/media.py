"""Fetching what the user sent, and turning a voice note into its transcript or the reason why there is none."""

import logging
from typing import Literal

from domain.messages import LARGEST_BYTES, ChannelError, Refused, Voice
from domain.user import User
from handlers.services import Platform
from understanding.models.store import ModelUnavailable
from understanding.noise import is_noise
from understanding.speech import LONGEST_SECONDS, BrokenAudio, TooLong, Transcriber
from understanding.text import clean, in_script

log = logging.getLogger(__name__)


class Unheard(Exception):
    def __init__(self, key: str, *, may_pass: bool = False) -> None:
        self.key = key  # in the catalogue
        self.may_pass = may_pass


async def download(
    platform: Platform, reference: str, size: int | None, kind: Literal["voice", "file", "picture"]
) -> bytes:
    try:
        data = await platform.fetch(reference) if (size or 0) <= LARGEST_BYTES else None
    except ChannelError as error:
        raise Unheard(f"{kind}_not_fetched", may_pass=not isinstance(error, Refused)) from error
    if data is None or len(data) > LARGEST_BYTES:
        raise Unheard(f"{kind}_too_long")
    return data


async def transcript_of(
    voice: Voice, user: User, platform: Platform, transcriber: Transcriber | None, hints: list[str]
) -> str:
    if transcriber is None:
        raise Unheard("voice_off")
    if (voice.seconds or 0) > LONGEST_SECONDS:
        raise Unheard("voice_too_long")
    try:
        transcriber.require()
        audio = await download(platform, voice.reference, voice.size, "voice")
        text = clean(await transcriber.transcribe(audio, hints))
    except TooLong:
        raise Unheard("voice_too_long") from None
    except BrokenAudio:
        raise Unheard("voice_broken") from None
    except ModelUnavailable as error:
        log.warning("A voice note could not be transcribed: %s", error)
        raise Unheard("voice_unavailable", may_pass=True) from error
    if is_noise(text):
        raise Unheard("not_heard")
    return in_script(text, traditional=user.traditional)
