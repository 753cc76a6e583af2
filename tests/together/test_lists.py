"""Lists: made by talking, ticked off, shown as a checklist, and brought up at a shop."""

import json
from dataclasses import replace

import pytest

from bot.wiring import Models
from domain import groups
from domain.buttons import OnChecklist, parse
from tests.support.chat import Chat
from tests.support.fake_openai import answer
from tests.support.scripted import do, task
from understanding import groups as names
from understanding.interpreter import Interpreter


def listed(name, *items):
    return do("gather", kind="list", group={"name": name}, items=items)


async def add(chat, name, *items, **fields):
    return await chat.read(f"{name}: {', '.join(items)}", listed(name, *items), **fields)


@pytest.fixture
async def shop(scripted_chat):
    await add(scripted_chat, "shopping", "milk", "eggs", "bread", id="first")
    return scripted_chat


@pytest.mark.both_databases
async def test_each_item_is_a_memory_and_none_rings_by_the_clock(shop):
    await shop.keep("dentist", "15:00")
    assert (await shop.say("/list shopping")).texts == ["milk", "eggs", "bread"]
    assert await shop.rings("03-20 00:00") == [("03-10 15:00", "dentist")]


async def test_a_tap_ticks_one_off_and_redraws_the_checklist_in_place(shop):
    await shop.say("/list groceries")
    redrawn = await shop.press("done")
    assert redrawn.edit and redrawn.texts == ["eggs", "bread"] and "✅ milk" in redrawn.text
    await shop.press("undo")
    assert (await shop.say("/list shopping")).texts == ["milk", "eggs", "bread"]


async def test_what_is_left_comes_up_at_a_shop(shop):
    await shop.say("/done 3")
    await add(shop, "films", "Heat")
    shop.server.answers.append(
        json.dumps({"commands": [do("report", quote="at Tesco", kind="location", words="Tesco")]})
    )
    assert [each.texts for each in await shop.send(text="at Tesco")] == [["milk", "bread"]]


async def test_what_is_taken_for_shopping_is_on_the_list_and_keeps_its_morning(chat):
    await chat.say("盐没了")
    await chat.say("remind me to call the bank at 3")
    assert (await chat.say("/list 购物")).texts == ["盐没了"]
    assert await chat.times_until("03-12 00:00") == ["03-10 15:00", "03-11 09:00"]


async def test_an_item_said_again_is_not_doubled_and_a_ticked_one_comes_back(shop):
    await shop.say("/done 2")
    reply = await add(shop, "grocery", "Milk", "eggs")
    assert [each["number"] for each in reply.memories] == [2, 3] and len(await shop.stored()) == 4


async def test_the_list_of_reminders_has_one_line_for_it(shop):
    reply = await shop.say("/list")
    assert reply.texts == ["shopping list"] and "3 left" in reply.text


async def test_changes_to_all_reminders_leave_it_alone(shop):
    await shop.keep("dentist", "15:00")
    await shop.say("/pause all")
    assert await shop.statuses() == ["active"] * 4 + ["paused"]


async def test_it_is_cleared_used_again_and_renamed(shop):
    await shop.read("empty it", do("cancel", targets={"group": "shopping"}))
    assert await shop.statuses() == ["active"] + ["archived"] * 3
    assert (await shop.read("again", do("reuse", group={"name": "shopping"}))).texts == ["milk", "eggs", "bread"]
    await shop.read("call it picnic", do("amend", targets=[1], label="picnic"))
    assert len((await shop.say("/list picnic")).memories) == 3


async def test_reuse_unticks_but_leaves_out_what_was_taken_off(shop):
    await shop.say("/done 2")
    await shop.read("no eggs", do("cancel", targets=[3]))
    assert (await shop.read("again", do("reuse", group={"name": "shopping"}))).texts == ["milk", "bread"]


async def test_cancelling_it_takes_its_items_and_is_one_undo(shop):
    await shop.read("drop it", do("cancel", targets=[1]))
    assert await shop.statuses() == ["archived"] * 4
    await shop.press("undo")
    assert await shop.statuses() == ["active"] * 4


