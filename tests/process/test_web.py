import asyncio
from dataclasses import replace

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.health import Health
from bot.loops.shell import Loops
from bot.web import Web
from storage import inbox
from storage.database import Topic
from tests.support.postgres import free_port
from tests.support.process import kept
from tests.support.servers import eventually, serving

HOME, AWAY = {"lat": 31.2304, "lon": 121.4737}, {"lat": 31.26, "lon": 121.4737}


@pytest.fixture
def loops(chat):
    return Loops(chat.player.services)


@pytest.fixture
async def http(chat, loops):
    async with serving(
        Web(chat.player.services, chat.player.access, loops, Health(chat.player.services, {})).app
    ) as url:
        chat.player.services = replace(chat.player.services, web_url=url)
        async with aiohttp.ClientSession(url) as session:
            yield session


async def address(chat, command, **fields):
    return (await chat.say(command, **fields)).text.splitlines()[-1]


def fix(chat, point, **more):
    return {"_type": "location", "tst": int(chat.player.now.timestamp()), "acc": 10, **point, **more}


@pytest.mark.both_databases
async def test_owntracks_fixes_drive_the_same_fences(chat, http):
    await chat.send(location=HOME | {"title": "home"})
    await chat.say("when I get home, water the plants")
    url, said = await address(chat, "/owntracks"), []
    for point in (AWAY, HOME, HOME):
        response = await http.post(url, json=fix(chat, point))
        assert response.status == 200
        said += await chat.wait(minutes=5)
    assert [(each.kind, each.texts) for each in said] == [("reply", []), ("ping", ["water the plants"])]


async def test_a_wrong_secret_or_a_bad_body_is_refused_and_stores_nothing(chat, http):
    url, feed = await address(chat, "/owntracks"), await address(chat, "/calendar")
    secret_of_the_feed = feed.rpartition("/")[2].removesuffix(".ics")
    for wrong in ("0" * 24, "%00", "%ff", secret_of_the_feed):
        assert (await http.post(f"/owntracks/{wrong}", json=fix(chat, HOME))).status == 403
    for body, cause in [(fix(chat, HOME, lat=91), "lat"), ({"_type": "location"}, "lat"), ([], "object")]:
        response = await http.post(url, json=body)
        assert response.status == 400 and cause in await response.text()
    assert (await http.post(url, data="{")).status == 400
    assert [(await http.post(url, data=body)).status for body in ("", '{"_type": "lwt"}')] == [200, 200]
    await chat.say("/owntracks off")
    assert (await http.post(url, json=fix(chat, HOME))).status == 403
    assert await inbox.depth() == 0 and (await chat.user()).whereabouts.fix is None


async def test_a_body_over_a_mebibyte_gets_413_before_any_of_it_is_sent(chat, http):
    url = aiohttp.client.URL(await address(chat, "/owntracks"))
    reader, writer = await asyncio.open_connection(url.host, url.port)
    writer.write(f"POST {url.path} HTTP/1.1\r\nHost: x\r\nContent-Length: {2**20 + 1}\r\n\r\n".encode())
    assert b" 413 " in await asyncio.wait_for(reader.readline(), 30)
    writer.close()

    async def without_a_length():
        yield b" " * (2**20 + 1)

    assert (await http.post(url, data=without_a_length())).status == 413


async def test_a_feed_is_its_users_own_and_can_be_revoked(chat, http):
    await chat.say("call the bank at 3pm")
    await chat.say("see Zebedee at 4pm", user="other")
    first, second = await address(chat, "/calendar"), await address(chat, "/calendar")
    response = await http.get(first)
    assert response.content_type == "text/calendar"
    assert "call the bank" in await response.text() and "Zebedee" not in await response.text()
    await chat.say("/forget 1")
    assert "bank" not in await (await http.get(second)).text()
    third = await address(chat, "/calendar new")
    assert [(await http.get(url)).status for url in (first, second, third)] == [404, 404, 200]
    await chat.say("/calendar off")
    assert (await http.get(third)).status == 404


async def test_with_no_server_owntracks_says_what_is_missing(chat):
    assert "KEPT_HTTP_PORT" in (await chat.say("/owntracks")).text


async def test_health_fails_while_a_loop_is_stuck(http, loops):
    stuck = asyncio.create_task(loops.run("scheduler", Topic.CLOCK, lambda _: asyncio.Future(), patience=0.01))
    await eventually(loops.stuck)
    response = await http.get("/healthz")
    assert (response.status, await response.text()) == (503, "stuck: scheduler\n")
    stuck.cancel()
    await asyncio.wait([stuck])
    assert (await http.get("/healthz")).status == 200


@pytest.mark.parametrize("engine", ["postgres"])
async def test_the_process_serves_metrics_and_is_unhealthy_while_the_database_is_away(
    bot, telegram, openai_server, postgres, tmp_path
):
    port = free_port()
    bot.settings |= {"KEPT_HTTP_PORT": str(port), "KEPT_LLM_MODEL": "small", "OPENAI_BASE_URL": openai_server.url}
    openai_server.answers += ["nonsense", "nonsense"]
    await bot.start()
    telegram.message(text="remind me in 1 second to call Zebedee")
    await telegram.shows("⏰ call Zebedee")
    telegram.message(text="/calendar")
    url = (await telegram.shows(f"http://127.0.0.1:{port}/calendar/"))["text"].splitlines()[-1]
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http:
        assert "Zebedee" in await (await http.get(url)).text()
        families = text_string_to_metric_families(await (await http.get("/metrics")).text())
        values = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
        assert values["kept_events_total", "new"] == values["kept_ping_lag_seconds_count",] == 1
        assert (values["kept_model_calls_total",], values["kept_model_tokens_total", "prompt"]) == (2, 200)
        assert values["kept_queue_depth", "inbox"] == 0
        assert (await http.get("/healthz")).status == 200
        await asyncio.to_thread(postgres.control, "stop")
        try:
            assert (await http.get("/healthz")).status == 503
        finally:
            await asyncio.to_thread(postgres.control, "start")
        assert (await http.get("/healthz")).status == 200
    code, _, err = await kept("run", folder=tmp_path, **bot.settings)
    assert code == 1 and "KEPT_HTTP_PORT" in err and url[-20:] not in bot.output
