"""Failed sends, failed handlers and races."""

import asyncio

import pytest

from bot.channels.replay import ReplayChannel
from domain.messages import GoneForGood, Refused, RetryAfter, TryAgain
from handlers.inbound import admission, dispatch
from handlers.memories import capture
from handlers.outbound.firing import fire_due
from storage import inbox
from storage.tables import InboxRow, OccurrenceRow, OutboxRow
from tests.support.chat import VOICE

pytestmark = pytest.mark.both_databases


class Unreliable(ReplayChannel):
    failure = None

    async def send(self, address, message, key):
        if self.failure and (message.is_ping or not isinstance(self.failure, Refused)):
            raise self.failure
        return await super().send(address, message, key)


@pytest.fixture
def chat(new_chat):
    return new_chat(channel=Unreliable(VOICE))


async def test_a_failed_send_is_retried_and_shows_the_due_time(chat):
    await chat.say("10点20提醒我交税")
    chat.channel.failure = TryAgain("down")
    assert await chat.until("10:26") == []
    chat.channel.failure = None
    (ping,) = await chat.until("12:00")
    assert "03-10 10:26" <= ping.time <= "03-10 10:27"
    assert "10:20" in ping.text


async def test_a_rate_limit_is_waited_out_and_replies_keep_their_order(chat):
    chat.channel.failure = RetryAfter(120)
    assert await chat.send(text="/remember one") + await chat.send(text="/remember two") == []
    chat.channel.failure = None
    assert [(reply.time, reply.texts) for reply in await chat.until("11:00")] == [
        ("03-10 10:02", ["one"]),
        ("03-10 10:02", ["two"]),
    ]


async def test_pings_wait_for_a_user_who_blocked_the_bot(chat):
    await chat.say("call Ida at 11am")
    chat.channel.failure = GoneForGood("blocked")
    assert await chat.until("03-12 10:00") == []
    chat.channel.failure = None
    _, ping = await chat.send(text="/help")
    assert ping.texts == ["call Ida"]


async def test_a_ping_whose_words_are_refused_still_rings_by_number(chat):
    await chat.say("call 555-0100 at 11am")
    chat.channel.failure = Refused("content filter")
    (notice,) = await chat.until("12:00")
    assert "#1 is due" in notice.text and "done" in notice.actions


async def test_a_reply_that_is_refused_is_not_met_with_silence(chat, monkeypatch):
    async def filtered(address, message, key):
        if "555" in message.text:
            raise Refused("content filter")
        return await ReplayChannel.send(chat.channel, address, message, key)

    monkeypatch.setattr(chat.channel, "send", filtered)
    assert "would not carry my reply" in (await chat.say("Bo's number is 555-0100")).text


def choking_on(chat, monkeypatch, words):
    async def relayed(address, message, key):
        if words in message.text:
            raise TryAgain("HTTP 502")
        return await ReplayChannel.send(chat.channel, address, message, key)

    monkeypatch.setattr(chat.channel, "send", relayed)


async def test_a_reply_that_always_fails_holds_up_no_ping_and_is_set_aside(chat, monkeypatch):
    await chat.say("remind me in 1 minute to call Ida")
    choking_on(chat, monkeypatch, "555")
    assert await chat.send(text="/remember Bo is on 555-0100") + await chat.send(text="/remember Al likes figs") == []
    ping, notice, receipt = await chat.until("10:10")
    assert (ping.time, ping.texts) == ("03-10 10:01", ["call Ida"])
    assert "would not carry my reply" in notice.text and receipt.texts == ["Al likes figs"]


async def test_a_ping_that_always_fails_rings_by_number(chat, monkeypatch):
    await chat.say("remind me at 11am to call 555-0100")
    choking_on(chat, monkeypatch, "555")
    (notice,) = await chat.until("12:00")
    assert "#1 is due" in notice.text and notice.time < "03-10 11:05"


async def test_a_long_outage_sets_nothing_aside(chat):
    chat.channel.failure = TryAgain("down")
    await chat.send(text="remind me at 11am to call Ida")
    await chat.until("11:30")
    chat.channel.failure = None
    assert [(each.kind, *each.texts) for each in await chat.until("12:00")] in (
        [("reply", "call Ida"), ("ping", "call Ida")],
        [("ping", "call Ida"), ("reply", "call Ida")],
    )


async def test_an_urgent_ping_goes_ahead_of_the_replies_that_wait(chat):
    await chat.say("remind me at 11am to take my insulin")
    await chat.until("10:59")
    for n in range(3):
        await admission.receive(chat.player.services, chat.player.access, chat.event(text=f"/remember box {n}"))
    assert [each.kind for each in await chat.until("11:00", down=True)] == ["ping", "reply", "reply", "reply"]


async def test_an_event_that_keeps_failing_is_set_aside_and_the_queue_moves_on(chat, monkeypatch, caplog):
    async def broken(turn, text):
        await capture.store(turn, capture.Item(act="store", quote=text, text=text))
        raise ValueError(text)

    monkeypatch.setattr(capture, "forward", lambda turn, sender, text: broken(turn, text))
    assert await chat.send(text="poison", forwarded_from="Bo") + await chat.send(text="buy salt") == []
    told, receipt = await chat.wait(minutes=1)
    assert "nothing was kept" in told.text
    assert (receipt.texts, receipt.memory["number"]) == (["buy salt"], 1)


async def test_handled_and_sent_rows_keep_no_words(chat):
    await chat.say("call Zebedee at 11am")
    await chat.until("12:00")
    rows = [*await InboxRow.all().values(), *await OutboxRow.all().values()]
    assert len(rows) == 3 and "Zebedee" not in str(rows)


async def test_racing_workers_store_once_and_fire_once(chat):
    services = chat.player.services
    await admission.receive(services, chat.player.access, chat.event(text="call Ida at 11am"))
    entry = await inbox.head((await inbox.waiting_lanes(["replay"], chat.player.now))[0], chat.player.now)
    await asyncio.gather(*(dispatch.handle(services, entry) for _ in range(5)))
    fired = await asyncio.gather(*(fire_due(services.database, chat.moment("11:00")) for _ in range(5)))
    assert (len(await chat.stored()), sum(fired), await OccurrenceRow.all().count()) == (1, 1, 1)


async def test_cancelling_callers_leaks_no_transaction(database):
    for _ in range(100):
        task = asyncio.create_task(database.transact(lambda: inbox.has_seen("key")))
        await asyncio.sleep(0)
        task.cancel()
    assert await asyncio.wait_for(database.transact(lambda: inbox.has_seen("key")), 30) is False