async def test_a_forgotten_item_leaves_no_trace_and_a_forgotten_list_takes_the_rest(shop):
    await shop.say("/forget 3")
    assert "eggs" not in (await shop.say("/export")).file["text"]
    assert "with all that is in it" in (await shop.say("/forget 1")).text
    await shop.press("forget")
    assert await shop.stored() == []


async def test_an_edit_of_the_message_changes_only_what_it_names(shop):
    await shop.say("/done 2")
    await add(shop, "shopping", "milk", "ham", "bread", id="first", edited=True)
    assert (await shop.say("/list shopping")).texts == ["bread", "ham"]


async def test_an_edit_of_its_name_takes_the_items_along(shop):
    await add(shop, "picnic", "milk", "eggs", "bread", id="first", edited=True)
    assert (await shop.say("/list")).texts == ["picnic list"]
    assert (await shop.say("/list picnic")).texts == ["milk", "eggs", "bread"]


async def test_an_edit_into_a_task_leaves_what_was_added_later(shop):
    await add(shop, "shopping", "jam")
    await shop.read("call Ida", task("call Ida"), id="first", edited=True)
    assert (await shop.say("/list shopping")).texts == ["jam"]


async def test_recalling_the_first_message_leaves_what_was_added_later(shop):
    await add(shop, "shopping", "jam")
    await shop.take(replace(shop.event(text="x", id="first"), text="", recalled=True, event_id="recall"))
    assert [each.text for each in await shop.stored()] == ["shopping list", "jam"]


async def test_it_is_paused_and_resumed_whole(shop):
    await shop.say("/pause 1")
    assert await shop.statuses() == ["paused"] * 4
    await add(shop, "shopping", "jam")
    assert await shop.statuses() == ["active"] * 5


async def test_clearing_takes_the_very_name(shop):
    await shop.read("empty it", do("cancel", targets={"group": "Christmas shopping"}))
    assert await shop.statuses() == ["active"] * 4


async def test_a_long_list_at_a_shop_rings_in_part_and_says_so(scripted_chat):
    await add(scripted_chat, "shopping", *(f"thing {n}" for n in range(30)))
    scripted_chat.server.answers.append(answer(do("report", quote="at Aldi", kind="location", words="Aldi")))
    sent = {each.kind: each for each in await scripted_chat.send(text="at Aldi")}
    assert len(sent["ping"].memories) == 20 and "more on the list" in sent["reply"].text


async def test_a_pasted_line_with_a_time_rings(chat):
    await chat.say("Wedding checklist:\n- call the venue Friday at 3pm\n- flowers")
    assert await chat.times_until("03-20 00:00") == ["03-12 15:00"]


async def test_it_is_in_the_export_and_the_map(shop, tmp_path):
    (tmp_path / "kept.json").write_text((await shop.say("/export")).file["text"], "utf-8")
    await shop.say("/remember a note that takes the first number", user="other")
    await shop.send(file=str(tmp_path / "kept.json"), user="other")
    assert (await shop.say("/list shopping", user="other")).texts == ["milk", "eggs", "bread"]
    assert (await shop.say("/map")).file["text"].count("<path") == 3


async def test_it_never_goes_dormant(shop):
    await add(shop, "films", "Heat")
    await shop.until("07-10 10:00")
    assert set(await shop.statuses()) == {"active"}


async def test_a_thousand_items_page_and_one_more_is_refused(chat):
    for start in range(0, groups.MOST_OPEN, 200):
        await chat.say("\n".join(["Packing list:", *(f"thing {n}" for n in range(start, start + 200))]))
    assert "1000 open things at most" in (await chat.say("Packing list:\nhat\nscarf")).text
    last = await chat.say("/list packing 99")
    assert last.texts[-1] == "thing 999" and "Page 63 of 63" in last.text
    assert len((await chat.press("page")).buttons) < 20


def test_its_buttons_fit_telegram():
    press = OnChecklist(2**63 - 1, 63, 2**63 - 1)
    assert len(press.data.encode()) <= 64 and parse(press.data) == press


