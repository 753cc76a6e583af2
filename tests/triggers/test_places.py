from dataclasses import replace
from datetime import timedelta

import pytest

from storage.tables import PlaceRow, UserRow
from tests.support.walking import HOME, OFFICE, near, pings_at, save


@pytest.mark.both_databases
async def test_jitter_at_the_edge_fires_once_and_the_state_survives_a_restart(new_chat):
    chat = new_chat()
    await save(chat, "家", HOME)
    await chat.say("到家提醒我浇花")
    assert [len(await pings_at(chat, HOME, metres)) for metres in (900, 40, 170)] == [0, 1, 0]
    restarted = new_chat(start="2027-03-10 10:30")
    assert [len(await pings_at(restarted, HOME, metres)) for metres in (60, 180, 50)] == [0, 0, 0]


async def test_it_rings_on_each_visit_until_done_with_all_that_is_due_there(chat):
    await save(chat, "the market", HOME)
    await chat.say("at the market buy rice")
    await chat.say("到菜市场提醒我买葱")
    assert [ping.texts for ping in await pings_at(chat, HOME)] == [["buy rice", "买葱"]]
    await chat.press("done")
    await pings_at(chat, HOME, 3000)
    assert [ping.texts for ping in await pings_at(chat, HOME, at="03-11 10:00")] == [["买葱"]]


async def test_set_while_at_home_it_waits_for_the_next_arrival(chat):
    await chat.send(location=near(HOME))
    assert "150" in (await chat.say("这是家")).text
    assert "next arrival" in (await chat.say("when I get home take out the bins")).text
    assert [len(await pings_at(chat, HOME, metres)) for metres in (10, 1000, 10)] == [0, 0, 1]


async def test_a_first_fix_inside_is_an_arrival_if_the_user_was_not_known_to_be_there(chat):
    await chat.send(location=near(HOME))
    await chat.say("this is home")
    await chat.say("when I get home take out the bins", at="15:00")
    assert len(await pings_at(chat, HOME, at="19:00")) == 1


async def test_a_jump_is_a_departure_and_an_arrival(chat):
    await save(chat, "home", HOME)
    await save(chat, "公司", OFFICE)
    await pings_at(chat, OFFICE)
    await chat.say("when I leave work text Sam")
    await chat.say("到家提醒我浇花")
    assert [ping.texts for ping in await pings_at(chat, HOME)] == [["text Sam", "浇花"]]


async def test_vague_and_stale_fixes_are_ignored(chat):
    await save(chat, "home", HOME)
    await chat.say("when I get home water the plants")
    assert await pings_at(chat, HOME, accuracy=1200) + await pings_at(chat, HOME, 140, accuracy=200) == []
    old = replace(chat.event(location=near(HOME, live=True)), sent_at=chat.player.now - timedelta(hours=1))
    assert await chat.take(old) == []
    assert len(await pings_at(chat, HOME, accuracy=60)) == 1


async def test_live_fixes_are_acknowledged_once_call_no_model_and_leave_no_track(model_chat, openai_server):
    said = [each for step in range(200) for each in await model_chat.send(location=near(HOME, step * 10, live=True))]
    assert len(said) == 1 and said[0].silent
    assert openai_server.requests == [] and await model_chat.stored() == []
    assert (await UserRow.get()).detail.count("121.4") == 1


async def test_a_place_with_a_day_rings_only_that_day(chat):
    await save(chat, "公司", OFFICE)
    await chat.say("周五到公司提醒我带走饭盒")
    assert await pings_at(chat, OFFICE, at="03-11 08:50") + await pings_at(chat, HOME, at="03-11 19:00") == []
    assert await chat.until("03-12 09:30") == []
    assert len(await pings_at(chat, OFFICE)) == 1
    assert await chat.wait(days=1) == []


@pytest.mark.parametrize(("shares", "comes"), [(False, "03-12 09:00"), (True, "03-12 21:00")])
async def test_a_place_with_a_day_has_a_fallback_time(chat, shares, comes):
    await save(chat, "公司", OFFICE)
    assert "09:00" in (await chat.say("周五到公司提醒我带走饭盒")).text
    if shares:
        await pings_at(chat, HOME, at="03-12 07:00")
    assert await chat.times_until("03-14 00:00") == [comes]


async def test_a_gcj02_pin_and_a_gps_fix_meet_at_the_same_door(new_chat):
    chat = new_chat(gcj02_sources=frozenset({"replay:pin"}))
    await save(chat, "家", (31.2300, 121.4700))
    await chat.say("到家提醒我浇花")
    assert await pings_at(chat, (31.2300, 121.4700)) == []
    assert len(await pings_at(chat, (31.23192, 121.46545))) == 1


