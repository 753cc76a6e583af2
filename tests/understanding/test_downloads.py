"""The real hub client and a real speech model, against a hub on loopback."""

import asyncio
import os
from pathlib import Path

import pytest
from huggingface_hub import constants

from tests.support.chat import VOICE
from tests.support.fake_hub import REPOSITORY, WEIGHTS, FakeHub
from tests.support.needs import unavailable
from tests.support.servers import eventually, serving
from understanding.models import loading
from understanding.models.store import DownloadFailed, ModelUnavailable, is_here, model_folder, published
from understanding.speech import LocalWhisper, StillArriving

NOTE = (VOICE / "dentist.ogg").read_bytes()


@pytest.fixture(scope="session")
def real_files():
    try:
        return {path.name: path.read_bytes() for path in model_folder("openai/whisper-tiny", "whisper").iterdir()}
    except ModelUnavailable:
        unavailable("the speech model")


@pytest.fixture
async def hub(tmp_path, monkeypatch):
    fake = FakeHub({"config.json": b"{}", WEIGHTS: os.urandom(100_000), "README.md": b"-", "onnx/config.json": b"{}"})
    async with serving(fake.app) as fake.url:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, fake.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", fake.url)
        yield fake


@pytest.fixture
def held(tmp_path):
    """The size of each copy of the weights on disk, by its folder under the models' folder."""
    models = tmp_path / "cache/kept/models"

    def sizes():
        return {path.relative_to(models).parts[0]: path.stat().st_size for path in models.rglob(WEIGHTS)}

    return sizes


async def fetch(name=REPOSITORY):
    folder = await asyncio.to_thread(model_folder, name, "whisper")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


async def stop_after(hub, size):
    hub.cuts = [size, 0]
    with pytest.raises(DownloadFailed):
        await fetch()
    assert not is_here(REPOSITORY)


async def test_a_broken_connection_is_resumed_and_only_the_model_is_left(hub, held):
    hub.cuts = [30_000, 20_000]
    assert await fetch() == {name: hub.files[name] for name in ("config.json", WEIGHTS)}
    assert hub.starts == [0, 30_000, 50_000] and held() == {"someone--ears": 100_000}


@pytest.mark.parametrize(("serves_ranges", "start"), [(True, 30_000), (False, 0)])
async def test_a_later_try_goes_on_from_there_if_the_mirror_can(hub, serves_ranges, start):
    await stop_after(hub, 30_000)
    hub.serves_ranges = serves_ranges
    assert (await fetch())[WEIGHTS] == hub.files[WEIGHTS] and hub.starts[-1] == start


async def test_the_part_of_an_older_version_is_dropped(hub, held):
    await stop_after(hub, 30_000)
    hub.files[WEIGHTS] = os.urandom(90_000)
    assert (await fetch())[WEIGHTS] == hub.files[WEIGHTS] and held() == {"someone--ears": 90_000}


async def test_damaged_weights_are_fetched_again(hub, held):
    hub.corrupts = True
    with pytest.raises(DownloadFailed, match="Damaged"):
        await fetch()
    assert held() == {}
    hub.corrupts = False
    assert (await fetch())[WEIGHTS] == hub.files[WEIGHTS]


async def test_two_loads_share_one_download(hub):
    one, other = await asyncio.gather(*(asyncio.to_thread(published, REPOSITORY) for _ in range(2)))
    assert one == other and hub.starts == [0]


async def test_a_copy_in_the_hub_clients_cache_is_used_once_it_is_whole(hub):
    cached = Path(constants.HF_HUB_CACHE) / "models--someone--ears"
    for name, content in {"refs/main": hub.commit, f"snapshots/{hub.commit}/config.json": "{}"}.items():
        (cached / name).parent.mkdir(parents=True)
        (cached / name).write_text(content)
    await stop_after(hub, 1)
    (cached / "snapshots" / hub.commit / WEIGHTS).write_bytes(b"cached")
    assert (await fetch())[WEIGHTS] == b"cached"


async def test_a_note_is_turned_back_while_the_model_arrives_and_heard_after(real_files, hub):
    hub.files, hub.stall_after = real_files, 1000
    whisper = LocalWhisper(REPOSITORY)
    with pytest.raises(StillArriving):
        await whisper.transcribe(NOTE, [])
    await eventually(lambda: hub.starts)
    hub.go_on.set()
    await eventually(lambda: whisper.loading.is_ready)
    assert "dentist" in await whisper.transcribe(NOTE, []) and hub.starts == [0]


async def test_a_waiting_note_starts_a_failed_download_again(real_files, hub, monkeypatch):
    hub.files, hub.is_down = real_files, True
    whisper = LocalWhisper(REPOSITORY)
    with pytest.raises(DownloadFailed):
        await whisper.loading.wait()
    hub.is_down = False
    monkeypatch.setattr(loading, "RETRY_AFTER_SECONDS", 0)
    with pytest.raises(StillArriving, match="could not be downloaded"):
        await whisper.transcribe(NOTE, [])
    await eventually(lambda: whisper.loading.is_ready)


@pytest.mark.parametrize("name", ["someone/mistyped", "/no/such/folder"])
async def test_a_model_that_does_not_exist_is_not_waited_for(hub, name):
    whisper = LocalWhisper(name)
    with pytest.raises(ModelUnavailable):
        await whisper.loading.wait()
    with pytest.raises(ModelUnavailable, match="neither a folder nor a repository"):
        await whisper.transcribe(NOTE, [])


async def test_sigterm_does_not_wait_for_a_download_and_the_next_start_resumes_it(real_files, hub, held, bot, telegram):
    hub.files, hub.stall_after = real_files, 1_000_000
    bot.settings |= {"KEPT_SPEECH": "local", "KEPT_SPEECH_MODEL": REPOSITORY, "HF_ENDPOINT": hub.url}
    await bot.start()
    await eventually(lambda: list(held().values()) == [1_000_000])
    telegram.message(text="remind me in 1 second to call Zebedee")
    await telegram.shows("⏰ call Zebedee")
    assert await bot.stop() == 0  # while the hub still holds back the rest
    hub.stall_after = None
    await bot.start()
    await eventually(lambda: is_here(REPOSITORY))
    telegram.voice(NOTE)
    await telegram.shows("dentist")
    assert hub.starts == [0, 1_000_000] and held() == {"someone--ears": len(real_files[WEIGHTS])}
