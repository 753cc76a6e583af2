"""A model that understood, through the real pipeline: what is kept and what rings, from Wednesday 10 March, 10:00."""

import pytest

from storage.tables import InboxRow, MemoryRow, OutboxRow, UndoRow, UserRow
from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, FRIDAY, HOME, MONDAY, THURSDAY, TODAY, TOMORROW, do, fact, task


@pytest.fixture
def chat(scripted_chat):
    return scripted_chat


# Changing what is there


async def test_pushing_back_an_hour_counts_from_where_it_stood(chat):
    await chat.keep("dentist", "15:00", day=TOMORROW)
    await chat.read("push it back an hour", do("reschedule", targets=[1], by=60))
    assert await chat.rings("03-13 00:00") == [("03-11 16:00", "dentist")]


async def test_a_reply_moves_what_it_quotes_and_not_the_latest(chat):
    await chat.keep("dentist", "15:00", id="first")
    await chat.keep("call Ida", "16:00")
    moving = do("reschedule", targets=[1], when=[schedule("Friday", day=FRIDAY)])
    await chat.read("make it Friday", moving, reply_to="first")
    assert (chat.server.shown["replying_to"], chat.server.shown["last_reply"]["numbers"]) == ([1], [2])
    assert await chat.rings("03-13 00:00") == [("03-10 16:00", "call Ida"), ("03-12 15:00", "dentist")]


@pytest.mark.parametrize("targets", [[1], {"words": "door code"}])
async def test_forget_in_words_offers_to_erase(chat, targets):
    await chat.read("door code is 5521", fact("door code is 5521"))
    offer = await chat.read("forget my door code", do("forget", targets=targets))
    assert offer.actions == ["forget", "dismiss"] and await chat.statuses() == ["active"]
    await chat.press("forget")
    assert await chat.stored() == []


async def test_nagging_stops_when_asked_and_the_task_stays_open(chat):
    await chat.read("tax form at 11, nag me", task("tax form", schedule("at 11", "11:00"), nag={"every": 30}))
    assert await chat.times_until("11:40") == ["03-10 11:00", "03-10 11:30"]
    await chat.read("stop nagging me", do("amend", targets=[1], nag={"every": 30, "limit": 0}))
    assert await chat.until("20:00") == [] and await chat.statuses() == ["active"]


async def test_what_is_made_urgent_rings_in_quiet_hours(chat):
    await chat.keep("call Ida", "~23:30")
    assert "urgent" in (await chat.read("make the Ida call urgent", do("amend", targets=[1], urgency="urgent"))).text
    assert await chat.times_until("03-11 09:00") == ["03-10 23:30"]


async def test_that_is_wrong_asks_what_is_wrong(chat):
    await chat.keep("call Ida", "15:00")
    asked = await chat.read("that is wrong", do("unsure"))
    assert asked.texts == ["call Ida"] and "What should be different" in asked.text and asked.next == "03-10 15:00"


async def test_a_condition_is_added_beside_the_time(chat):
    for label in ("water the plants", "feed the cat"):
        number = (await chat.keep(label, "19:00")).memory["number"]
        both = await chat.read(
            "also remind me of that when I get home", do("amend", targets=[number], add_conditions=[HOME])
        )
        assert sorted(each["kind"] for each in both.memory["triggers"]) == ["location", "time"]
        if number == 1:
            assert (await chat.read("I'm home", do("report", **HOME, sets_off=[1]))).texts == [label]
    assert await chat.rings("20:00") == [("03-10 19:00", "feed the cat")]


@pytest.mark.parametrize(
    ("old", "said", "words", "new"),
    [
        ("10:00", "the viewing isn't at 10 any more, it's at 2", "at 2", "14:00"),
        ("09:00", "九点不行，最后定的四点", "四点", "16:00"),
    ],
)
async def test_news_of_another_hour_moves_it_and_keeps_the_day(chat, old, said, words, new):
    await chat.keep("viewing", old, day=FRIDAY)
    moving = do("reschedule", targets=[1], when=[schedule(words, new, first=f"2027-03-12T{new}")])
    assert "instead" not in (await chat.read(said, moving)).actions
    assert await chat.times_until("03-14 00:00") == [f"03-12 {new}"]


