"""Real processes under faults. `make faults` is the long run of the first two."""

import asyncio
import resource
import signal
import sys

import pytest

from storage.database import Topic
from tests.support import jumping_clock
from tests.support.fake_openai import HANG
from tests.support.servers import eventually
from tests.support.storm import Storm, crashes, failover


async def test_kills_platform_errors_and_a_dead_model_lose_nothing(bot, telegram, openai_server):
    audit = await crashes(bot, Storm(telegram, seed=1), openai_server.url, kills=5, with_timeouts=False)
    assert audit.messages and not audit.faults and openai_server.requests


@pytest.mark.parametrize("engine", ["postgres"])
async def test_three_processes_outlive_their_leader_and_a_restart_of_the_database(bot, telegram, postgres):
    bots = [bot, bot.twin("second"), bot.twin("third")]
    try:
        audit, _ = await failover(bots, Storm(telegram, seed=2), postgres, calm_seconds=2)
    finally:
        await asyncio.gather(*(each.kill() for each in bots))
    assert audit.messages and not audit.faults


async def test_the_audit_sees_a_loss_and_a_repeat(telegram, database_url):
    storm = Storm(telegram, seed=3)
    storm.say()
    for _ in range(2):
        await telegram.sendMessage(storm.said["Zq00000"], "call Zq00000")
    assert (await storm.audit(database_url)).faults.keys() == {"lost_messages", "lost_reminders", "other_repeats"}


@pytest.mark.both_databases
async def test_what_one_process_forgets_or_changes_another_does_not_recall(new_chat):
    one, other = new_chat(), new_chat()
    await one.say("the door code is 5521")
    await one.say("护照在抽屉")
    assert "5521" in (await other.say("what's the door code")).text
    await one.say("/forget 1")
    assert "5521" not in (await other.say("/find door code")).text
    await one.say("护照挪到保险箱了")
    assert "保险箱" in (await other.say("护照在哪")).texts[0]


@pytest.mark.both_databases
async def test_what_one_process_forgets_another_drops_from_its_cache(new_chat):
    one, other = new_chat(), new_chat()
    await one.say("the door code is 5521")
    await other.say("/find door code")
    user, indexes = await one.user(), other.player.services.indexes
    cached = await indexes.of(user)
    await indexes.drop_stale()
    assert await indexes.of(user) is cached
    with one.player.services.database.listen(Topic.ERASURES) as announced:
        await one.say("/forget 1")
    await indexes.drop_stale()
    assert announced.is_set() and (await indexes.of(user)).cards == []


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_full_disk_confirms_nothing_that_it_did_not_store(bot, telegram):
    def allow(size):
        resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def polls():
        return sum(method == "getUpdates" for method, _ in telegram.calls)

    await bot.start()
    telegram.message(text="remind me in 3 seconds to feed the cat")
    await telegram.shows("feed the cat")
    telegram.message(2, text="/help")
    await telegram.shows("Just say it")
    await eventually(lambda: not telegram.unconfirmed)
    allow(1)
    before = polls()
    telegram.message(text="remind me in 1 second to call Zebedee")
    await eventually(lambda: polls() > before + 3)
    assert len(telegram.unconfirmed) == 1 and not telegram.containing("Zebedee")
    allow(resource.RLIM_INFINITY)
    await telegram.shows("⏰ call Zebedee")
    await telegram.shows("⏰ feed the cat")
    assert len(telegram.containing("Just say it")) == 1


async def test_the_clock_jumps_either_way(bot, telegram):
    bot.command = (sys.executable, jumping_clock.__file__)
    await bot.start()
    telegram.message(text="/quiet off")
    telegram.message(text="stretch every hour")
    telegram.message(text="remind me in 5 hours to call Zebedee")
    await telegram.shows("Zebedee")
    bot.child.send_signal(signal.SIGUSR1)
    assert "Was due" in (await telegram.shows("⏰ call Zebedee"))["text"]
    bot.child.send_signal(signal.SIGUSR2)
    telegram.message(text="remind me in 1 second to feed the cat")
    await telegram.shows("⏰ feed the cat")
    assert len(telegram.containing("⏰ stretch")) == len(telegram.containing("⏰ call Zebedee")) == 1


async def test_sigterm_finishes_a_send_and_leaves_a_stuck_message_for_the_next_start(bot, telegram, openai_server):
    async def terminate(_call):
        del telegram.after["sendMessage"]
        bot.child.terminate()
        await asyncio.sleep(1)

    bot.settings |= {"KEPT_LLM_MODEL": "small", "OPENAI_BASE_URL": openai_server.url, "KEPT_LLM_TIMEOUT": "500"}
    openai_server.answers.append(HANG)
    await bot.start()
    telegram.message(text="remind me in 1 hour to call Zebedee")
    await eventually(lambda: openai_server.requests)
    telegram.after["sendMessage"] = terminate
    telegram.message(2, text="/help")
    assert await asyncio.wait_for(bot.child.wait(), 60) == 0
    await bot.start()
    await telegram.shows("Zebedee")
    assert len(telegram.containing("Just say it")) == 1


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_send_that_cannot_be_recorded_is_not_sent_again_and_again(bot, telegram):
    async def fill_the_disk(_call):
        del telegram.before["sendMessage"]
        resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

    await bot.start()
    telegram.before["sendMessage"] = fill_the_disk
    telegram.message(text="/help")
    await telegram.shows("Just say it")
    await asyncio.sleep(2.5)
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    telegram.message(text="buy salt")
    await telegram.shows("buy salt")
    assert len(telegram.containing("Just say it")) == 1
