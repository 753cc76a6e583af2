from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from domain.memory import Booking
from understanding.bookings import Events, is_with

NOW = datetime(2027, 3, 10, 2, tzinfo=UTC)


def booking(title, days=0, **more):
    start = NOW + timedelta(days=days, hours=1)
    return Booking(key=title, title=title, starts_at=start, ends_at=start + timedelta(hours=1), **more)


def called(name, *among):
    return [each.title for each in Events(among, NOW, ZoneInfo("Asia/Shanghai")).called(name)]


@pytest.mark.parametrize(
    ("name", "title", "fits"),
    [
        ("the design review meeting", "Design Review (weekly)", True),
        ("the design review", "Design review prep", False),
        ("the stand-up", "Daily Standup", True),
        ("my flight", "BA 117 LHR → JFK", True),
        ("my flight", "Q1 2027 planning", False),
        ("my flight", "Book flight to Rome", False),
        ("my flight to Oslo", "Flight to Rome", False),
        ("my train", "Security training", False),
        ("my call with Sam", "Sam OOO", False),
        ("评审会", "设计评审", True),
        ("周会", "部门周例会", True),
        ("周会", "周末同学聚会", False),
        ("看牙", "口腔医院复诊", True),
    ],
)
def test_an_event_by_its_name(name, title, fits):
    assert called(name, booking(title)) == [title] * fits


def test_a_loose_or_everyday_name_does_not_reach_far():
    assert not called("lunch", booking("Lunch with the board", 3)) and called("lunch", booking("Lunch with the board"))
    assert not called("the review", booking("Annual pay review", 60)) and called("my flight", booking("Flight", 60))


def test_the_very_name_comes_before_one_that_holds_it():
    assert called("planning", booking("Wedding planning"), booking("Planning", 2)) == ["Planning"]


@pytest.mark.parametrize(
    ("name", "title", "is_there"),
    [
        ("Sam", "Sam / Alex 1:1", True),
        ("Sam", "Sam re budget", True),
        ("Sam", "Samsung demo", False),
        ("Sam", "Sam's birthday", False),
        ("Sam", "Sam OOO", False),
        ("Sam", "Gift for Sam", False),
        ("my mom", "Dinner at Mum's", True),
        ("我妈", "陪妈妈吃晚饭", True),
        ("老王", "和老王的周会", True),
        ("老王", "给老王买礼物", False),
        ("老王", "老王休假", False),
    ],
)
def test_who_is_in_an_event(name, title, is_there):
    assert is_with(name, booking(title)) is is_there