async def test_this_week_only_moves_one_occurrence(chat):
    await chat.keep("yoga", "19:00", repeat={"unit": "week", "weekdays": ["thu"]})
    moving = do("reschedule", targets=[1], when=[schedule("at 8", "20:00")], scope="occurrence")
    await chat.read("yoga's at 8 this week only", moving)
    assert await chat.times_until("03-26 00:00") == ["03-11 20:00", "03-18 19:00", "03-25 19:00"]


# Schedules


async def test_a_day_known_from_a_memory_is_that_date(chat):
    await chat.read("payday is the 25th", fact("payday is the 25th"))
    when = schedule("on payday at 11am", "11:00", day={"month": 3, "day": 25}, first="2027-03-25T11:00")
    await chat.read("move the savings on payday at 11am", task("move the savings", when))
    assert "payday is the 25th" in str(chat.server.shown["memories"])
    assert await chat.times_until("03-26 00:00") == ["03-25 11:00"]


async def test_two_days_with_their_own_times_both_ring(chat):
    both = schedule("Monday at 9am", "09:00", day=MONDAY), schedule("Thursday at 3pm", "15:00", day=THURSDAY)
    await chat.read("physio Monday at 9am and Thursday at 3pm", task("physio", *both))
    assert await chat.times_until("03-20 00:00") == ["03-11 15:00", "03-15 09:00"]


@pytest.mark.parametrize(
    ("said", "when", "rings"),
    [
        (
            "tomar la pastilla todos los días a las ocho",
            schedule("todos los días a las ocho", "08:00", repeat=DAILY),
            [f"03-{day} 08:00" for day in range(11, 20)],
        ),
        (
            "jeden Freitag um zehn Müll rausbringen",
            schedule("jeden Freitag um zehn", "10:00", repeat={"unit": "week", "weekdays": ["fri"]}),
            ["03-12 10:00", "03-19 10:00"],
        ),
        ("कल शाम पाँच बजे माँ को फ़ोन करना", schedule("कल शाम पाँच बजे", "17:00", day=TOMORROW), ["03-11 17:00"]),
        ("พรุ่งนี้บ่ายสามโมงโทรหาแม่", schedule("พรุ่งนี้บ่ายสามโมง", "15:00", day=TOMORROW), ["03-11 15:00"]),
    ],
    ids=["Spanish", "German", "Hindi", "Thai"],
)
async def test_times_and_repeats_in_other_languages_ring_as_in_english(chat, said, when, rings):
    await chat.read(said, task(said.replace(when["words"], "").strip(), when))
    assert await chat.times_until("03-19 12:00") == rings


async def test_the_agenda_can_be_asked_for_in_another_language(chat):
    await chat.keep("Zahnarzt", "15:00", day=MONDAY)
    await chat.keep("Friseur", "15:00", day=FRIDAY)
    asked = await chat.read("was steht am Montag an?", do("ask", kind="agenda", period={"first": MONDAY}))
    assert asked.texts == ["Zahnarzt"]


async def test_a_day_said_once_holds_for_each_thing(chat):
    day = {"days_ahead": 2}
    await chat.read(
        "后天安排：10点面试，2点见供应商",
        task("面试", schedule("10点", "10:00", day=day), quote="10点面试"),
        task("见供应商", schedule("2点", "14:00", day=day), quote="2点见供应商"),
    )
    assert await chat.rings("03-13 00:00") == [("03-12 10:00", "面试"), ("03-12 14:00", "见供应商")]


async def test_a_place_sets_off_what_was_set_in_other_words(chat):
    chemist = [{"kind": "location", "words": "the chemist"}]
    await chat.read("when I'm at the chemist get plasters", task("get plasters", conditions=chemist))
    ping = await chat.read("in the pharmacy now", do("report", kind="location", words="pharmacy", sets_off=[1]))
    assert (ping.kind, ping.texts) == ("ping", ["get plasters"])


