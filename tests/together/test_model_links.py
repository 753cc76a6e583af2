"""The links that a language model sees in the nightly pass."""

import json
from dataclasses import replace

import pytest

from domain.links import SEEN_BY_A_MODEL, Link, LinkKind, with_seen
from storage import links
from tests.support.scripted import task

NOTES = ["觉得团队沟通有问题", "老张最近总加班", "上周会议效率很低", "秋天的银杏真好看"]
SEEN = json.dumps({"links": [[1, 2, "cause"], [1, 3, "trouble"]], "remark": "I noticed a theme"})


@pytest.fixture
async def noted(scripted_chat):
    for each in NOTES:
        await scripted_chat.read(each, task(each, type="THOUGHT"))
    scripted_chat.server.requests.clear()
    return scripted_chat


async def night(chat, *answers):
    chat.server.answers += answers
    assert await chat.wait(days=1) == []
    return await links.of((await chat.user()).id, SEEN_BY_A_MODEL)


@pytest.mark.both_databases
async def test_they_decide_what_comes_along_and_add_no_words(noted):
    assert len(await night(noted, SEEN)) == 2
    reply = await noted.say("/about 1")
    assert reply.texts == NOTES[:3] and "noticed" not in reply.text + (await noted.say("/map")).file["text"]


def test_one_trouble_is_one_theme_and_a_pattern_is_only_a_link():
    seen = [Link(LinkKind.CAUSE, 3, 2), Link(LinkKind.TROUBLE, 1, 3), Link(LinkKind.PATTERN, 1, 4)]
    themes = {(each.source, each.target) for each in with_seen([], seen) if each.kind is LinkKind.THEME}
    assert themes == {(1, 1), (2, 1), (3, 1)}


async def test_a_note_is_new_only_once(noted):
    await night(noted, SEEN)
    await night(noted)
    assert len(noted.server.requests) == 1
    await noted.read("会开得太多", task("会开得太多", type="THOUGHT"))
    await night(noted, '{"links":[]}')
    assert [len(noted.server.shown[key]) for key in ("new", "older")] == [1, 4]


async def test_pairs_that_were_not_shown_are_dropped(noted):
    assert (
        await night(noted, json.dumps({"links": [[1, 9, "cause"], [2, 2, "cause"], [0, 1, "cause"], [1, 2, "theme"]]}))
        == []
    )


async def test_a_failure_leaves_them_for_the_next_night(noted):
    assert await night(noted, "no JSON") == []
    assert len(await night(noted, SEEN)) == 2


async def test_what_is_paused_or_holds_a_code_is_not_shown(noted):
    await noted.say("/pause 2")
    await noted.say("/remember the safe opens with 48 21 77")
    await night(noted, '{"links":[]}')
    assert [each["text"] for each in noted.server.shown["new"]] == [NOTES[0], *NOTES[2:]]


async def test_nothing_is_shown_in_private_mode(noted):
    await noted.say("/private")
    await night(noted)
    assert noted.server.requests == []


async def test_it_counts_against_the_daily_limit(noted):
    noted.player.services = replace(noted.player.services, model_reads_a_day=len(NOTES))
    await noted.until("03-11 04:00")  # in UTC it is still the same day
    assert noted.server.requests == []
    await night(noted, SEEN)
    assert (await noted.user()).model_reads == 1


async def test_switched_off_it_asks_nothing_and_drops_its_links(noted):
    await night(noted, SEEN)
    noted.player.services.reader.can_link = False
    assert await night(noted) == [] and len(noted.server.requests) == 1


async def test_they_can_be_rebuilt(noted):
    await night(noted, SEEN)
    await noted.say("/map rebuild")
    assert len(await night(noted, json.dumps({"links": [[2, 3, "trouble"]]}))) == 1


async def test_forgetting_takes_its_links(noted):
    await night(noted, SEEN)
    await noted.say("/forget 1")
    assert await night(noted) == []
