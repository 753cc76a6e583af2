import asyncio
import gc
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import settings

from bot.wiring import Models
from storage.database import open_database, sqlite_path
from tests.support.chat import Chat
from tests.support.fake_feishu import APP_ID, APP_SECRET, FakeFeishu
from tests.support.fake_openai import FakeOpenAI
from tests.support.fake_telegram import TOKEN, FakeTelegram
from tests.support.needs import unavailable
from tests.support.postgres import Postgres, binaries
from tests.support.process import Running
from tests.support.scripted import Scripted
from tests.support.servers import serving
from understanding.builtin.tagger import Tagger
from understanding.embedding import DEFAULT_MODEL, LocalEmbedder
from understanding.interpreter import Interpreter
from understanding.llm.reader import LlmReader, connect
from understanding.speech import TranscriptionApi

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on PostgreSQL as well as SQLite")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "engine" in metafunc.fixturenames:
        metafunc.parametrize("engine", ["sqlite", "postgres"])


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture(scope="session")
def postgres():
    if not binaries():
        unavailable("PostgreSQL's server programs")
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def database_server(engine, request):
    return request.getfixturevalue("postgres") if engine == "postgres" else None


@pytest.fixture
async def database_url(database_server, tmp_path):
    return await database_server.new_database() if database_server else f"sqlite://{tmp_path}/kept.db"


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An empty SQLite database. Migrating one takes longer than most tests do."""
    path = tmp_path_factory.mktemp("migrated") / "kept.db"

    async def migrate():
        async with open_database(f"sqlite://{path}"):
            pass

    with ThreadPoolExecutor() as pool:  # this thread's event loop is pytest's
        pool.submit(asyncio.run, migrate()).result()
    return path


@pytest.fixture
async def database(database_url, migrated):
    if (path := sqlite_path(database_url)) and not path.exists():
        shutil.copy(migrated, path)
    async with open_database(database_url) as database:
        yield database


@pytest.fixture(scope="session")
def embedder():
    embedder = LocalEmbedder(DEFAULT_MODEL)
    if embedder.loading.start().exception():
        unavailable("the embedding model")
    return embedder


@pytest.fixture(scope="session")
def tagger(embedder):
    tagger = Tagger(embedder)
    tagger.loading.start().result()
    gc.freeze()  # or each collection walks the models and all that pytest has gathered
    return tagger


@pytest.fixture
def models(embedder, tagger):
    return Models(interpreter=Interpreter(None, tagger), transcriber=None, embedder=embedder)


@pytest.fixture
def new_chat(database, models):
    return lambda **options: Chat(database, models, **options)


@pytest.fixture
def chat(new_chat):
    """Wednesday 10 March 2027, 10:00, in Shanghai."""
    return new_chat()


@pytest.fixture
async def openai_server():
    fake = FakeOpenAI()
    async with serving(fake.app) as url:
        fake.url = f"{url}/v1"
        yield fake


@pytest.fixture
async def model_chat(database, models, openai_server):
    """A chat whose reader and transcriber are the scripted server."""
    async with connect(openai_server.url, None, 30) as client:
        interpreter = Interpreter(LlmReader(client, "small", 3, {}), models.interpreter.tagger)
        yield Chat(database, replace(models, interpreter=interpreter, transcriber=TranscriptionApi(client, "ears")))


@pytest.fixture
async def scripted_chat(database, embedder, openai_server):
    async with connect(openai_server.url, None, 30) as client:
        interpreter = Interpreter(LlmReader(client, "small", 30, {}), None)
        yield Scripted(database, Models(interpreter=interpreter, transcriber=None, embedder=embedder), openai_server)


@pytest.fixture
async def telegram():
    fake = FakeTelegram()
    async with serving(fake.app) as fake.url:
        yield fake
    assert not fake.violations


@pytest.fixture
async def bot(telegram, database_url, tmp_path):
    """Not yet started. Telegram users 1 and 2 are allowed in."""
    process = Running(
        tmp_path,
        TELEGRAM_BOT_TOKEN=TOKEN,
        TELEGRAM_API_URL=telegram.url,
        KEPT_DATABASE_URL=database_url,
        KEPT_ALLOWED_USERS="telegram:1,telegram:2",
        KEPT_LOG_LEVEL="DEBUG",
    )
    yield process
    await process.kill()
    assert TOKEN not in process.output


@pytest.fixture
async def feishu(bot):
    """Adds Feishu to `bot`. Its user ou_a is allowed in."""
    fake = FakeFeishu()
    async with serving(fake.app) as url:
        bot.settings |= {"FEISHU_APP_ID": APP_ID, "FEISHU_APP_SECRET": APP_SECRET, "FEISHU_API_URL": url}
        bot.settings["KEPT_ALLOWED_USERS"] += ",feishu:ou_a"
        yield fake
        await bot.kill()
    assert APP_SECRET not in bot.output and "secret-ticket" not in bot.output