async def test_a_time_in_a_fact_does_not_ring(chat):
    said = "tickets for the 7:30pm show are in my bag"
    assert (await chat.read(said, fact(said))).memory["type"] == "KNOWLEDGE"
    assert await chat.until("03-12 00:00") == []


@pytest.mark.parametrize(
    "empty",
    [
        dict.fromkeys(["emoji", "conditions", "people", "urgency", "nature", "nag", "fact"]),
        dict.fromkeys(["emoji", "conditions", "people", "urgency", "nature", "nag", "fact"], ""),
        {"nag": {"every": None, "limit": None}, "people": [None], "conditions": [{"kind": None, "words": ""}]},
    ],
    ids=["null", "empty string", "empty object"],
)
async def test_null_and_empty_stand_for_each_other(chat, empty):
    when = schedule("at 3", "15:00", day=None, end="", repeat=None, warn=None, zone="", first=None)
    await chat.read("call Ida at 3", task("call Ida", when, **empty))
    assert await chat.rings("03-12 00:00") == [("03-10 15:00", "call Ida")]


@pytest.mark.parametrize(
    ("when", "rings"),
    [
        (
            schedule("", "08:00", "20:00", day=FRIDAY, repeat=DAILY | {"until": {"day": 13}}),
            "12 08:00, 12 20:00, 13 08:00, 13 20:00",
        ),
        (schedule("", "08:00", "20:00", repeat=DAILY | {"count": 3}), "10 20:00, 11 08:00, 11 20:00"),
        (
            schedule("", "08:00", "20:00", day=TOMORROW, repeat=DAILY | {"count": 3, "not_on": [FRIDAY]}),
            "11 08:00, 11 20:00, 13 08:00",
        ),
        (
            schedule("", "morning", "evening", day=TOMORROW, repeat=DAILY | {"for_days": 2}),
            "11 09:00, 11 19:00, 12 09:00, 12 19:00",
        ),
        (
            schedule("", "09:00", day=TOMORROW, end="13:00", repeat={"every": 2, "unit": "hour", "until": FRIDAY}),
            "11 09:00, 11 11:00, 11 13:00, 12 09:00, 12 11:00, 12 13:00",
        ),
        (
            schedule("", "21:00", day=TODAY, repeat={"every": 2, "unit": "day", "count": 3, "not_on": [{"day": 12}]}),
            "10 21:00, 14 21:00, 16 21:00",
        ),
        (schedule("", "15:00", day=FRIDAY, warn=[60, 1440, 0]), "11 15:00, 12 14:00, 12 15:00"),
        (schedule("", "15:00", day=TOMORROW, warn=[10080, 60]), "11 14:00"),
        (
            schedule("", "12:00", "18:00", day=TOMORROW, warn=[30, 0], repeat=DAILY | {"until": TOMORROW}),
            "11 11:30, 11 12:00, 11 17:30, 11 18:00",
        ),
    ],
    ids=["start and end", "count", "exception", "days", "hours", "interval", "warnings", "one gone", "warned repeat"],
)
async def test_a_schedule_rings_at_its_times_and_no_others(chat, when, rings):
    await chat.read("eye drops as prescribed", task("eye drops", when | {"words": "as prescribed"}))
    assert ", ".join(each[3:] for each in await chat.times_until("03-20 00:00")) == rings


async def test_where_the_model_reckons_another_day_that_one_is_a_tap_away(chat):
    next_friday = FRIDAY | {"weeks_ahead": 1}
    assert "instead" not in (await chat.keep("dentist", "15:00", day=next_friday, first="2027-03-19T15:00")).actions
    receipt = await chat.keep("call Ida", "16:00", day=next_friday, first="2027-03-12T16:00")
    assert receipt.next == "03-19 16:00"
    await chat.press("instead")
    assert await chat.rings("03-20 00:00") == [("03-12 16:00", "call Ida"), ("03-19 15:00", "dentist")]


