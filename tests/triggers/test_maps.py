"""The real HTTP client, against map servers on loopback."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from storage.tables import PlaceRow
from tests.support.chat import Chat
from tests.support.servers import eventually, serving
from tests.support.walking import HOME, OFFICE, near, pings_at
from understanding.places.maps import Maps

SHOP = near(HOME, 800)


class MapServer:
    def __init__(self):
        self.app = web.Application()
        self.app.router.add_get("/search", self._search)
        self.app.router.add_post("/interpreter", self._interpret)
        self.asked, self.trouble, self.is_slow = [], [], False

    async def _search(self, request):
        self.asked.append(dict(request.query) | {"agent": request.headers["User-Agent"]})
        await asyncio.sleep(600 * self.is_slow)
        found = (
            [{"lat": SHOP["lat"], "lon": SHOP["lon"], "display_name": "IKEA"}] if request.query["q"] == "IKEA" else []
        )
        return self.trouble.pop(0) if self.trouble else web.json_response(found)

    async def _interpret(self, request):
        self.asked.append((await request.post())["data"])
        return (
            self.trouble.pop(0) if self.trouble else web.json_response({"elements": [{"type": "way", "center": SHOP}]})
        )


@pytest.fixture
async def server():
    fake = MapServer()
    async with serving(fake.app) as fake.url:
        yield fake


@pytest.fixture
def chat(database, models, server):
    return Chat(database, replace(models, maps=Maps(server.url, f"{server.url}/interpreter", gap_seconds=0)))


async def test_a_name_is_looked_up_once_around_a_rounded_position(chat, server):
    await pings_at(chat, (31.2034, 121.4071))
    _, found = await chat.send(text="when I get to IKEA buy hooks")
    assert "OpenStreetMap" in found.text
    assert [len(await pings_at(chat, *where)) for where in ((OFFICE, 0), (HOME, 800))] == [0, 1]
    (asked,) = server.asked
    assert asked["agent"].startswith("kept-bot/") and "31.2034" not in str(asked)
    assert [float(each) for each in asked["viewbox"].split(",")] == pytest.approx([121.15, 30.95, 121.65, 31.45])
    await chat.say("/forget 1")
    assert await PlaceRow.all().count() == 0


async def test_shops_of_a_kind_are_fetched_by_area_shared_and_matched_locally(chat, server):
    for user in ("me", "other"):
        await chat.say("buy plasters at any pharmacy", user=user)
        await chat.send(location=near(HOME, 30, live=True), user=user)
    assert [ping.texts for ping in await pings_at(chat, HOME, 790)] == [["buy plasters"]]
    assert len(server.asked) == 1 and '"amenity"="pharmacy"](around:3000,31.2,121.4)' in server.asked[0]
    await pings_at(chat, OFFICE)
    assert len(server.asked) == 2


async def test_not_found_is_said(chat):
    await pings_at(chat, HOME)
    _, told = await chat.send(text="when I get to Narnia say hello")
    assert "The map has no “Narnia”" in told.text


@pytest.mark.parametrize("said", ["when I get to IKEA buy hooks", "buy plasters at any pharmacy"])
@pytest.mark.parametrize("status", [403, 429, 200])
async def test_trouble_is_not_not_found_and_is_tried_again(chat, server, said, status, caplog):
    server.trouble += [web.Response(status=status, text="<html>busy</html>") for _ in range(2)]
    await pings_at(chat, HOME)
    _, told = await chat.send(text=said)
    assert "isn't answering" in told.text
    assert all("has no" not in each.text for each in await chat.wait(minutes=9))
    assert len(await pings_at(chat, HOME, 800)) == 1
    assert "IKEA" not in caplog.text


async def test_a_slow_server_delays_no_ping(bot, telegram, server):
    server.is_slow = True
    bot.settings["KEPT_GEOCODER_URL"] = server.url
    telegram.message(location={"latitude": HOME[0], "longitude": HOME[1]})
    telegram.message(text="when I get to IKEA buy hooks")
    await bot.start()
    await eventually(lambda: server.asked)
    telegram.message(text="in 1 second call Ida")
    await telegram.shows("⏰ call Ida")
    assert telegram.containing("isn't answering") == []
