"""Logging that holds no secret and no words of a user's."""

import logging
import sys
import traceback
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

OURS = ("bot", "handlers", "understanding", "storage")


class Discreet(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secrets = [form for secret in secrets if len(secret) > 3 for form in (secret, quote(secret))]

    def formatException(self, details: Any) -> str:
        """Where it happened and its type. An exception's own text may quote a message or a row."""
        kind, _, trace = details
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


class _CurrentStderr(logging.Handler):
    """The terminal chat swaps the stream, to keep lines off the prompt."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            print(self.format(record), file=sys.stderr, flush=True)
        except OSError:
            self.handleError(record)


def configure(level: str, secrets: Iterable[str]) -> None:
    handler = _CurrentStderr()
    handler.setFormatter(Discreet(secrets))
    # Libraries stay at WARNING: below it they print URLs with tokens, queries and payloads.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    for name in OURS:
        logging.getLogger(name).setLevel(level)