async def test_the_other_day_takes_all_the_warnings_with_it(chat):
    await chat.keep("flight", "15:00", day=FRIDAY | {"weeks_ahead": 1}, warn=[120, 0], first="2027-03-12T13:00")
    await chat.press("instead")
    assert await chat.times_until("03-20 00:00") == ["03-12 13:00", "03-12 15:00"]


async def test_another_reading_of_a_later_time_does_not_move_the_first(chat):
    monday = schedule("Monday at 9am", "09:00", day=MONDAY, first="2027-03-22T09:00")
    thursday = schedule("Thursday at 3pm", "15:00", day=THURSDAY, first="2027-03-11T15:00")
    receipt = await chat.read("physio Monday at 9am and Thursday at 3pm", task("physio", monday, thursday))
    assert "instead" not in receipt.actions


# Unsure


async def two_calls(chat):
    await chat.keep("call Ida", "15:00")
    await chat.keep("call Tom", "16:00")
    readings = [do("reschedule", targets=[number], when=[schedule("Friday", day=FRIDAY)]) for number in (1, 2)]
    return await chat.read("move the call to Friday", do("unsure", readings=readings))


@pytest.mark.parametrize("how", ["tap", "position", "through the model"])
async def test_a_question_changes_nothing_until_it_is_answered(chat, how):
    asked = await two_calls(chat)
    assert asked.actions == ["move", "move", "dismiss"] and asked.texts == ["call Ida", "call Tom"]
    if how == "through the model":
        await chat.read("whichever is with my sister", do("answer", choice=1))
        choices = [{"do": "move", "number": 1}, {"do": "move", "number": 2}]
        assert chat.server.shown["question"] == {"about": "which", "choices": choices}
    else:
        await (chat.press("move") if how == "tap" else chat.say("the first one"))
        assert len(chat.server.requests) == 3
    assert await chat.rings("03-13 00:00") == [("03-10 16:00", "call Tom"), ("03-12 15:00", "call Ida")]


async def test_a_dismissed_question_leaves_everything(chat):
    await two_calls(chat)
    await chat.press("dismiss")
    assert "no longer works" in (await chat.press("move")).text
    assert await chat.times_until("03-13 00:00") == ["03-10 15:00", "03-10 16:00"]


async def test_a_reading_that_waits_for_a_tap_keeps_its_whole_schedule(chat):
    course = schedule("twice a day", "~09:00", "evening", day=TOMORROW, repeat=DAILY | {"for_days": 2})
    readings = [task("drops", course, type="RECURRING"), do("cancel", targets={"words": "drops"})]
    asked = await chat.read("drops twice a day", do("unsure", readings=readings))
    assert asked.actions == ["keep", "cancel", "dismiss"] and await chat.stored() == []
    await chat.press("keep")
    assert await chat.times_until("03-15 00:00") == ["03-11 09:00", "03-11 19:00", "03-12 09:00", "03-12 19:00"]


async def likelier_a_move(chat):
    await chat.keep("call Ida", "15:00")
    soon = {"words": "in 30 minutes", "minutes_from_now": 30}
    readings = [do("reschedule", targets=[1], when=[soon]), task("ring Zebedee", soon)]
    return await chat.read("ring Zebedee in 30 minutes", do("unsure", readings=readings, likely=True))


async def test_instead_undoes_the_likelier_reading_and_counts_from_the_message(chat):
    receipt = await likelier_a_move(chat)
    assert (receipt.texts, receipt.next) == (["call Ida"], "03-10 10:30")
    await chat.press("instead", "10:20")
    assert "no longer works" in (await chat.press("instead")).text
    assert await chat.rings("20:00") == [("03-10 10:30", "ring Zebedee"), ("03-10 15:00", "call Ida")]