async def test_the_receipt_says_what_is_missing_and_the_users_word_still_works(chat):
    receipt = await chat.say("到盒马提醒我买盐和酱油")
    assert "不知道“盒马”在哪" in receipt.text and "共享实时位置" in receipt.text
    assert "需要位置" in (await chat.say("/list")).text
    await pings_at(chat, OFFICE)
    ping = await chat.say("我到盒马了")
    assert (ping.kind, ping.texts) == ("ping", ["买盐和酱油"])
    await chat.press("place")
    assert [len(await pings_at(chat, OFFICE, metres)) for metres in (0, 2000, 0)] == [0, 0, 1]


@pytest.mark.parametrize(
    ("set_as", "said", "rings"),
    [
        ("when I get home feed the cat", "我到家了", True),
        ("到超市提醒我买电池", "I'm at Costco", True),
        ("when I get home feed the cat", "I'm at Home Depot", False),
        ("到家提醒我浇花", "我到妈妈家了", False),
        ("出门的时候提醒我带伞", "我出门了", True),
        ("出门的时候提醒我带伞", "我到家了", False),
        ("盐没了", "我到超市了", True),
    ],
)
async def test_the_users_word(chat, set_as, said, rings):
    await chat.say(set_as)
    assert ((await chat.say(said)).kind == "ping") is rings


async def test_at_night_an_arrival_is_silent_a_word_is_not_and_a_wish_or_guess_stays_armed(chat):
    await save(chat, "supermarket", HOME)
    for said in (
        "when I get to the supermarket return the bottles",
        "next time I'm at the supermarket I'd love to try their sushi",
    ):
        await chat.say(said)
    await chat.say("we're out of salt", at="23:10")
    assert [(ping.texts, ping.silent) for ping in await pings_at(chat, HOME)] == [(["return the bottles"], True)]
    ping = await chat.say("I'm at the supermarket")
    assert len(ping.memories) == 3 and not ping.silent


async def test_a_wish_surfaces_at_most_once_a_week(chat):
    await chat.say("下次去宜家的时候想看看升降桌")
    kinds = [(await chat.say("我到宜家了", at=day)).kind for day in ("03-11 12:00", "03-14 12:00", "03-19 12:00")]
    assert kinds == ["ping", "reply", "ping"]


@pytest.mark.parametrize("how", ["an edit", "the clock"])
async def test_the_end_of_sharing_is_told_once_if_places_wait(chat, how):
    await chat.say("when I get home water the plants")
    start = chat.event(location=near(OFFICE, live=True))
    await chat.take(replace(start, location=replace(start.location, live_until=chat.moment("11:00"))))
    told = await chat.send(location=near(OFFICE, live="ended")) if how == "an edit" else []
    told += await chat.until("12:00") + await chat.send(location=near(OFFICE, live="ended"))
    assert ["has ended" in each.text for each in told] == [True]


async def test_a_live_fix_in_another_zone_moves_the_clock_but_a_pin_does_not(chat):
    await chat.send(location={"lat": 51.5, "lon": -0.1})
    assert (await chat.user()).zone_name == "Asia/Shanghai"
    (told,) = await chat.send(location={"lat": 51.5, "lon": -0.1, "live": True})
    assert "London time" in told.text and (await chat.user()).zone_name == "Europe/London"


async def test_places_are_listed_resized_removed_and_restored(chat):
    assert "pin first" in (await chat.say("/place home")).text
    await save(chat, "Gate 12", HOME)
    await chat.say("/place gate 12 ０.５km")
    assert "Gate 12 · 500 m" in (await chat.say("/place")).text
    assert "30 to 20000" in (await chat.say("/place Gate 12 5m")).text
    await chat.say("/place remove GATE 12")
    assert await PlaceRow.all().count() == 0
    await chat.say("/undo")
    assert "Gate 12 · 500 m" in (await chat.say("/place")).text


@pytest.mark.parametrize(
    "point", [{"lat": 91, "lon": 0}, {"lat": 0, "lon": -181, "live": True}, {"lat": float("nan"), "lon": 0}]
)
async def test_coordinates_out_of_range(chat, point):
    (reply,) = await chat.send(location=point)
    assert "out of range" in reply.text


async def test_list_puts_first_what_fits_here_and_now_without_saying_why(chat):
    for said in ("call the bank at 11am", "when I get home water the plants", "when I see Sam ask about the contract"):
        await chat.say(said)
    await chat.say("I'm with Sam")
    listed = await chat.say("/list")
    assert listed.texts[:2] == ["ask about the contract", "call the bank"] and listed.text.startswith("📝 ask")


async def test_a_task_that_names_a_saved_place_rings_there(chat):
    await save(chat, "Costco", OFFICE)
    await chat.say("return the blender at Costco")
    await chat.say("cancel the Costco card on Friday at 3pm, remind me")
    await pings_at(chat, HOME)
    assert [ping.memory["number"] for ping in await pings_at(chat, OFFICE)] == [1]


async def test_the_receipt_says_when_a_fallback_will_wait_for_the_evening(chat):
    await save(chat, "公司", OFFICE)
    await pings_at(chat, HOME)
    assert "21:00" in (await chat.say("周五到公司提醒我带走饭盒")).text