async def test_a_stranger_cannot_open_or_tick_it(shop):
    head, milk, *_ = await shop.stored()
    for press in (OnChecklist(head.id), OnChecklist(0, 1, milk.id)):
        (reply,) = await shop.take(replace(shop.event(text="x", user="other"), text="", press=press.data))
        assert reply.memories == []
    assert set(await shop.statuses()) == {"active"}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Groceries", "shopping list"),
        ("买菜清单", "shopping list"),
        ("ＰＡＣＫＩＮＧ", "Japan packing list"),
        ("the Christmas shopping list", "Christmas shopping list"),
        ("片单", "电影清单"),
        ("Peru packing", None),
    ],
)
def test_names(said, meant):
    held = ["Christmas shopping list", "Japan packing list", "shopping list", "电影清单"]
    assert names.named(said, zip(held, held, strict=True)) == meant


@pytest.mark.parametrize(
    ("told", "ticked", "asked", "left"),
    [
        (
            "add milk, eggs and bread to the shopping list",
            "got the milk",
            "what's on the shopping list?",
            ["eggs", "bread"],
        ),
        ("行李清单加上护照、转换插头、墨镜", "墨镜装好了", "行李清单还剩什么", ["护照", "转换插头"]),
    ],
)
async def test_in_plain_words(chat, told, ticked, asked, left):
    assert len((await chat.say(told)).memories) == 3
    await chat.say(ticked)
    assert (await chat.say(asked)).texts == left


@pytest.mark.parametrize("told", ["add jam, tea and rice to the shopping list", "购物清单加上果酱、茶叶和大米"])
async def test_the_plainest_forms_need_no_trained_reader(database, told):
    chat = Chat(database, Models(interpreter=Interpreter(None, None), transcriber=None, embedder=None))
    assert len((await chat.say(told)).memories) == 3
    assert len((await chat.say("what's on the shopping list?")).memories) == 3


@pytest.mark.parametrize(
    ("then", "left"),
    [
        (["got everything except the leeks"], ["leeks"]),
        (["bought the lot"], []),
        (["swap the oats for muesli"], ["leeks", "tahini", "muesli"]),
        (["got the oats", "no wait, put the oats back on"], ["oats", "leeks", "tahini"]),
        (["picnic list: cups", "move tahini to the picnic list"], ["oats", "leeks"]),
        (["cumin goes on the shopping one too"], ["oats", "leeks", "tahini", "cumin"]),
    ],
)
async def test_talk_about_a_list_in_english(chat, then, left):
    for each in ("Shopping list: oats, leeks, tahini", *then):
        await chat.say(each)
    assert [text for text in (await chat.say("what do I need to buy?")).texts if text != "Shopping list"] == left


@pytest.mark.parametrize(
    ("then", "left"),
    [
        (["手电雨衣都装好了"], ["水壶"]),
        (["除了雨衣别的都装好了"], ["雨衣"]),
        (["把雨衣换成雨伞"], ["手电", "水壶", "雨伞"]),
        (["徒步清单里再添一个护膝"], ["手电", "雨衣", "水壶", "护膝"]),
    ],
)
async def test_talk_about_a_list_in_chinese(chat, then, left):
    for each in ("徒步清单：手电、雨衣、水壶", *then):
        await chat.say(each)
    assert (await chat.say("清单上还有啥")).texts == left


async def test_a_bare_word_goes_on_a_list_that_was_just_started(chat):
    await chat.say("start a camping list")
    await chat.say("matches")
    assert (await chat.say("/list camping")).texts == ["matches"]


async def test_an_item_that_is_given_a_time_stays_one_thing(chat):
    await chat.say("Shopping list: candles, cola")
    assert (await chat.say("remind me about the candles at 5pm")).memory["number"] == 2
    assert await chat.times_until("03-12 00:00") == ["03-10 17:00"]


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("把购物清单里买过的清掉", ["tea"]),
        ("uncheck the jam", ["jam", "tea"]),
        ("untick everything on the shopping list", ["jam", "tea"]),
    ],
)
async def test_talk_of_what_is_ticked_leaves_the_rest_open(chat, said, left):
    for each in ("Shopping list: jam, tea", "/done 2", said):
        await chat.say(each)
    assert (await chat.say("/list shopping")).texts == left
