"""The proxy, put into the environment in the one form that every library here reads."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies

SCHEMES = ("https", "http")
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# With socks5h the proxy looks names up, which a filtered network needs. Desktops write plain socks://.
_KINDS = {"http": "http", "https": "https", "socks": "socks5h", "socks5": "socks5h", "socks5h": "socks5h"}


def proxy_url(text: str) -> str:
    """No error quotes the text, which may hold a password."""
    kind, _, rest = text.rpartition("://")
    if (kind := kind.lower() or "http") not in _KINDS:
        raise ValueError("a proxy must begin with http://, https:// or socks5://")
    credentials, at, place = rest.rstrip("/").rpartition("@")
    if not re.fullmatch(r"[^/?#\[\]\s]*", credentials):
        raise ValueError(
            "in a proxy's user and password, write / as %2F, ? as %3F, # as %23, and likewise [ ] or a space"
        )
    found = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\])(?::(\d+))?", place, re.ASCII)
    if not found:
        raise ValueError("a proxy must end in a host and a port, as in socks5://127.0.0.1:1080")
    if not 0 < int(found[1] or (80 if kind.startswith("http") else 0)) < 65536:
        raise ValueError("a proxy needs a port from 1 to 65535, as in socks5://127.0.0.1:1080")
    return f"{_KINDS[kind]}://{credentials}{at}{place}"


def use_proxies(given: dict[str, str | None], no_proxy: str, servers: Iterable[str]) -> None:
    """`given` is by scheme. With none given, the system's own serve, as they do for any Python program."""
    chosen = given if any(given.values()) else getproxies()
    direct = _hosts_in(no_proxy)
    # Each is named, since most libraries take no range of addresses.
    local = [host for url in servers if _is_loopback(host := urlsplit(url).hostname or "")]
    proxies = {} if "*" in direct else {scheme: url for scheme in SCHEMES if (url := chosen.get(scheme))}
    values = proxies | {"no": "*" if "*" in direct else ",".join(dict.fromkeys([*LOOPBACK, *local, *direct]))}
    for name in list(os.environ):
        if re.fullmatch(r"(https?|all|no)_proxy", name, re.IGNORECASE):
            del os.environ[name]
    for scheme, value in values.items():
        os.environ[f"{scheme}_proxy"] = os.environ[f"{scheme.upper()}_PROXY"] = value


def proxies_in_use() -> dict[str, str]:
    """By scheme, without user or password."""
    return {scheme: re.sub(r"//.*@", "//", url) for scheme, url in getproxies().items() if scheme in SCHEMES}


def _hosts_in(no_proxy: str) -> list[str]:
    """What httpx would raise on, such as a range of IPv6 addresses, is passed over."""
    entries = (re.sub(r"^\w+://|^\*(?=\.)|[\[\]]|/$", "", each) for each in re.split(r"[\s,;、]+", no_proxy))
    return [each for each in entries if re.fullmatch(r"\*|[\w.-]+(:\d+|/\d+)?", each, re.ASCII) or _is_address(each)]


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host))
    return False


def _is_loopback(host: str) -> bool:
    if _is_address(host):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.endswith(".localhost")
