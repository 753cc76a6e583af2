"""Reads a PostgreSQL URL as libpq does. Every connection is made from that one reading."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

CONNECT_SECONDS = 10
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
_FOR_ASYNCPG = {
    *_FILES, "user", "password", "dbname", "passfile", "service", "options", "application_name", "sslmode",
    "sslpassword", "sslnegotiation", "ssl_min_protocol_version", "ssl_max_protocol_version", "target_session_attrs",
    "krbsrvname", "gsslib",
}  # fmt: skip
# Tuning that asyncpg has no way to set, and that a connection works without.
_IGNORED = {
    "keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout", "sslsni",
    "sslcompression", "client_encoding", "fallback_application_name", "load_balance_hosts",
}  # fmt: skip
_URL = re.compile(r"\w+://(?:(?P<login>[^/]*)@)?(?P<hosts>[^/?]*)(?:/(?P<dbname>[^?]*))?(?:\?(?P<query>.*))?", re.S)
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:\[\]]*))(?::(?P<port>.*))?", re.S)
_ESCAPING = "In a password, write / as %2F"


@dataclass(frozen=True)
class PostgresUrl:
    hosts: list[str]  # with none, and with no ports, the PG* variables and libpq's defaults apply
    ports: list[int]
    connect_seconds: int | None
    parameters: dict[str, str] = field(repr=False)

    @property
    def where(self) -> str:
        hosts = ",".join(f"[{host}]" if ":" in host else host for host in self.hosts) or "the default host"
        return f"{hosts}:{','.join(map(str, self.ports))}" if self.ports else hosts

    @property
    def secrets(self) -> list[str]:
        return [self.parameters[name] for name in ("password", "sslpassword") if name in self.parameters]

    async def connect(self, *_from_the_pool: object, patience: int = CONNECT_SECONDS, **_its_defaults: object) -> Any:
        import asyncpg

        seconds = self.connect_seconds or patience
        try:
            return await asyncpg.connect(
                f"postgres://?{urlencode(self.parameters)}",
                host=self.hosts or None,
                port=self.ports or None,
                timeout=seconds,
            )
        except TimeoutError:
            raise ConnectionError(f"no answer in {seconds} s") from None
        except (asyncpg.InternalClientError, AttributeError, OSError) as error:
            if cause := self._unnamed_cause(error):
                raise ConnectionError(cause) from None
            raise

    def _unnamed_cause(self, error: Exception) -> str | None:
        """What asyncpg's own error leaves out."""
        if isinstance(error, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted ({error.verify_message.rstrip('.')}); see sslmode and sslrootcert"
        if isinstance(error, OSError):
            files = [name for name in _FILES if name in self.parameters]
            if lost := [name for name in files if not Path(self.parameters[name]).is_file()]:
                return f"{lost[0]} names no file: {self.parameters[lost[0]]}"
            is_about_a_file = files and isinstance(error, ssl.SSLError | PermissionError)
            return f"TLS failed with this {' and '.join(files)} ({error})" if is_about_a_file else None
        if isinstance(error, AttributeError) or "NoneType" in str(error):
            return None if "password" in self.parameters else "it wants a password, and the URL has none"
        return str(error)


def parse(url: str) -> PostgresUrl:
    """Raises ValueError, with words that follow "The URL" and hold no part of a password."""
    given = _keywords(url)
    hosts, ports = (given.pop(name).split(",") if name in given else [] for name in ("host", "port"))
    if not all(re.fullmatch(r"[0-9]{0,5}", port) and 0 < int(port or 1) < 2**16 for port in ports):
        raise ValueError(f"has a port that is not a number from 1 to 65535. {_ESCAPING}")
    if "" in hosts or (len(ports) > 1 and len(ports) != len(hosts)):
        raise ValueError("must give one host for each port in its list")
    if not re.fullmatch(r"[0-9]{1,6}", seconds := given.pop("connect_timeout", "0")):
        raise ValueError("has a connect_timeout that is not a number of seconds")
    _settle_tls(given)
    if unknown := sorted(given.keys() - _FOR_ASYNCPG - _IGNORED):
        raise ValueError(f"has a parameter that Kept cannot use: {unknown[0]}")
    parameters = {name: value for name, value in given.items() if name in _FOR_ASYNCPG}
    return PostgresUrl(hosts, [int(port or 5432) for port in ports], int(seconds) or None, parameters)


def _keywords(url: str) -> dict[str, str]:
    """Each part under libpq's name for it. The query overrides the rest, and + is no space."""
    parts = _URL.fullmatch(url)
    if not parts or "@" in (parts["dbname"] or ""):
        raise ValueError(f"must look like postgres://user:password@host/name. {_ESCAPING}")
    user, _, password = (parts["login"] or "").partition(":")
    hosts, ports = [], []
    for each in parts["hosts"].split(","):
        if not (host := _HOST.fullmatch(each)):
            raise ValueError("has a host that cannot be read. An IPv6 address looks like [::1]:5432")
        hosts.append(host["ipv6"] or host["name"])
        ports.append(host["port"] or "")
    given = {"user": user, "password": password, "dbname": parts["dbname"], "host": ",".join(hosts)}
    given["port"] = ",".join(ports) if any(ports) else ""
    for pair in filter(None, (parts["query"] or "").split("&")):
        name, equals, value = pair.partition("=")
        if not equals or not re.fullmatch(r"[\w.-]+", name):
            raise ValueError(f"must have name=value pairs after its ?. {_ESCAPING}")
        given[name] = value
    return {name: unquote(value) for name, value in given.items() if value}


def _settle_tls(given: dict[str, str]) -> None:
    """Rewrites what asyncpg does not know as an sslmode and an sslrootcert."""
    if short := given.pop("ssl", "").lower():
        modes = {"true": "require", "1": "require", "false": "disable", "0": "disable"}
        given.setdefault("sslmode", modes.get(short, short))
    if given.get("sslmode", "prefer") not in _SSL_MODES:
        raise ValueError(f"has an sslmode that is not one of {', '.join(_SSL_MODES)}")
    if given.pop("gssencmode", "") == "require":
        raise ValueError("asks for gssencmode=require, which Kept cannot do. Use sslmode")
    if given.pop("channel_binding", "") == "require":
        # asyncpg cannot bind. Checking the certificate keeps out the same impostor.
        given["sslmode"] = "verify-full"
        given.setdefault("sslrootcert", "system")
    if given.get("sslrootcert") == "system":
        import certifi

        given["sslmode"] = "verify-full"  # anyone can get a public certificate for some other name
        given["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()
