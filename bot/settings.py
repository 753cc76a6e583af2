"""Settings, from the environment or `.env`. `.env.example` explains each."""

import os
import re
from pathlib import Path
from socket import gethostname
from typing import Annotated, Any, Literal
from unicodedata import normalize
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError
from tzlocal import get_localzone_name

from bot import network
from bot.channels.base import Misconfigured
from storage import postgres_url
from understanding import embedding, speech
from understanding.when.zones import zone_named


def _plain(value: Any) -> Any:
    return normalize("NFKC", value).strip() if isinstance(value, str) else value


def _listed(value: Any, shape: str, example: str) -> Any:
    if not isinstance(value, str):
        return value
    entries = re.split(r"[\s,;、]+", re.sub(r"\s*:\s*", ":", _plain(value).lower()))
    for entry in filter(None, entries):
        if not re.fullmatch(shape, entry):
            raise ValueError(f"{entry!r} should look like {example}")
    return frozenset(filter(None, entries))


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must begin with http:// or https://")
    return url.rstrip("/")


def _machine_zone() -> str:
    try:
        return ZoneInfo(get_localzone_name() or "UTC").key
    except (KeyError, ValueError):
        return "UTC"


Url = Annotated[str, AfterValidator(_web_address)]
Proxy = Annotated[str, AfterValidator(network.proxy_url)]
Source = Annotated[Literal["local", "api", "off"], BeforeValidator(str.lower)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    telegram_bot_token: SecretStr | None = None
    telegram_api_url: Url = "https://api.telegram.org"

    feishu_app_id: str | None = None
    feishu_app_secret: SecretStr | None = None
    feishu_api_url: Url = "https://open.feishu.cn"

    kept_http_port: int | None = Field(default=None, ge=1, le=65535)
    kept_http_host: str = "127.0.0.1"
    kept_public_url: Url | None = None

    kept_database_url: str = Field(default_factory=lambda: f"sqlite://{user_data_path('kept') / 'kept.db'}")
    kept_timezone: str = Field(default_factory=_machine_zone)
    kept_allowed_users: Annotated[frozenset[str], NoDecode] = frozenset()
    kept_log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"

    kept_llm_model: str | None = None
    kept_llm_timeout: float = Field(default=20, gt=0)
    kept_llm_daily_limit: int = Field(default=500, ge=1)
    kept_llm_links: bool = True
    kept_llm_vision: bool = False
    kept_llm_extra_body: dict[str, Any] = {}
    openai_api_key: SecretStr | None = None
    openai_base_url: Url | None = None

    kept_speech: Source = "local"
    kept_speech_model: str | None = None
    kept_speech_base_url: Url | None = None
    kept_speech_api_key: SecretStr | None = None

    kept_embeddings: Source = "local"
    kept_embeddings_model: str | None = None
    kept_embeddings_base_url: Url | None = None
    kept_embeddings_api_key: SecretStr | None = None

    kept_ocr: Annotated[Literal["local", "off"], BeforeValidator(str.lower)] = "local"

    kept_calendar_minutes: float = Field(default=15, gt=0, le=1440)
    kept_calendar_hosts: Annotated[frozenset[str], NoDecode] = frozenset()

    kept_geocoder_url: Url | None = None
    kept_overpass_url: Url | None = None
    kept_gcj02_sources: Annotated[frozenset[str], NoDecode] = frozenset()

    all_proxy: Proxy | None = None
    https_proxy: Proxy | None = None
    http_proxy: Proxy | None = None
    no_proxy: str = ""
    hf_endpoint: Url | None = None

    _as_typed = field_validator("*", mode="before")(_plain)

    @field_validator("kept_timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if zone := zone_named(name):
            return zone
        raise ValueError(f"{name!r} is not a time zone; try one like Asia/Shanghai or Europe/London")

    @field_validator("kept_database_url")
    @classmethod
    def _usable_database(cls, url: str) -> str:
        return database_url(url)

    @field_validator("kept_allowed_users", mode="before")
    @classmethod
    def _listed_users(cls, value: Any) -> Any:
        return _listed(value, r"telegram:\d+|feishu:\w+", "telegram:123 (a numeric id) or feishu:ou_x")

    @field_validator("kept_gcj02_sources", mode="before")
    @classmethod
    def _listed_sources(cls, value: Any) -> Any:
        return _listed(value, r"(telegram|feishu|owntracks|replay)(:(pin|live))?", "feishu or telegram:pin")

    @field_validator("kept_calendar_hosts", mode="before")
    @classmethod
    def _listed_hosts(cls, value: Any) -> Any:
        return _listed(
            value,
            r"[\w.-]+(/\d+)?|[\da-f]*:[\da-f]*:[\da-f:]*(/\d+)?",
            "cloud.home.arpa or 192.168.1.0/24, with no port",
        )

    @property
    def web_url(self) -> str | None:
        if self.kept_public_url or self.kept_http_port is None:
            return self.kept_public_url
        host = gethostname() if self.kept_http_host in ("0.0.0.0", "::") else self.kept_http_host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.kept_http_port}"

    @property
    def speech_model(self) -> str:
        return self.kept_speech_model or (speech.DEFAULT_MODEL if self.kept_speech == "local" else "gpt-transcribe")

    @property
    def embeddings_model(self) -> str:
        default = embedding.DEFAULT_MODEL if self.kept_embeddings == "local" else "text-embedding-3-small"
        return self.kept_embeddings_model or default

    def secrets(self) -> list[str]:
        values = [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]
        for proxy in filter(None, (self.all_proxy, self.https_proxy, self.http_proxy)):
            values += filter(None, [password := urlsplit(proxy).password, unquote(password or "")])
        url = self.kept_database_url
        return values + (postgres_url.parse(url).secrets if url.startswith("postgres://") else [])


def database_url(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    if scheme.lower() == "sqlite" and rest and ":memory:" not in rest:
        return f"sqlite://{Path(rest).expanduser().resolve()}"
    if scheme.lower() in ("postgres", "postgresql") and separator:
        postgres_url.parse(url)
        return f"postgres://{rest}"
    raise ValueError("must look like sqlite:///absolute/path.db or postgres://user:password@host/name")


def load() -> Settings:
    """It also puts the proxy and the mirror into the environment, where libraries look for them."""
    settings = _read()
    network.use_proxies(
        {"https": settings.https_proxy or settings.all_proxy, "http": settings.http_proxy or settings.all_proxy},
        settings.no_proxy,
        servers=[
            url for name, url in settings if url and name.endswith(("_url", "_endpoint")) and url.startswith("http")
        ],
    )
    if settings.hf_endpoint:
        os.environ["HF_ENDPOINT"] = settings.hf_endpoint  # which the hub's client reads once, on import
    return settings


def _read() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise Misconfigured(f"{str(first['loc'][0]).upper()}: {first['msg'].removeprefix('Value error, ')}") from None
    except SettingsError:
        raise Misconfigured("KEPT_LLM_EXTRA_BODY: must be a JSON object") from None
    except UnicodeError:
        raise Misconfigured(".env is not UTF-8 text. Save it again as UTF-8.") from None
