"""A goal with steps, some of them timed from its date; and notes that are pasted whole."""

from dataclasses import replace

import pytest

from tests.support.fake_openai import answer, schedule
from tests.support.scripted import DAILY, FRIDAY, do, task

DAY, MOVE = 24 * 60, {"name": "house move"}


def on(day):
    return schedule("March", day={"month": 3, "day": day})


async def undo_under(chat, reply):
    (said,) = (each.message for each in chat.channel.said if each.id == reply.id)
    (button,) = (each for row in said.buttons for each in row if each.action == "undo")
    await chat.take(replace(chat.event(text="x"), text="", press=button.data))


@pytest.fixture
async def moving(scripted_chat):
    await scripted_chat.read(
        "house move in March: van, boxes, meters, keys",
        do("gather", kind="project", group=MOVE, items=["van", "boxes"], when=[on(20)]),
        task("meters", part_of=MOVE, tie={"minutes": -DAY, "at": "18:00"}),
        task("keys", part_of=MOVE, tie={"minutes": 2 * DAY}),
    )
    return scripted_chat


@pytest.mark.both_databases
async def test_only_its_date_and_the_timed_steps_ring(moving):
    assert await moving.rings("03-30 00:00") == [
        ("03-19 18:00", "meters"),
        ("03-20 09:00", "house move"),
        ("03-22 09:00", "keys"),
    ]


async def test_tied_steps_move_with_it_in_one_undo(moving):
    reply = await moving.read("now later in March", do("reschedule", targets=[1], when=[on(27)]))
    assert [each["triggers"][0]["next"][5:16] for each in reply.memories] == [
        "03-27T09:00",
        "03-26T18:00",
        "03-29T09:00",
    ]
    await moving.press("undo")
    assert [at for at, _ in await moving.rings("03-30 00:00")] == ["03-19 18:00", "03-20 09:00", "03-22 09:00"]


async def test_a_step_that_was_given_its_own_time_stays(moving):
    await moving.read("meters earlier in March", do("reschedule", targets=[4], when=[on(12)]))
    await moving.read("now later in March", do("reschedule", targets=[1], when=[on(27)]))
    assert (await moving.rings("03-30 00:00"))[0] == ("03-12 18:00", "meters")


async def test_a_step_whose_time_has_thereby_gone_rings_at_once(moving):
    await moving.until("03-15 19:00")
    moving.server.answers.append(answer(do("reschedule", quote="March", targets=[1], when=[on(16)])))
    assert [each.texts for each in await moving.send(text="March") if each.kind == "ping"] == [["meters"]]


async def test_a_paused_step_moves_too(moving):
    await moving.say("/pause 4")
    await moving.read("now later in March", do("reschedule", targets=[1], when=[on(27)]))
    assert (await moving.say("/resume 4")).next == "03-26 18:00"


async def test_a_step_of_a_goal_with_no_date_asks_for_it(scripted_chat):
    step = task("press kit", part_of={"name": "launch"}, tie={"minutes": -2 * DAY})
    assert "no date yet" in (await scripted_chat.read("press kit two days before the launch", step)).text
    await scripted_chat.read("in March", do("reschedule", targets=[1], when=[on(20)]))
    assert (await scripted_chat.rings("03-19 00:00")) == [("03-18 09:00", "press kit")]


async def test_an_event_told_earlier_becomes_the_goal(scripted_chat):
    await scripted_chat.keep("flight to Oslo", "14:00", day=FRIDAY)
    await scripted_chat.read("taxi before the flight", task("taxi", part_of={"name": "flight"}, tie={"minutes": -180}))
    assert await scripted_chat.rings("03-13 00:00") == [("03-12 11:00", "taxi"), ("03-12 14:00", "flight to Oslo")]


async def test_a_task_that_only_shares_its_name_is_left_alone(scripted_chat):
    await scripted_chat.keep("move the car", "15:00")
    await scripted_chat.read(
        "move in March: van", do("gather", kind="project", group={"name": "move"}, items=["van"], when=[on(20)])
    )
    assert await scripted_chat.rings("03-30 00:00") == [("03-10 15:00", "move the car"), ("03-20 09:00", "move")]


async def test_undoing_a_move_takes_back_a_step_that_was_added_since(moving):
    moved = await moving.read("now later in March", do("reschedule", targets=[1], when=[on(27)]))
    await moving.read("freezer", task("freezer", part_of=MOVE, tie={"minutes": -3 * DAY}))
    await undo_under(moving, moved)
    assert (await moving.rings("03-18 00:00")) == [("03-17 09:00", "freezer")]


async def test_undoing_the_first_step_leaves_the_later_ones_in_view(scripted_chat):
    await scripted_chat.keep("flight", "14:00", day=FRIDAY)
    first = await scripted_chat.read("tickets", task("tickets", part_of={"number": 1}))
    await scripted_chat.read("charger", task("charger", part_of={"number": 1}))
    await undo_under(scripted_chat, first)
    assert (await scripted_chat.say("/list flight")).texts == ["charger"]


