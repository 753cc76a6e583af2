"""Voice notes as text: Whisper on this machine, or a transcription API."""

import asyncio
import io
import wave
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from understanding.models.loading import BackgroundLoad
from understanding.models.store import ModelUnavailable, model_folder

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Samples = NDArray[np.float32]
DEFAULT_MODEL = "openai/whisper-small"
RATE = 16_000
LONGEST_SECONDS = 300
WINDOW_SECONDS = 30  # what Whisper hears at once


class BrokenAudio(Exception):
    pass


class TooLong(Exception):
    pass


class Transcriber(Protocol):
    async def transcribe(self, audio: bytes, hints: Sequence[str]) -> str:
        """Empty for silence. Raises BrokenAudio, TooLong or ModelUnavailable."""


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
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    windows: list[list[int]] = []
    for span in get_speech_timestamps(samples, VadOptions(max_speech_duration_s=WINDOW_SECONDS - 1)):
        if windows and span["end"] - windows[-1][0] <= WINDOW_SECONDS * RATE:
            windows[-1][1] = span["end"]
        else:
            windows.append([span["start"], span["end"]])
    return [samples[start:end] for start, end in windows]


class LocalWhisper:
    def __init__(self, model: str) -> None:
        self.model = model
        self.loading = BackgroundLoad(self.load)
        self._whisper: Any = None
        self._worker = ThreadPoolExecutor(1)  # notes queue here, and leave the default pool to text

    def load(self) -> None:
        from faster_whisper import WhisperModel

        self._whisper = WhisperModel(str(model_folder(self.model, "whisper")), device="cpu", compute_type="int8")

    async def transcribe(self, audio: bytes, hints: Sequence[str]) -> str:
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

    async def transcribe(self, audio: bytes, hints: Sequence[str]) -> str:
        from openai import OpenAIError, omit

        from understanding.llm.reader import explain

        samples = await asyncio.to_thread(decode, audio)
        if not samples.size or np.abs(samples).max() < 1e-3:
            return ""
        try:
            # WAV is the one format that every server takes.
            result = await self._client.audio.transcriptions.create(
                model=self.model,
                file=("voice.wav", as_wav(samples)),
                response_format="json",
                prompt=", ".join(hints) or omit,
            )
            return result.text.strip()
        except (OpenAIError, AttributeError, ValueError) as error:
            raise ModelUnavailable(f"transcription failed: {explain(error)}") from None


def as_wav(samples: Samples) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return buffer.getvalue()
