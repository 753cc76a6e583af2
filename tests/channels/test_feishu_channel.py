"""The channel by itself, with the official WebSocket client, against Feishu on loopback."""

import asyncio
import os
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from bot.channels import feishu_presses
from bot.channels.base import Misconfigured
from bot.channels.feishu import Feishu
from domain.messages import (
    Button,
    ChannelError,
    Document,
    GoneForGood,
    Outgoing,
    QuotaSpent,
    Refused,
    RetryAfter,
    TryAgain,
)
from domain.user import Address
from tests.support.fake_feishu import APP_ID, APP_SECRET, LARGEST_FILE, FakeFeishu, buttons_of, error, relay_page
from tests.support.needs import unavailable
from tests.support.proxy import Proxy, certificate_in
from tests.support.servers import eventually, serving

CHAT = Address(platform="feishu", chat="oc_ou_a")
PING = Outgoing(text="⏰ pills", buttons=((Button("done", "Done", "1"),),))


@asynccontextmanager
async def channel_to(url, secret=APP_SECRET):
    channel = Feishu(APP_ID, secret, url)
    try:
        yield channel
    finally:
        await channel.close()


@pytest.fixture
async def fake(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    fake = FakeFeishu()
    async with serving(fake.app) as fake.url:
        yield fake


@pytest.fixture
async def channel(fake):
    async with channel_to(fake.url) as channel:
        yield channel


@asynccontextmanager
async def listening(channel):
    events = asyncio.Queue()
    task = asyncio.create_task(channel.listen(events.put))
    try:
        yield events
    finally:
        task.cancel()
        await eventually(lambda: task.done() and not channel.is_receiving)


def test_the_client_whose_private_names_are_used_is_pinned():
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8")
    assert f'"lark-channel-sdk=={version("lark-channel-sdk")}"' in project


async def test_each_failed_send_says_whether_to_wait_give_up_or_turn_elsewhere(fake, channel):
    meanings = {
        GoneForGood: [error(230035), error(230053)],
        Refused: [error(230028), error(230001, 200), error(99992402), error(413, 413), relay_page(413)],
        RetryAfter: [error(99991400, 429), error(11232), relay_page(429)],
        TryAgain: [
            *(error(230049), error(230001, 500), error(99991401), error(99991672)),
            *map(relay_page, (200, 400, 401, 403, 404, 407, 408, 502)),
            *(error(403, 403), error(-1, 400), error(0, 404)),  # a relay's JSON
        ],
    }
    for meaning, answers in meanings.items():
        for answer in answers:
            fake.failures["send"].append(answer)
            with pytest.raises(ChannelError) as raised:
                await channel.send(CHAT, PING, "key")
            assert isinstance(raised.value, meaning) and not isinstance(raised.value, QuotaSpent), answer.text


async def test_a_spent_quota_is_named_and_waited_out(fake, channel):
    fake.is_quota_spent = True
    for message in (PING, Outgoing(text="export", file=Document(name="a.json", text="{}"))):
        with pytest.raises(QuotaSpent) as raised:
            await channel.send(CHAT, message, "key")
        assert raised.value.seconds == 600


async def test_a_file_that_cannot_go_is_refused_for_good(fake, channel):
    for answer in (relay_page(413), error(234006), error(99991672)):
        fake.failures["upload"].append(answer)
        with pytest.raises(Refused):
            await channel.send(CHAT, Outgoing(text="export", file=Document(name="a.json", text="{}")), "key")
    fake.failures["upload"].append(relay_page(504))  # it would never get through
    with pytest.raises(Refused):
        await channel.send(CHAT, Outgoing(text="map", file=Document(name="a", text="a" * (LARGEST_FILE + 1))), "key")


async def test_only_a_wrong_credential_is_misconfigured_and_opening_can_be_tried_again(fake, channel):
    for answer in (relay_page(502), relay_page(403), error(99991400, 429), error(2200, 200), error(10014, 500)):
        fake.failures["token"].append(answer)
        with pytest.raises(TryAgain):
            await channel.open()
    await channel.close()
    await channel.open()
    await channel.send(CHAT, PING, "key")
    async with channel_to(fake.url, "mistyped") as mistyped:
        with pytest.raises(Misconfigured):
            await mistyped.open()


async def test_a_server_that_has_gone_or_a_mistyped_proxy_is_tried_again(fake, channel, monkeypatch):
    async with serving(FakeFeishu().app) as url:
        pass
    async with channel_to(url) as unreachable:
        with pytest.raises(TryAgain):
            await unreachable.open()
    monkeypatch.setenv("ALL_PROXY", fake.url.replace("http", "sock"))
    with pytest.raises(TryAgain):
        await channel.open()


async def test_it_is_receiving_only_while_the_socket_is_connected(fake, channel):
    await channel.open()
    assert not channel.is_receiving
    async with listening(channel):
        await eventually(lambda: channel.is_receiving and fake.socket is not None)
        await fake.socket.close()
        await eventually(lambda: not channel.is_receiving)
        await eventually(lambda: channel.is_receiving)


@pytest.mark.parametrize("character", ["汉", "😀", '"', "\x01"])
@pytest.mark.parametrize("rows", [20, 60])
async def test_no_card_is_over_30_kb_on_the_wire_and_nothing_is_left_out(fake, channel, character, rows):
    buttons = tuple((Button("done", "✓ 完成 #12345", str(2**62 + row)),) * 3 for row in range(rows))
    await channel.send(CHAT, Outgoing(text=character * 4000, buttons=buttons), "key")
    assert "".join(each["text"] for each in fake.sent) == character * 4000
    assert sum(len(buttons_of(each)) for each in fake.sent if each["kind"] == "interactive") == 3 * rows
    if (character, rows) == ("汉", 20):  # the largest ping is still one card, which a press can redraw
        assert len(fake.sent) == 1


async def test_the_answer_to_a_press_carries_the_redrawn_card_or_is_let_go_by_a_new_message(fake, channel, monkeypatch):
    monkeypatch.setattr(feishu_presses, "HOLD_SECONDS", 60)
    card = await channel.send(CHAT, PING, "ping")
    async with listening(channel) as events:
        for replaces in (None, card):
            pressing = asyncio.create_task(fake.press(fake.sent[0], "done"))
            reply = Outgoing(text="✅ pills", replaces=replaces, cause=(await events.get()).event_id)
            await channel.send(CHAT, reply, f"reply {replaces}")
            assert ("card" in await pressing) == bool(replaces)
    assert [(each["id"] == card, each["text"]) for each in fake.sent[1:]] == [(False, "✅ pills"), (True, "✅ pills")]


async def test_a_card_redrawn_too_late_for_the_answer_does_not_revert(fake, channel, monkeypatch):
    monkeypatch.setattr(feishu_presses, "HOLD_SECONDS", 0.05)
    card = await channel.send(CHAT, PING, "ping")
    async with listening(channel):
        assert await fake.press(fake.sent[0], "done") == {}
        assert await channel.send(CHAT, Outgoing(text="✅ pills", replaces=card), "reply") == card
    assert fake.sent[-1]["text"] == "✅ pills"


async def test_a_card_too_old_to_update_is_sent_anew(fake, channel):
    card = await channel.send(CHAT, PING, "ping")
    fake.failures["patch"].append(error(230031))
    assert await channel.send(CHAT, Outgoing(text="✅ pills", replaces=card), "reply") != card


async def test_only_a_reply_to_the_users_own_bare_photo_or_file_is_a_caption(fake, channel):
    await channel.send(CHAT, Outgoing(text="export", file=Document(name="a.json", text="{}")), "key")
    async with listening(channel) as events:

        async def captioned(parent):
            reply = await fake.text("sign this", parent_id=parent)
            while (event := await events.get()).message_id != reply:
                pass
            assert event.has_attachment == bool(event.caption_of) and event.text == "sign this"
            return event.caption_of == parent

        image, words = {"tag": "img"}, {"tag": "text", "text": "a ticket"}
        assert await captioned(photo := await fake.message("image", {"image_key": "img"}))
        assert await captioned(await fake.message("post", {"content": [[image]]}))
        assert not await captioned(await fake.message("post", {"content": [[image, words]]}))
        assert not await captioned(await fake.text("hello"))
        assert not await captioned(fake.sent[0]["id"])
        fake.failures["get"].append(relay_page(502))
        assert not await captioned(photo)


@pytest.mark.parametrize("scope", ["contact:contact.base:readonly", "contact:user.base:readonly"])
async def test_a_contacts_name_takes_both_scopes_and_the_event_arrives_without_it(fake, channel, scope):
    fake.names["ou_z"] = "老张"
    async with listening(channel) as events:
        await fake.message("share_user", {"user_id": "ou_z"})
        assert (await events.get()).contact == "老张"
        fake.scopes.remove(scope)
        await fake.message("share_user", {"user_id": "ou_z"})
        assert not (await events.get()).contact


@pytest.fixture
async def proxy(tmp_path, monkeypatch):
    async with Proxy(certificate_in(tmp_path)).serving() as proxy:
        monkeypatch.setenv("SSL_CERT_FILE", str(proxy.certificate))
        yield proxy


async def exchange(fake, url):
    async with channel_to(url) as channel, listening(channel) as events:
        await channel.open()
        await channel.send(CHAT, PING, "key")
        await fake.text("hello")
        return fake.sent[0]["text"], (await events.get()).text


@pytest.mark.parametrize(
    ("variable", "kind"),
    [("HTTPS_PROXY", "http"), ("ALL_PROXY", "http"), ("all_proxy", "socks5"), ("https_proxy", "socks5h")],
)
async def test_every_connection_goes_through_the_proxy_with_its_password(fake, proxy, monkeypatch, variable, kind):
    if "socks" in kind and not (find_spec("socksio") and find_spec("python_socks")):
        unavailable("socksio and python-socks")
    monkeypatch.setenv(variable, proxy.url(kind))
    fake.socket_scheme = "wss"
    assert await exchange(fake, proxy.behind("feishu", fake.url)) == (PING.text, "hello")


async def test_no_connection_goes_through_the_proxy_to_an_exempt_host(fake, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", proxy.url("http"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert await exchange(fake, fake.url) == (PING.text, "hello") and not proxy.reached
