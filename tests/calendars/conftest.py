import os
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.fake_feed import FakeFeed
from tests.support.servers import serving
from understanding.feeds import Calendars

REFRESHED_EVERY = timedelta(hours=3)


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
async def feed():
    fake = FakeFeed()
    async with serving(fake.app) as fake.root:
        yield fake


@pytest.fixture
def models(models):
    return replace(models, calendars=Calendars(["127.0.0.1"], REFRESHED_EVERY))


@pytest.fixture
def scripted_chat(scripted_chat, models):
    scripted_chat.player.services = replace(scripted_chat.player.services, calendars=models.calendars)
    return scripted_chat


@pytest.fixture
def week(feed):
    feed.put("Design review", "03-10 14:00", people=["Sam Lee", "Ana Ruiz"])
    feed.put("Standup", "03-10 09:30", 15, rrule={"freq": "daily", "count": 6})
    feed.put("Offsite", "03-11")
    feed.put("Lunch with Priya", "03-11 12:00")
    feed.put("Flight to Tokyo", "03-12 13:00", 180)
    feed.put("Dentist", "03-15 08:00", 30)
    return feed


@pytest.fixture
def chinese_week(feed):
    feed.name = "工作"
    feed.put("设计评审", "03-10 14:00", people=["张伟"])
    feed.put("部门周会", "03-11 10:00")
    feed.put("和老王吃饭", "03-11 12:00")
    feed.put("CA1831 北京-上海", "03-12 13:00", 120)
    return feed
