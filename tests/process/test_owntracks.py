"""A phone that reports every 500 m, and watches the circles that it is given."""

from contextlib import AsyncExitStack
from dataclasses import replace

import aiohttp
import pytest
from geopy.distance import geodesic

from bot.health import Health
from bot.loops.shell import Loops
from bot.web import Web
from tests.support.apps import app, become_owner, invite, last_line
from tests.support.servers import serving
from tests.support.walking import HOME, OFFICE, near, save


class Phone:
    """As the apps do, it merges waypoints by their key, and deletes those at an impossible position."""

    def __init__(self, chat, session, url):
        self.chat, self.session, self.url, self.waypoints = chat, session, url, {}

    async def post(self, kind, point, **more):
        """What it was sent."""
        report = {"_type": kind, "tst": int(self.chat.player.now.timestamp()), "acc": 10, **point, **more}
        response = await self.session.post(self.url, json=report)
        assert response.status == 200
        sent = []
        for command in await response.json():
            assert (command["_type"], command["action"]) == ("cmd", "setWaypoints")
            assert command["waypoints"]["_type"] == "waypoints"
            sent += command["waypoints"]["waypoints"]
        for each in sent:
            assert each["_type"] == "waypoint" and each["desc"] and ":" not in each["desc"]
            assert isinstance(each["rad"], int) and 0 < each["tst"] < min(report["tst"], 2**31)
            self.waypoints.pop(each["tst"], None)
            if abs(each["lat"]) <= 90:
                self.waypoints[each["tst"]] = each
        assert len(self.waypoints) <= 20
        return sent

    async def cross(self, event, name, point, known_by="wtst"):
        """What rings. The apps follow a transition with a location at the same spot."""
        (circle,) = (each for each in self.waypoints.values() if each["desc"] == name)
        key = {"wtst": circle["tst"]} if known_by == "wtst" else {"rid": circle["rid"], "wtst": 1}
        await self.post("transition", point, event=event, desc=name, **key)
        if point:
            await self.post("location", point, t="c")
        return await self.rung()

    async def rung(self):
        return [text for each in await self.chat.wait(minutes=20) if each.kind == "ping" for text in each.texts]

    @property
    def circles(self):
        return sorted((each["desc"], each["rad"]) for each in self.waypoints.values())


@pytest.fixture
async def new_phone():
    async with AsyncExitStack() as stack:

        async def new_phone(chat, user="me"):
            services = chat.player.services
            web = Web(services, chat.player.access, Loops(services), Health(services, {}))
            url = await stack.enter_async_context(serving(web.app))
            chat.player.services = replace(chat.player.services, web_url=url)
            session = await stack.enter_async_context(aiohttp.ClientSession())
            return Phone(chat, session, await last_line(chat, "/owntracks", user))

        yield new_phone


@pytest.fixture
async def phone(chat, new_phone):
    """It is 600 m from home, and has been given that circle."""
    await save(chat, "home", HOME)
    phone = await new_phone(chat)
    await phone.post("location", near(HOME, 600))
    await phone.rung()
    return phone


@pytest.mark.both_databases
@pytest.mark.parametrize("known_by", ["wtst", "rid"])
async def test_a_crossing_at_the_very_edge_rings_on_the_phones_word(chat, phone, known_by):
    await chat.say("when I get home, water the plants")
    await chat.say("when I leave home, lock the door")
    assert await phone.cross("enter", "home", near(HOME, 160), known_by) == ["water the plants"]
    assert await phone.cross("leave", "home", near(HOME, 145), known_by) == ["lock the door"]


@pytest.mark.parametrize("point", [{}, near(HOME, 600)])
async def test_a_crossing_with_no_position_or_an_old_one_rings_once(chat, phone, point):
    await chat.say("when I get home, water the plants")
    assert await phone.cross("enter", "home", point) == ["water the plants"]
    assert await phone.cross("enter", "home", point) == []


async def test_a_region_of_the_users_own_counts_only_for_its_position(chat, phone):
    await chat.say("when I get home, water the plants")
    own = {"event": "enter", "desc": "home", "wtst": 1700000000, "rid": "6da9cf"}
    await phone.post("transition", {}, **own)
    await phone.post("transition", near(HOME, 400), **own)
    assert await phone.rung() == []
    await phone.post("transition", near(HOME, 20), **own)
    assert await phone.rung() == ["water the plants"]


async def test_the_phone_is_sent_only_what_changed(chat, phone):
    assert phone.circles == [("home", 150)] and await phone.post("location", near(HOME, 1100)) == []
    await save(chat, "work: HQ", OFFICE)
    assert len(await phone.post("location", near(HOME, 1600))) == 1
    await chat.say("/place home 300m")
    await phone.post("location", near(HOME, 2100))
    assert phone.circles == [("home", 300), ("work  HQ", 150)]
    await chat.say("/place remove home")
    await phone.post("location", near(HOME, 2600))
    assert phone.circles == [("work  HQ", 150)]


async def test_a_phone_that_missed_its_circles_gets_them_by_hand_with_a_new_address_or_next_day(chat, phone):
    assert len(await phone.post("location", near(HOME, 600), t="u")) == 1
    await chat.say("/owntracks")
    assert len(await phone.post("location", near(HOME, 600))) == 1
    await chat.wait(days=1)
    assert len(await phone.post("location", near(HOME, 600))) == 1


async def test_of_many_places_the_phone_watches_the_nearest(chat, phone):
    for km in range(1, 22):
        await chat.send(location=near(HOME, km * 1000, title=f"stop {km}"))
    for metres, left_out in [(0, {"stop 20", "stop 21"}), (21_000, {"home", "stop 1"})]:
        await phone.post("location", near(HOME, metres))
        assert len(phone.circles) == 20 and left_out.isdisjoint(name for name, _ in phone.circles)


async def test_a_phone_on_mainland_coordinates_gets_its_circles_in_them(new_chat, new_phone):
    chat = new_chat(gcj02_sources=frozenset({"owntracks", "replay"}))
    await save(chat, "home", HOME)
    (circle,) = await (await new_phone(chat)).post("location", near(HOME, 600))
    assert geodesic(HOME, (circle["lat"], circle["lon"])).meters < 2


async def test_a_removed_users_address_stops_working(new_chat, new_phone):
    chat = app(new_chat, "telegram")
    await become_owner(chat)
    await invite(chat, "ida")
    phone = await new_phone(chat, "ida")
    await phone.post("location", near(HOME))
    await phone.rung()
    await chat.say("/users remove 2")
    await chat.send(press="remove")
    assert (await phone.session.post(phone.url, json={"_type": "location", **near(HOME)})).status == 403
