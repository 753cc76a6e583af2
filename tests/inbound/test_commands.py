import re
import string
from pathlib import Path

import pytest

from handlers.wording.words import catalogue
from storage import users


async def test_start_is_short_in_each_language_and_a_city_answers_it(new_chat):
    chat = new_chat(start="2026-09-19 01:10", zone="UTC")
    english, chinese = (each.splitlines() for each in (await chat.say("/start")).text.split("\n\n"))
    assert len(english) == len(chinese) == 5 and "city" in english[-1] and "城市" in chinese[-1]
    assert "09:10" in (await chat.say("上海")).text
    assert (await chat.say("两分钟后提醒我喝水")).next == "09-19 09:12"
    assert [ping.at for ping in await chat.wait(hours=1)] == ["2026-09-19T09:12:00+08:00"]


@pytest.mark.parametrize(
    ("answer", "zone"),
    [
        ({"text": "I'm in Seattle"}, "America/Los_Angeles"),
        ({"text": "倫敦"}, "Europe/London"),
        ({"text": "são paulo"}, "America/Sao_Paulo"),
        ({"text": "europe/berlin"}, "Europe/Berlin"),
        ({"text": "UTC+9"}, "Etc/GMT-9"),
        ({"location": {"lat": 35.68, "lon": 139.69}}, "Asia/Tokyo"),
    ],
)
async def test_ways_to_give_a_zone(chat, answer, zone):
    await chat.say("/start")
    await chat.send(**answer)
    assert (await chat.user()).zone_name == zone
    assert await chat.stored() == []


async def test_an_unknown_city_is_asked_about_but_a_reminder_is_just_kept(chat):
    await chat.say("/start")
    assert "don't know the time zone of “Atlantis”" in (await chat.say("Atlantis")).text
    assert (await chat.say("call Ida at 3pm")).next == "03-10 15:00"


async def test_list_is_in_sections_with_facts_one_tap_away(chat):
    for said in ("每周五交周报", "见到老张问他合同", "下周一交预算", "下午三点过稿", "十点半喝水", "妈妈爱吃桂花糕"):
        await chat.say(said)
    listed = await chat.say("/list", at="11:00")
    assert listed.texts == ["过稿", "喝水", "交预算", "问他合同", "交周报"]
    assert [block.split("\n")[0] for block in listed.text.split("\n\n")] == [
        "今天 3月10日 周三",
        "已到期",
        "接下来",
        "等地点、人或事件",
        "重复",
    ]
    assert (await chat.press("list")).texts == ["妈妈爱吃桂花糕"]
    assert (await chat.say("／LIST　Recurring")).texts == ["交周报"]
    assert "/list" in (await chat.say("/list nonsense")).text


async def test_a_long_list_is_paged(chat):
    for number in range(1, 18):
        await chat.say(f"/remember fact {number}")
    assert len((await chat.say("/list facts")).memories) == 15
    assert (await chat.press("page")).texts == ["fact 2", "fact 1"]


async def test_forget_by_words_asks_first_and_numbers_are_never_reused(chat):
    await chat.say("door code is 5521")
    asked = await chat.say("/forget door code")
    assert asked.texts == ["door code is 5521"] and len(await chat.stored()) == 1
    gone = await chat.press("forget")
    assert "door code" in gone.text and "5521" not in gone.text and gone.memories == []
    assert await chat.stored() == []
    assert "cannot be brought back" in (await chat.say("/undo")).text
    assert (await chat.say("buy salt")).memory["number"] == 2


@pytest.mark.both_databases
async def test_forget_all_asks_then_erases_the_account(chat):
    await chat.say("call Ida at 3pm", id="m1")
    await chat.say("call Bo at 4pm", user="other")
    await chat.say("/forget all")
    await chat.press("dismiss")
    assert "no longer works" in (await chat.press("forget")).text
    await chat.say("/forget all")
    assert "erased" in (await chat.press("forget")).text
    assert await users.identity("replay", "me") is None
    assert await chat.send(text="call Ida at 3pm", id="m1") == []
    assert [ping.user for ping in await chat.wait(days=1)] == ["other"]


async def test_replies_follow_the_language_and_script_of_the_last_worded_message(chat):
    assert "明天" in (await chat.say("明天买盐")).text
    assert "接下来" in (await chat.say("/list")).text
    assert "週五" in (await chat.say("週五記得買醬油")).text
    assert "Fri" in (await chat.say("call 老张 on Friday")).text
    await chat.say("请用中文回复我")
    assert "周六" in (await chat.say("mow the lawn on Saturday")).text


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("/frobnicate", "/help"),
        ("/remember", "Add some words"),
        ("/edit", "/edit 12"),
        ("x" * 5000, "4096"),
        ("\0", "can't read"),
    ],
)
async def test_bad_input_names_its_cause_and_keeps_nothing(chat, said, told):
    assert told in (await chat.say(said)).text
    assert await chat.stored() == []


def test_every_entry_of_the_catalogue_has_both_languages_with_the_same_placeholders():
    for key, entry in catalogue().items():
        assert entry.keys() == {"en", "zh"}, key
        names = [{name for _, name, _, _ in string.Formatter().parse(text) if name} for text in entry.values()]
        assert names[0] == names[1], key


def test_every_key_that_the_code_names_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[2] / "handlers").rglob("*.py"))
    named = set(re.findall(r"""(?:\bwords|\.tell|_refusal|Unheard)\(\s*["'](\w+)["']""", source))
    assert len(named) > 100 and named <= catalogue().keys()
