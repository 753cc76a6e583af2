"""What is paused, or put back by an undo, loses no ring."""


async def test_done_on_a_paused_repeat_does_not_end_the_series(chat):
    await chat.say("stretch every day at 11am")
    await chat.say("/pause 1")
    assert "/resume 1" in (await chat.say("/done 1")).text
    assert (await chat.say("/resume 1")).next == "03-10 11:00"


async def test_a_snooze_of_what_is_paused_promises_nothing(chat):
    await chat.say("call Ida at 11am")
    await chat.say("/pause 1", "11:05")
    for reply in (await chat.press("snooze"), await chat.say("in 20 min", reply_to="last_ping")):
        assert "/resume 1" in reply.text and reply.next is None


async def test_a_snooze_with_no_clock_rings_on_resuming(chat):
    await chat.say("when I see Sam, ask about the lease")
    await chat.say("I'm with Sam")
    await chat.press("snooze")
    await chat.say("/pause 1")
    assert await chat.until("12:00") == []
    assert [each.kind for each in await chat.send(text="/resume 1")] == ["reply", "ping"]


async def test_a_ping_held_overnight_outlives_a_pause(chat):
    await chat.say("water the plants at 11:30pm, no rush")
    await chat.say("/pause 1", "23:40")
    assert await chat.until("03-11 10:00") == []
    assert [each.kind for each in await chat.send(text="/resume 1")] == ["reply", "ping"]


async def test_a_ping_held_overnight_outlives_an_undone_snooze(chat):
    await chat.say("water the plants at 11:30pm, no rush")
    await chat.say("snooze #1 for 12 hours", "23:40")
    await chat.say("/undo")
    assert await chat.times_until("03-11 13:00") == ["03-11 08:00"]


async def test_a_paused_repeat_follows_a_change_of_zone(chat):
    await chat.say("stretch every Friday at 11am")
    await chat.say("/pause 1")
    await chat.say("/timezone London")
    assert (await chat.say("/resume 1")).memory["triggers"][0]["next"] == "2027-03-12T11:00:00+00:00"


async def test_an_edit_of_a_paused_repeat_keeps_the_pause_and_the_repeat(chat):
    await chat.say("stretch every day at 8pm")
    await chat.say("/pause 1")
    assert (await chat.say("/edit 1 9pm")).memory["status"] == "paused"
    await chat.say("/resume 1")
    assert await chat.times_until("03-11 22:00") == ["03-10 21:00", "03-11 21:00"]