async def test_instead_takes_back_a_new_reminder_and_leaves_the_rest_of_the_message(chat):
    await chat.keep("call Ida", "15:00")
    five = schedule("at 5", "17:00")
    readings = [task("Ida", five), do("reschedule", targets=[1], when=[five])]
    milk = task("milk", schedule("at 6", "18:00"), quote="milk at 6")
    await chat.read("Ida at 5, milk at 6", do("unsure", readings=readings, likely=True), milk)
    await chat.press("instead")
    assert await chat.rings("20:00") == [("03-10 17:00", "call Ida"), ("03-10 18:00", "milk")]


async def test_the_reading_that_was_not_taken_does_not_survive_forget(chat):
    async def is_held():
        tables = (UserRow, MemoryRow, InboxRow, OutboxRow, UndoRow)
        return "Zebedee" in str([await table.all().values() for table in tables])

    await likelier_a_move(chat)
    assert await is_held()
    await chat.say("/forget 1")
    assert not await is_held()
    assert "no longer works" in (await chat.press("instead")).text and await chat.stored() == []


# Cannot, several commands, selections


@pytest.mark.parametrize("lacks", ["outside", "contact", "feature"])
async def test_what_kept_cannot_do_is_one_sentence_and_nothing_is_stored(chat, lacks):
    reply = await chat.read("text Ida the weather at 5pm", do("cannot", lacks=lacks))
    assert reply.text.startswith("I can't") and "\n" not in reply.text and not reply.buttons
    assert await chat.stored() == []


async def test_each_of_several_commands_is_answered_in_order(chat):
    await chat.keep("pay rent", "15:00")
    await chat.read("wifi is hunter2", fact("wifi is hunter2"))
    reply = await chat.read(
        "paid the rent, play some jazz, gym at 6, and what's the wifi?",
        do("complete", quote="paid the rent", targets=[1]),
        do("cannot", quote="play some jazz"),
        task("gym", schedule("at 6", "18:00"), quote="gym at 6"),
        do("ask", quote="what's the wifi?", answers=[2]),
    )
    places = [reply.text.index(each) for each in ("✅ pay rent", "I can't", "gym", "hunter2")]
    assert places == sorted(places) and await chat.rings("20:00") == [("03-10 18:00", "gym")]


ERRANDS = {"bank": "11:00", "post": "13:00", "vet": "14:00", "tailor": "15:00", "florist": "16:00", "gym": "19:00"}
AFTERNOON = {"period": {"first": TODAY, "part": "afternoon"}, "overdue": False}


async def errands(chat):
    things = {f"{label} {at}": task(label, schedule(at, at)) for label, at in ERRANDS.items()}
    await chat.read(", ".join(things), *(each | {"quote": quote} for quote, each in things.items()))


@pytest.mark.parametrize("targets", [[2, 3, 4, 5], AFTERNOON], ids=["numbers", "selection"])
@pytest.mark.parametrize("change", [do("complete"), do("reschedule", by=1440)], ids=["close", "move"])
async def test_changing_many_says_what_it_did_and_is_one_undo(chat, change, targets):
    await errands(chat)
    reply = await chat.read("all of this afternoon's", change | {"targets": targets})
    assert reply.texts == ["post", "vet", "tailor", "florist"] and all(each in reply.text for each in reply.texts)
    assert all(each.next_at is None or each.next_at.day == 11 for each in await chat.stored() if 1 < each.number < 6)
    assert reply.actions == ["undo"]
    await chat.press("undo")
    assert await chat.rings("03-12 00:00") == [(f"03-10 {at}", label) for label, at in ERRANDS.items()]


async def test_the_overdue_ones_move_and_the_rest_stay(chat):
    await errands(chat)
    moving = do("reschedule", targets={"overdue": True}, when=[schedule("tomorrow", day=TOMORROW)])
    assert (await chat.read("the overdue ones tomorrow", moving, at="13:30")).texts == ["bank", "post"]
    assert (await chat.rings("03-12 00:00"))[3:] == [
        ("03-10 19:00", "gym"),
        ("03-11 11:00", "bank"),
        ("03-11 13:00", "post"),
    ]


