import os
from urllib.request import getproxies, proxy_bypass

import pytest

from bot.channels.base import Misconfigured
from bot.settings import load


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    def from_dot_env(text, **environment):
        monkeypatch.setattr(os, "environ", environment)
        (tmp_path / ".env").write_text(text, "utf-8")
        return load()

    monkeypatch.chdir(tmp_path)
    return from_dot_env


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("127.0.0.1:7890", "http://127.0.0.1:7890"),
        ("HTTP://proxy.example", "http://proxy.example"),
        ("http：//127.0.0.1：7890/", "http://127.0.0.1:7890"),
        ("socks://[::1]:1080/", "socks5h://[::1]:1080"),
        ("socks5://me:p@ss@127.0.0.1:1080", "socks5h://me:p@ss@127.0.0.1:1080"),
    ],
)
def test_a_proxy_as_people_type_it_serves_both_schemes(loaded, typed, meant):
    loaded(f"export ALL_PROXY={typed}")
    assert getproxies()["https"] == getproxies()["http"] == meant


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("socks4://me:secret@127.0.0.1:1080", "must begin with"),
        ("vmess://secret", "must begin with"),
        ("socks5://me:secret@127.0.0.1", "needs a port"),
        ("http://me:secret@127.0.0.1:78900", "needs a port"),
        ("http://me:secret#1@127.0.0.1:7890", "%23"),
        ("http://me:secret", "a host and a port"),
        ("http://127.0.0.1:7890/secret.pac", "a host and a port"),
    ],
)
def test_a_malformed_proxy_is_named_with_its_cause_and_not_quoted(loaded, typed, told):
    with pytest.raises(Misconfigured, match=f"^HTTPS_PROXY: .*{told}") as refused:
        loaded("", https_proxy=typed)
    assert "secret" not in str(refused.value)


def test_a_proxy_for_one_scheme_leaves_the_other_alone_and_its_password_is_a_secret(loaded):
    settings = loaded("HTTPS_PROXY=http://me:se%2Fcret@proxy.example:3128")
    assert "http" not in getproxies() and {"se%2Fcret", "se/cret"} <= set(settings.secrets())


def test_loopback_and_what_is_listed_are_reached_directly(loaded):
    loaded("ALL_PROXY=127.0.0.1:7890\nNO_PROXY=*.feishu.example，nas\nOPENAI_BASE_URL=http://127.0.1.1:8080/v1")
    hosts = ["localhost:11434", "127.0.0.1", "127.0.1.1:8080", "open.feishu.example", "nas", "telegram.example"]
    assert [host for host in hosts if not proxy_bypass(host)] == ["telegram.example"]


def test_a_star_turns_the_proxy_off(loaded):
    loaded("ALL_PROXY=127.0.0.1:7890", no_proxy="*")
    assert getproxies() == {"no": "*"}
