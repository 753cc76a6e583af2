"""Only the feed on loopback is ever asked. Other addresses are classified, and neither resolved nor contacted."""

import asyncio
import gzip
from ipaddress import ip_address

import pytest
from aiohttp import web

from tests.support.fake_feed import SECRET
from understanding import feeds
from understanding.feeds import Calendars, FeedTrouble, address_in, is_public

LOOPBACK = Calendars(["127.0.0.1"])


async def trouble(calendars, url):
    with pytest.raises(FeedTrouble) as raised:
        await calendars.fetch(url)
    assert SECRET not in repr(raised.value) and raised.value.__cause__ is None
    return raised.value.key


def test_which_addresses_are_public():
    private = """127.0.0.1 0.0.0.0 10.0.0.8 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 fe80::1
    fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.8 ::10.0.0.8 64:ff9b::10.0.0.8 2002:a00:8::"""
    assert not [each for each in private.split() if is_public(ip_address(each))]
    assert all(is_public(ip_address(each)) for each in ("93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"))


def test_the_operator_allows_a_network_and_no_more():
    calendars = Calendars(["cloud.home.arpa", "192.168.1.0/24"])
    assert calendars.may_reach(ip_address("192.168.1.7")) and not calendars.may_reach(ip_address("192.168.2.7"))


def test_only_a_web_address_is_taken():
    assert address_in("<webcal://Example.test/A.ics> my work one") == "https://Example.test/A.ics"
    assert address_in("file:///calendar.ics") is None


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_loopback_is_refused_unless_it_is_allowed(feed, host):
    url = feed.url.replace("127.0.0.1", host)
    assert await trouble(Calendars(), url) == "not_public" and not feed.requests
    assert await Calendars(["127.0.0.0/8", "::1"]).fetch(url) == feed.body
    assert feed.requests[0].host.startswith(host)


async def test_a_redirect_is_held_to_the_same_rule(feed):
    feed.redirect(feed.url)
    assert await trouble(Calendars(["localhost"]), feed.url.replace("127.0.0.1", "localhost")) == "not_public"
    assert len(feed.requests) == 1
    feed.redirect(feed.url.replace("http:", "ftp:"))
    assert await trouble(LOOPBACK, feed.url) == "not_public"


async def test_redirects_are_followed_a_few_times(feed):
    async def moved(_request):
        feed.instead = None
        return web.Response(status=301, headers={"Location": "/elsewhere.ics"})

    feed.instead = moved
    assert await LOOPBACK.fetch(feed.url) == feed.body and feed.requests[-1].path == "/elsewhere.ics"
    feed.redirect(feed.url)
    assert await trouble(LOOPBACK, feed.url) == "no_answer" and len(feed.requests) == 2 + 1 + feeds.MOST_REDIRECTS


@pytest.mark.parametrize("is_packed", [False, True])
async def test_the_size_is_limited_also_when_unpacked(feed, is_packed):
    async def give(request):
        body = b" " * (feeds.LARGEST_BYTES + int(request.query["over"]))
        packed = {"body": gzip.compress(body, 1), "headers": {"Content-Encoding": "gzip"}}
        return web.Response(**(packed if is_packed else {"body": body}))

    feed.instead = give
    assert len(await LOOPBACK.fetch(f"{feed.url}?over=0")) == feeds.LARGEST_BYTES
    assert await trouble(LOOPBACK, f"{feed.url}?over=1") == "too_large"


async def test_a_server_that_drips_is_given_up_on(feed, monkeypatch):
    async def drip(request):
        await (response := web.StreamResponse()).prepare(request)
        for _ in range(100):
            await response.write(b" ")
            await asyncio.sleep(0.05)
        return response

    feed.instead = drip
    monkeypatch.setattr(feeds, "LONGEST_SECONDS", 0.5)
    assert await trouble(LOOPBACK, feed.url) == "no_answer"


async def test_a_proxy_is_used_unless_the_name_is_excepted(feed, monkeypatch):
    monkeypatch.setenv("http_proxy", feed.root)
    monkeypatch.setenv("no_proxy", "localhost")
    calendars = Calendars(["127.0.0.1", "::1"])
    for url in (feed.url, feed.url.replace("127.0.0.1", "localhost")):
        await calendars.fetch(url)
    assert [each.raw_path.startswith("http") for each in feed.requests] == [True, False]