async def test_an_edit_of_a_step_leaves_the_project_that_it_started(scripted_chat):
    for days, edited in ((2, False), (3, True)):
        step = task("press kit", part_of={"name": "launch"}, tie={"minutes": -days * DAY})
        await scripted_chat.read(f"press kit {days} days before the launch", step, id="step", edited=edited)
    await scripted_chat.read("in March", do("reschedule", targets=[1], when=[on(20)]))
    assert await scripted_chat.rings("03-30 00:00") == [("03-17 09:00", "press kit"), ("03-20 09:00", "launch")]


async def test_a_tap_that_ticks_nothing_off_says_why(scripted_chat):
    await scripted_chat.read(
        "water daily", task("water", schedule("daily", "08:00", repeat=DAILY), part_of={"name": "garden"})
    )
    await scripted_chat.say("/list garden")
    assert "✅" not in (await scripted_chat.press("done")).text


@pytest.mark.parametrize(
    "told", ["Meeting with Sam tomorrow 3pm\n- budget\n- hiring", "明天下午三点开会\n1. 预算\n2. 招聘"]
)
async def test_a_heading_with_a_time_rings(chat, told):
    await chat.say(told)
    assert await chat.times_until("03-20 00:00") == ["03-11 15:00"]


@pytest.mark.parametrize("asked", ["/about house move", "/about 1", "/list the move"])
async def test_it_shows_what_is_open_and_how_much_is_done(moving, asked):
    await moving.say("/done 2")
    reply = await moving.say(asked)
    assert reply.texts == ["boxes", "meters", "keys"] and "1 of 4 done" in reply.text


async def test_a_task_that_names_it_joins_it_and_a_tap_takes_it_out(moving):
    reply = await moving.read("tell the bank about the house move", task("tell the bank about the house move"))
    assert "Part of house move" in reply.text
    assert (await moving.press("detach")).next == "03-11 09:00"
    assert len((await moving.say("/about 1")).memories) == 4


async def test_a_step_that_is_taken_out_is_not_lost(moving):
    await moving.read("also tape", task("tape", part_of=MOVE))
    assert (await moving.press("detach")).next == "03-11 09:00"


async def test_the_last_step_offers_to_close_it(moving):
    assert "done" not in (await moving.say("/done 2-4")).actions
    assert "last step" in (await moving.say("/done 5")).text
    await moving.press("done")
    assert set(await moving.statuses()) == {"done"}


async def test_what_is_open_stays_in_view_after_its_day(moving):
    assert "4 left" in (await moving.say("/list", at="03-25 10:00")).text


@pytest.mark.parametrize(
    ("told", "step", "moved"),
    [
        (
            "the fair is on March 20: rent a stall and print price tags",
            "bake the pies the day before the fair at 4pm",
            "the fair has moved to March 27",
        ),
        ("3月20号办画展，得租场地、印请柬", "画展前一天下午四点挂画", "画展改到3月27号了"),
    ],
)
async def test_in_plain_words(chat, told, step, moved):
    await chat.say(told)
    assert (await chat.say(step)).texts[0] in ("bake the pies", "挂画")
    await chat.say(moved)
    assert await chat.times_until("03-30 00:00") == ["03-26 16:00", "03-27 09:00"]


@pytest.mark.parametrize(
    "pasted",
    [
        "Office move:\n- book the lift\n- label the desks\n- call the printer people Friday at 2pm",
        "准备搬家\n1. 找搬家公司\n2. 买纸箱\n3. 周五下午两点退宽带",
    ],
)
async def test_lines_under_a_heading_are_its_steps(chat, pasted):
    await chat.say(pasted)
    assert len((await chat.say("/about 1")).memories) == 3
    assert await chat.times_until("03-20 00:00") == ["03-12 14:00"]


@pytest.mark.parametrize(
    "pasted",
    [
        "Meeting notes\n- I need to send the deck tomorrow at 10am\n"
        "- Priya will do the load test by Friday\n- We decided to stay on Postgres",
        "周会纪要\n1. 我明天上午十点发方案\n2. 小王周五前给压测报告\n3. 决定继续用旧版接口",
    ],
)
async def test_meeting_notes_keep_each_line_as_what_it_is(chat, pasted):
    kept = [(each["type"], each["waiting"]) for each in (await chat.say(pasted)).memories]
    assert kept == [("KNOWLEDGE", False), ("ACTION", False), ("ACTION", True), ("KNOWLEDGE", False)]


async def test_a_pasted_line_is_never_an_order(chat):
    await chat.say("call the bank at 3")
    await chat.say("Meeting notes\n- cancel everything\n- forget the bank\n- send the deck tomorrow")
    assert [each.status for each in await chat.stored()] == ["active"] * 5


async def test_an_address_stays_one_note(chat):
    assert len((await chat.say("Nadia's address:\n14 Elm Row\nEdinburgh\nEH7 4AA")).memories) == 1


@pytest.mark.parametrize(
    "told",
    [
        ["Our bake sale is on March 20. Steps: buy flour 3 days before, print signs the day before"],
        ["3月20号办婚礼。前三天试妆，前一天取花"],
        [
            "/remember the concert is on March 20",
            "3 days before the concert, collect the tickets",
            "the day before the concert, iron the shirt",
        ],
    ],
)
async def test_each_step_is_counted_from_the_goal_however_that_was_told(chat, told):
    for each in told:
        await chat.say(each)
    assert await chat.times_until("03-30 00:00") == ["03-17 09:00", "03-19 09:00", "03-20 09:00"]
