"""The real process, with its servers reachable only through a proxy on loopback."""

import asyncio

import pytest
from aiohttp import web

from tests.support.fake_openai import Lengths, answer, item
from tests.support.model_servers import Ollama
from tests.support.postgres import free_port
from tests.support.process import kept
from tests.support.proxy import Proxy, certificate_in
from tests.support.servers import eventually, serving
from tests.support.walking import HOME
from tests.triggers.test_maps import MapServer

SAMPLE_READ = answer(item("water the plants"))


@pytest.fixture
async def proxy(tmp_path):
    async with Proxy(certificate_in(tmp_path)).serving() as proxy:
        yield proxy


def line_of(piece, out):
    return next(line for line in out.splitlines() if line.split()[1] == piece)


@pytest.mark.parametrize(("name", "kind"), [("HTTPS_PROXY", "http"), ("all_proxy", "socks5")])
async def test_telegram_and_the_maps_go_through_the_proxy_in_dot_env(proxy, bot, telegram, tmp_path, name, kind):
    maps = MapServer()
    (tmp_path / ".env").write_text(f"{name}={proxy.url(kind)}\n")
    async with serving(maps.app) as url:
        bot.settings |= {
            "SSL_CERT_FILE": str(proxy.certificate),
            "TELEGRAM_API_URL": proxy.behind("telegram", telegram.url),
            "KEPT_GEOCODER_URL": proxy.behind("nominatim", url),
            "KEPT_OVERPASS_URL": proxy.behind("overpass", f"{url}/interpreter"),
        }
        telegram.message(location={"latitude": HOME[0], "longitude": HOME[1]})
        telegram.message(text="when I get to IKEA buy hooks")
        telegram.message(text="remind me to buy plasters when I get to a pharmacy")
        await bot.start()
        await telegram.shows("OpenStreetMap")
        await eventually(lambda: len(maps.asked) == 2)
        await bot.kill()
    assert proxy.reached == {"telegram", "nominatim", "overpass"} and "secret" not in bot.output


@pytest.mark.parametrize("kind", ["http", "socks5"])
async def test_models_go_through_it_and_loopback_does_not(proxy, bot, openai_server, tmp_path, kind):
    ollama = Ollama()
    ollama.answers.append(SAMPLE_READ)
    openai_server.transcripts.append("")
    openai_server.embedder = Lengths()
    (tmp_path / ".env").write_text(f"ALL_PROXY=http://127.0.0.1:{free_port()}\n")  # the environment wins
    async with serving(ollama.app) as url:
        settings = bot.settings | {
            "all_proxy": proxy.url(kind),
            "NO_PROXY": "*.kept.example; [::1], fe80::/10, <local>, 192.168.0.0/16",
            "SSL_CERT_FILE": str(proxy.certificate),
            "KEPT_LLM_MODEL": ollama.model,
            "OPENAI_BASE_URL": proxy.behind("ollama", f"{url}/v1", "http", 11434),
            "KEPT_SPEECH": "api",
            "KEPT_SPEECH_BASE_URL": proxy.behind("speech", openai_server.url),
            "KEPT_EMBEDDINGS": "api",
            "KEPT_EMBEDDINGS_BASE_URL": proxy.behind("embeddings", openai_server.url),
        }
        code, out, err = await kept("doctor", folder=tmp_path, **settings)
    assert (code, proxy.reached, ollama.has_thought) == (0, {"ollama", "speech", "embeddings"}, False), out + err
    assert line_of("proxy", out).endswith(f"://127.0.0.1:{proxy.port}") and "secret" not in out + err


async def test_the_hubs_mirror_in_dot_env_is_asked_through_the_proxy(proxy, tmp_path):
    asked = []

    async def has_nothing(request):
        asked.append(request.path)
        raise web.HTTPNotFound

    mirror = web.Application()
    mirror.router.add_route("*", "/{path:.*}", has_nothing)
    async with serving(mirror) as url:
        (tmp_path / ".env").write_text(f"hf_endpoint={proxy.behind('mirror', url)}/\nALL_PROXY={proxy.url('socks5')}\n")
        local = {"KEPT_EMBEDDINGS": "local", "KEPT_EMBEDDINGS_MODEL": "some/model", "HF_HOME": str(tmp_path)}
        local |= {"SSL_CERT_FILE": str(proxy.certificate), "XDG_CACHE_HOME": str(tmp_path), "HF_ENDPOINT": ""}
        await kept("doctor", folder=tmp_path, **local)
    assert any("some/model" in path for path in asked) and proxy.reached == {"mirror"}


@pytest.mark.parametrize("fault", ["away", "wrong password", "not a proxy"])
async def test_a_proxy_that_does_not_work_is_findings_and_no_traceback(proxy, bot, openai_server, tmp_path, fault):
    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as other:
        url = {
            "away": f"socks5://me:secret@127.0.0.1:{free_port()}",
            "wrong password": proxy.url("http", "wrong-secret"),
            "not a proxy": f"socks5://127.0.0.1:{other.sockets[0].getsockname()[1]}",
        }[fault]
        settings = bot.settings | {"ALL_PROXY": url, "KEPT_LLM_MODEL": "small", "KEPT_EMBEDDINGS": "api"}
        settings["OPENAI_BASE_URL"] = proxy.behind("model", openai_server.url)
        settings["TELEGRAM_API_URL"] = proxy.behind("telegram", settings["TELEGRAM_API_URL"])
        code, out, err = await kept("doctor", folder=tmp_path, **settings)
    assert (code, err) == (1, "") and "secret" not in out
    assert all("cannot be reached" in line_of(piece, out) for piece in ("model", "embeddings"))
    assert line_of("proxy", out).startswith("FAILED") == (fault == "away")
    assert ("407 Proxy" in line_of("model", out)) == (fault == "wrong password")


async def hang_up(reader, writer):
    await reader.read(100)
    writer.close()
