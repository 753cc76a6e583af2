"""Voice notes as text: Whisper on this machine, or a transcription API."""

import asyncio
import io
import time
import wave
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from understanding.models.loading import BackgroundLoad
from understanding.models.store import DownloadFailed, ModelUnavailable, is_here, model_folder
from understanding.models.voice_activity import FRAME, chances_of_voice

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Samples = NDArray[np.float32]
DEFAULT_MODEL = "openai/whisper-small"
RATE = 16_000
LONGEST_SECONDS = 300
WINDOW_SECONDS = 30  # what Whisper hears at once
VOICE_BEGINS, VOICE_ENDS = 0.5, 0.35  # chances
PAUSE_SECONDS, MARGIN_SECONDS = 2, 0.4
RETRY_WITHIN_SECONDS = 30


class BrokenAudio(Exception):
    pass


class TooLong(Exception):
    pass


class StillArriving(Exception):
    """The local model is being downloaded, or will be again. The same note can be tried later."""


class Transcriber(Protocol):
    def require(self) -> None:
        """Raises StillArriving or ModelUnavailable if it is no use fetching a note yet."""

    async def transcribe(self, audio: bytes, hints: Sequence[str]) -> str:
        """Empty for silence. Raises BrokenAudio, TooLong, StillArriving or ModelUnavailable."""


def decode(audio: bytes) -> Samples:
    """The length that a sender claims is not trusted: decoding stops at the limit."""
    import av

    resampler = av.AudioResampler(format="flt", layout="mono", rate=RATE)
    pieces, length = [], 0
    try:
        # A playlist posing as audio must not make FFmpeg open files or addresses.
        with av.open(io.BytesIO(audio), mode="r", options={"protocol_whitelist": "none"}) as container:
            for frame in container.decode(audio=0):
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray()[0])
                    length += piece.samples
                if length > (LONGEST_SECONDS + 1) * RATE:
                    raise TooLong
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise BrokenAudio from error
    if not pieces:
        raise BrokenAudio
    return np.asarray(np.concatenate(pieces), np.float32)


def speech_in(samples: Samples) -> list[Samples]:
    """The stretches with a voice in them, each short enough for Whisper. It invents words for silence."""
    chances, margin = chances_of_voice(samples), int(MARGIN_SECONDS * RATE)
    longest = (WINDOW_SECONDS * RATE - 2 * margin) // FRAME
    windows: list[list[int]] = []
    for start, end in _voiced(chances):
        if windows and end - windows[-1][0] <= longest:
            windows[-1][1] = end
            continue
        while end - start > longest:
            # Cut where a voice is least likely, so as to fall between words.
            cut = start + longest // 2 + int(chances[start + longest // 2 : start + longest].argmin())
            windows.append([start, cut])
            start = cut
        windows.append([start, end])
    starts, ends = {start for start, _ in windows}, {end for _, end in windows}
    return [
        samples[max(0, start * FRAME - margin * (start not in ends)) : end * FRAME + margin * (end not in starts)]
        for start, end in windows
    ]


def _voiced(chances: Samples) -> list[list[int]]:
    """Runs of frames, which only a long pause ends."""
    runs: list[list[int]] = []
    for frame in np.flatnonzero(chances >= VOICE_ENDS).tolist():
        if runs and frame == runs[-1][1]:
            runs[-1][1] += 1
        elif chances[frame] < VOICE_BEGINS:
            continue
        elif runs and (frame - runs[-1][1]) * FRAME < PAUSE_SECONDS * RATE:
            runs[-1][1] = frame + 1
        else:
            runs.append([frame, frame + 1])
    return runs


class LocalWhisper:
    def __init__(self, model: str) -> None:
        self.model = model
        self.loading = BackgroundLoad(self.load)
        self._whisper: Any = None
        self._worker = ThreadPoolExecutor(1)  # notes queue here, and leave the default pool to text

    def load(self) -> None:
        from faster_whisper import WhisperModel

        self._whisper = WhisperModel(str(model_folder(self.model, "whisper")), device="cpu", compute_type="int8")

    def require(self) -> None:
        if not self.loading.is_ready and not is_here(self.model):
            self.loading.start()
            failure = self.loading.last_failure
            if failure is None or isinstance(failure, DownloadFailed):
                raise StillArriving(str(failure or f"{self.model} is being downloaded"))
            raise ModelUnavailable(str(failure))

    async def transcribe(self, audio: bytes, hints: Sequence[str]) -> str:
        self.require()
        loop = asyncio.get_running_loop()
        windows = await loop.run_in_executor(self._worker, lambda: speech_in(decode(audio)))
        if windows:
            await self.loading.wait()
        return " ".join(
            [await loop.run_in_executor(self._worker, self.hear, window, hints) for window in windows]
        ).strip()

    def hear(self, window: Samples, hints: Sequence[str] = ()) -> str:
        """One pass of the encoder serves both to find the language and to decode; the library's own path takes two."""
        from faster_whisper.audio import pad_or_trim
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        whisper = self._whisper
        encoded = whisper.encode(pad_or_trim(whisper.feature_extractor(window)[:, :-1]))
        language = whisper.model.detect_language(encoded)[0][0][0][2:-2] if whisper.model.is_multilingual else None
        tokenizer = Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, task="transcribe", language=language)
        prompt = whisper.get_prompt(tokenizer, [], without_timestamps=True, hotwords=", ".join(hints))
        (result,) = whisper.model.generate(
            encoded,
            [prompt],
            beam_size=5,
            max_length=min(whisper.max_length, 2 * len(prompt) + 60 + 24 * len(window) // RATE),  # cuts a loop short
            suppress_tokens=list(get_suppressed_tokens(tokenizer, [-1]) or ()),
            return_scores=True,
            return_no_speech_prob=True,
        )
        is_noise = result.no_speech_prob > 0.6 and result.scores[0] < -1
        return "" if is_noise else str(tokenizer.decode(result.sequences_ids[0])).strip()


class TranscriptionApi:
    def __init__(self, client: "AsyncOpenAI", model: str) -> None:
        self.model = model
        self._client = client

    def require(self) -> None:
        pass

    async def transcribe(self, audio: bytes, hints: Sequence[str]) -> str:
        from openai import OpenAIError, omit

        from understanding.models.refusals import explain, patiently

        samples = await asyncio.to_thread(decode, audio)
        if not samples.size or np.abs(samples).max() < 1e-3:
            return ""
        try:
            # WAV is the one format that every server takes.
            result = await patiently(
                lambda: self._client.audio.transcriptions.create(
                    model=self.model,
                    file=("voice.wav", as_wav(samples)),
                    response_format="json",
                    prompt=", ".join(hints) or omit,
                ),
                time.monotonic() + RETRY_WITHIN_SECONDS,
            )
            return result.text.strip()
        except (OpenAIError, AttributeError, ValueError) as error:
            raise ModelUnavailable(f"transcription failed: {explain(error)}") from error


def as_wav(samples: Samples) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return buffer.getvalue()
