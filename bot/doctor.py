"""`kept doctor`: tries each configured piece, and says in a line what works or how to mend it."""

import asyncio
import io
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import numpy as np

from bot import health
from bot.channels.base import Misconfigured
from bot.network import proxies_in_use
from bot.settings import Settings
from bot.wiring import Models, feishu_for, models_for, telegram_for
from domain.messages import ChannelError
from storage import copies, troubles, users
from storage.database import DatabaseInUse, DatabaseProblem, open_database, sqlite_path
from understanding import speech
from understanding.commands import Keep
from understanding.documents.scanner import Scanner, Unreadable
from understanding.embedding import LocalEmbedder
from understanding.models.runtime import FOR_AUDIO, FOR_MODELS, FOR_PICTURES, lacking
from understanding.models.store import ModelUnavailable
from understanding.situation import Situation

SAMPLE = "Remind me to water the plants tomorrow at 9"
PROXY_WAITS_SECONDS, LONGEST_COMPLAINT = 5, 400


class Off(Exception):
    """The text says how to turn it on."""


@dataclass(frozen=True)
class Finding:
    piece: str
    state: Literal["ok", "off", "FAILED"]
    detail: str

    @property
    def is_fault(self) -> bool:
        return self.state == "FAILED"

    def __str__(self) -> str:
        return f"{self.state:7}{self.piece:12}{self.detail}"


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    async with models_for(settings) as models:
        checks: dict[str, Callable[[], Awaitable[str]]] = {
            "database": lambda: _database(settings),
            "pings": lambda: _pings(settings),
            "proxy": _proxy,
            "telegram": lambda: _telegram(settings),
            "feishu": lambda: _feishu(settings),
            "model": lambda: _model(settings, models),
            "speech": lambda: _speech(settings, models),
            "embeddings": lambda: _embeddings(settings, models),
            "reader": lambda: _reader(models),
            "pictures": lambda: _pictures(models),
        }
        for piece, check in checks.items():
            try:
                yield Finding(piece, "ok", await check())
            except Off as off:
                yield Finding(piece, "off", str(off))
            except (Misconfigured, ChannelError) as problem:
                yield Finding(piece, "FAILED", str(problem))


async def _database(settings: Settings) -> str:
    url = settings.kept_database_url
    if (path := sqlite_path(url)) and path.is_file() and (damage := await asyncio.to_thread(copies.damage_in, path)):
        mend = f"Check KEPT_DATABASE_URL, or restore a copy from {copies.folder_of(path)}."
        raise Misconfigured(f"{path} is damaged ({damage}). {mend}")
    try:
        async with open_database(url) as database:
            return f"{database.path or 'PostgreSQL'}{'' if await users.has_owner() else ', with no owner yet'}"
    except DatabaseInUse:
        return "in use by a running Kept"
    except DatabaseProblem as problem:
        raise Misconfigured(f"{str(problem).rstrip('.')}. Check KEPT_DATABASE_URL.") from None


async def _pings(settings: Settings) -> str:
    """With what a running Kept has lately found wrong."""
    now = datetime.now(UTC)
    try:
        async with open_database(settings.kept_database_url, only_to_look=True):
            is_late, seen = await health.has_overdue_ping(now), await troubles.seen_since(now - 3 * health.LOOK_EVERY)
    except Exception:
        raise Off("Not checked, since the database cannot be read.") from None
    if is_late and "overdue" not in seen:
        raise Misconfigured("A ping is over five minutes late. Is Kept running?")
    if faults := [health.described(each) for each in seen if each != health.MODEL]:
        raise Misconfigured(" ".join(faults))
    return "none is late"


async def _telegram(settings: Settings) -> str:
    if (channel := telegram_for(settings)) is None:
        raise Off("Set TELEGRAM_BOT_TOKEN to a token from @BotFather.")
    try:
        await channel.open()
    finally:
        await channel.close()
    return "the token is accepted"


async def _feishu(settings: Settings) -> str:
    if (channel := feishu_for(settings)) is None:
        raise Off("Set FEISHU_APP_ID and FEISHU_APP_SECRET; docs/feishu.md has the steps.")
    try:
        await channel.open()
        await channel.check_events()
        await channel.check_quota()
    finally:
        await channel.close()
    return "the app is accepted, and offered a long connection"


async def _proxy() -> str:
    if not (proxies := proxies_in_use()):
        raise Off("Connections are direct. Set ALL_PROXY to use a proxy.")
    for url in dict.fromkeys(proxies.values()):
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        try:
            async with asyncio.timeout(PROXY_WAITS_SECONDS):
                _, writer = await asyncio.open_connection(parts.hostname, port)
        except (OSError, UnicodeError):
            raise Misconfigured(f"Nothing answers at {url}. Check ALL_PROXY, HTTPS_PROXY and HTTP_PROXY.") from None
        writer.close()
    if proxies.get("https") == proxies.get("http"):
        return proxies["https"]
    return ", ".join(f"{proxies.get(scheme, 'none')} for {scheme} addresses" for scheme in ("https", "http"))