async def test_cancelling_a_selection_asks_first(chat):
    await errands(chat)
    asked = await chat.read("clear my afternoon", do("cancel", targets=AFTERNOON))
    assert len(asked.memories) == 4 and set(await chat.statuses()) == {"active"}
    await chat.press("cancel")
    assert await chat.rings("03-12 00:00") == [("03-10 11:00", "bank"), ("03-10 19:00", "gym")]


async def test_a_search_for_no_words_is_not_a_selection_of_everything(chat):
    await errands(chat)
    await chat.read("did that", do("complete", targets={"words": ""}))
    assert set(await chat.statuses()) == {"active"}


# What the model is shown, and when


async def test_the_request_says_what_rang_and_when_and_each_schedule(chat):
    await chat.keep("pill", "11:00", repeat=DAILY)
    await chat.keep("dentist", "15:00", day=FRIDAY, warn=[60])
    await chat.read("water the plants when I get home", task("water the plants", conditions=[HOME]))
    await chat.read("hm, let me think", do("nothing"), at="11:10")
    shown = chat.server.shown
    pill, dentist, plants = shown["memories"]
    assert (shown["now"], shown["zone"]) == ("Wed 2027-03-10T11:10", "Asia/Shanghai")
    assert shown["last_ping"] == {"at": "Wed 2027-03-10T11:00", "numbers": [1]}
    assert pill["ringing"] and "every day at 11:00" in pill["schedule"] and "ringing" not in dentist
    assert "Fri 12 Mar, 14:00, ahead of 15:00" in dentist["schedule"] and "arriving: home" in plants["schedule"]


async def test_the_request_holds_the_open_question(chat):
    assert "already passed" in (await chat.keep("call Ida", "08:00", day=TODAY)).text
    await chat.read("eight tonight", do("reschedule", targets=[1], when=[schedule("eight tonight", "20:00")]))
    assert chat.server.shown["question"] == {"about": "when", "number": 1}
    assert await chat.times_until("03-12 00:00") == ["03-10 20:00"]


async def test_among_fifty_memories_what_is_due_soon_or_waits_on_a_place_is_shown_and_nothing_paused(chat):
    await chat.keep("plumber", "11:00")
    await chat.keep("zinc", "10:30")
    await chat.read("water the plants when I get home", task("water the plants", conditions=[HOME]))
    for week in (1, 2, 3):
        when = schedule("later", day={"days_ahead": 7 * week})
        labels = [f"box {week}{letter}" for letter in "abcdefghijklmnop"]
        await chat.read(f"later: {', '.join(labels)}", *(task(each, when, quote=each) for each in labels))
    await chat.say("/pause 2")
    await chat.read("he's running late, so is box 1a", do("nothing"))
    labels = {each["label"] for each in chat.server.shown["memories"]}
    assert {"plumber", "water the plants"} <= labels and len(labels) < 25 and len(await chat.stored()) > 50
    assert "zinc" not in str(chat.server.shown)


async def test_only_an_acknowledgement_an_undo_and_a_picked_choice_skip_the_model(chat):
    await two_calls(chat)
    for text in ("the second one", "undo", "ok thanks", "👍", "谢谢"):
        await chat.say(text)
    assert len(chat.server.requests) == 3
    for text in ("done", "好了", "5pm", "cancel 1", "that is wrong", "ok, and buy milk", "undo the Tom one", "no"):
        await chat.read(text, do("nothing"))


async def test_a_choice_that_holds_a_part_of_the_day_can_be_tapped(chat):
    readings = [task("drops", schedule("tomorrow evening", "evening", day=TOMORROW)), fact("drops tomorrow evening")]
    await chat.read("drops tomorrow evening", do("unsure", readings=readings))
    await chat.press("keep")
    assert await chat.times_until("03-13 00:00") == ["03-11 19:00"]