async def _model(settings: Settings, models: Models) -> str:
    if (llm := models.interpreter.llm) is None:
        raise Off("The built-in reader serves. Set KEPT_LLM_MODEL to use a language model.")
    from understanding.llm.reader import ModelFailed
    from understanding.models.refusals import Trouble

    began = time.monotonic()
    try:
        commands = await llm.read(Situation(text=SAMPLE, said_at=datetime.now(UTC), zone=ZoneInfo("UTC")))
    except ModelFailed as failure:
        reason = (llm.trouble is Trouble.MODEL and await llm.problem()) or failure
        names = "KEPT_LLM_MODEL, KEPT_LLM_TIMEOUT, OPENAI_BASE_URL and OPENAI_API_KEY"
        raise Misconfigured(f"{llm.model}: {reason}. Check {names}.{_complaint(failure, settings)}") from None
    if not any(isinstance(each, Keep) for each in commands):
        raise Misconfigured(f'{llm.model} found nothing to keep in "{SAMPLE}". Name an abler one in KEPT_LLM_MODEL.')
    return f"{llm.model} read a sample message in {time.monotonic() - began:.1f} s"


def _complaint(failure: Exception, settings: Settings) -> str:
    """Only here are a server's own words shown, since it was sent a sample and nothing of a user's."""
    from understanding.models.refusals import complaint_in

    words = complaint_in(failure.__cause__)
    for secret in settings.secrets():
        words = words.replace(secret, "[secret]") if len(secret) > 3 else words
    return f' It said: "{"".join(filter(str.isprintable, words))[:LONGEST_COMPLAINT]}"' if words else ""


async def _speech(settings: Settings, models: Models) -> str:
    if (transcriber := models.transcriber) is None:
        if reason := lacking(FOR_AUDIO):
            raise Off(f"{reason} Kept cannot decode voice notes without it.")
        if reason := lacking(FOR_MODELS):
            raise Off(f"{reason} Set KEPT_SPEECH to api to take voice notes.")
        raise Off("Set KEPT_SPEECH to local or api to take voice notes.")
    tone = (0.1 * np.sin(np.arange(speech.RATE) / 6)).astype(np.float32)
    try:
        if isinstance(transcriber, speech.LocalWhisper):
            await transcriber.loading.wait()
        await transcriber.transcribe(speech.as_wav(tone), [])
    except ModelUnavailable as error:
        advice = _how_to_mend(error, "KEPT_SPEECH", is_local=settings.kept_speech == "local")
        raise Misconfigured(advice + _complaint(error, settings)) from None
    return f"{settings.speech_model} {'loads' if settings.kept_speech == 'local' else 'took a sample sound'}"


async def _embeddings(settings: Settings, models: Models) -> str:
    if (embedder := models.embedder) is None:
        if reason := lacking(FOR_MODELS):
            raise Off(f"{reason} Search goes by keywords alone, unless KEPT_EMBEDDINGS is api.")
        raise Off("Search goes by keywords alone. Set KEPT_EMBEDDINGS to local or api.")
    try:
        if isinstance(embedder, LocalEmbedder):
            await embedder.loading.wait()
        vector, _ = await embedder.embed([SAMPLE, "护照在书房抽屉"])  # a server may take one text and fail on a batch
    except ModelUnavailable as error:
        advice = _how_to_mend(error, "KEPT_EMBEDDINGS", is_local=isinstance(embedder, LocalEmbedder))
        raise Misconfigured(advice + _complaint(error, settings)) from None
    return f"{embedder.model}, {len(vector)} dimensions"


async def _reader(models: Models) -> str:
    if (tagger := models.interpreter.tagger) is None:
        reason = lacking(FOR_MODELS) or "It needs KEPT_EMBEDDINGS=local, with the default model."
        raise Off(f"The built-in reader knows plain forms only. {reason}")
    try:
        await tagger.loading.wait()
    except ModelUnavailable as error:
        raise Misconfigured(f"{error}. Check the network (HF_ENDPOINT names a mirror).") from None
    return "the trained reader loads"


async def _pictures(models: Models) -> str:
    from PIL import Image, ImageDraw

    if not (scanner := models.scanner) or not (scanner.has_ocr or scanner.see):
        reason = lacking(*FOR_PICTURES) or "KEPT_OCR is off."
        raise Off(f"{reason} Only a PDF's own text is read, unless KEPT_LLM_VISION is true.")
    card = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(card).text((30, 70), SAMPLE, "black", font_size=36)
    card.save(packed := io.BytesIO(), "PNG")
    # Alone, so that OCR does not stand in for a model that cannot see.
    tried = Scanner(has_ocr=False, see=scanner.see) if scanner.see else scanner
    try:
        is_read = "plants" in (await tried.read(packed.getvalue())).text
    except Unreadable:
        is_read = False
    finally:
        await tried.close()
    if not is_read:
        raise Misconfigured(f"A sample picture was not read. Check {'KEPT_LLM_VISION' if scanner.see else 'KEPT_OCR'}.")
    return f"{'the language model' if scanner.see else 'local OCR'} read a sample picture"


def _how_to_mend(error: ModelUnavailable, prefix: str, *, is_local: bool) -> str:
    others = "and the network (HF_ENDPOINT names a mirror)" if is_local else f"{prefix}_BASE_URL and {prefix}_API_KEY"
    return f"{error}. Check {prefix}_MODEL{' ' if is_local else ', '}{others}."
