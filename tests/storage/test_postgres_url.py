"""URLs as hosted databases print them, against a PostgreSQL that demands TLS and a password."""

import asyncio
from urllib.parse import quote

import asyncpg
import pytest

from storage import postgres_url
from storage.database import DatabaseProblem, open_database
from storage.tables import UserRow
from tests.support.needs import unavailable
from tests.support.postgres import Postgres, binaries, free_port, self_signed
from tests.support.process import kept

PASSWORD = "hunter2 p@ss/w:o#r?d+%[密]"


@pytest.fixture(scope="module")
def server():
    if not binaries():
        unavailable("PostgreSQL's server programs")
    server = Postgres(tls=True)
    yield server
    server.close()


@pytest.fixture
async def url(server, tmp_path):
    """Fills in a URL for a new database, whose owner has the same name."""
    address = await server.new_database()
    name = address.rpartition("/")[2]
    connection = await asyncpg.connect(address)
    await connection.execute(f"CREATE USER {name} PASSWORD '{PASSWORD}'; ALTER DATABASE {name} OWNER TO {name}")
    await connection.close()
    password = quote(PASSWORD, safe="")
    parts = {
        "name": name,
        "password": password,
        "port": server.port,
        "login": f"{name}:{password}",
        "base": f"{name}:{password}@127.0.0.1:{server.port}/{name}",
        "ca": server.certificate,
        "socket": quote(str(server.socket_folder), safe=""),
        "folder": tmp_path,
    }
    return lambda form, **more: "postgres://" + form.format(**parts, **more)


async def problem_with(url):
    with pytest.raises(DatabaseProblem) as problem:
        async with open_database(url):
            pass
    assert "hunter2" not in str(problem.value)
    return str(problem.value)


@pytest.mark.parametrize(
    "form",
    [
        "{base}",
        "{base}?sslmode=require",
        "{base}?ssl=true",
        "{base}?sslmode=verify-full&sslrootcert={ca}",
        "{base}?sslmode=require&channel_binding=require&sslrootcert={ca}",
        "{base}?sslmode=require&connect_timeout=30&keepalives=1&gssencmode=disable&target_session_attrs=read-write",
        "{login}@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
        "?host=127.0.0.1&port={port}&user={name}&password={password}&dbname={name}",
        "{name}@{socket}:{port}/{name}",
        "{name}@/{name}?host={socket}&port={port}",
    ],
)
async def test_a_libpq_url_serves_the_pool_and_the_locks(url, form):
    async with open_database(url(form, closed=free_port())) as database:
        assert await UserRow.all().count() == 0
        assert await database.leads("a job")


async def test_every_connection_takes_the_parameters(url):
    address = url("{base}?ssl=true&application_name=a+b&options=-c%20work_mem%3D7MB")
    ours = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'a+b'"
    async with open_database(address) as database:
        await database.leads("a job")
        assert await UserRow._meta.db.execute_query_dict(ours) == [{"ssl": True}] * 4  # the pool and the lock
        assert await UserRow._meta.db.execute_query_dict("SHOW work_mem") == [{"work_mem": "7MB"}]


async def test_the_environment_gives_what_the_url_leaves_out(url, server, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    monkeypatch.setenv("PGPORT", str(server.port))
    async with open_database(url("{name}@127.0.0.1/{name}")) as database:
        assert await database.leads("a job")


@pytest.mark.parametrize("query", ["sslrootcert=system", "sslmode=require&channel_binding=require"])
async def test_the_system_authorities_decide_when_asked_to(url, server, monkeypatch, query):
    assert "certificate is not trusted" in await problem_with(url("{base}?" + query))
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    async with open_database(url("{base}?" + query)) as database:
        assert await database.leads("a job")


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("{base}?sslmode=disable", "no encryption"),
        ("{base}?ssl=false", "no encryption"),
        ("{base}?sslmode=verify-full", "root certificate file"),
        ("{base}?sslmode=verify-full&sslrootcert={folder}/lost.crt", "sslrootcert names no file"),
        ("{base}?sslmode=verify-full&sslrootcert={folder}/other.key", "TLS failed with this sslrootcert"),
        ("{base}?sslmode=verify-ca&sslrootcert={folder}/other.crt", "certificate is not trusted"),
        ("{login}@localhost:{port}/{name}?sslmode=verify-full&sslrootcert={ca}", "not valid for 'localhost'"),
        ("{name}:hunter2@127.0.0.1:{port}/{name}", "password authentication failed"),
        ("{name}@127.0.0.1:{port}/{name}?ssl=true", "password"),
        ("{login}@127.0.0.1:{port}/absent", 'database "absent" does not exist'),
        ("{base}?target_session_attrs=standby", "None of the hosts match"),
        ("{base}?target_session_attrs=leader", "target_session_attrs"),
        ("{name}@/{name}?host={folder}", "No such file"),
    ],
)
async def test_a_connection_that_fails_names_the_cause(url, tmp_path, form, cause):
    if "other" in form:
        self_signed(tmp_path / "other")
    assert cause in await problem_with(url(form))


async def test_a_server_without_tls_is_refused_when_tls_is_required(postgres):
    assert "rejected SSL" in await problem_with(await postgres.new_database() + "?sslmode=require")


async def test_a_server_that_never_answers_is_given_up_on():
    held = []
    async with await asyncio.start_server(lambda _, writer: held.append(writer), "127.0.0.1", 0) as silent:
        port = silent.sockets[0].getsockname()[1]
        problem = await problem_with(f"postgres://kept@127.0.0.1:{port}/kept?connect_timeout=1")
        held[0].close()
    assert f"127.0.0.1:{port}): no answer in 1 s" in problem


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("kept:hunter2@db/kept?sslmode=yes", "sslmode that is not one of"),
        ("kept:hunter2@db/kept?ssl=maybe", "sslmode that is not one of"),
        ("kept:hunter2@db/kept?sslmod=require", "cannot use: sslmod"),
        ("kept:hunter2@db/kept?sslmode", "name=value"),
        ("kept:hunter2@db/kept?gssencmode=require", "gssencmode"),
        ("kept:hunter2@db/kept?connect_timeout=soon", "connect_timeout"),
        ("kept:hunter2@db:99999/kept", "port"),
        ("kept:hunter2@a,b/kept?port=1,2,3", "one host for each port"),
        ("kept:hunter2@[::1/kept", "IPv6"),
        ("kept:hunter2/x@db/kept", "%2F"),
        ("kept:12/hunter2@db/kept", "%2F"),
        ("kept:12/?hunter2@db/kept?sslmode=require", "%2F"),
    ],
)
def test_a_url_that_cannot_be_read_says_why_and_hides_the_password(rest, cause):
    with pytest.raises(ValueError, match=cause) as problem:
        postgres_url.parse(f"postgres://{rest}")
    assert "hunter2" not in str(problem.value)


def test_only_a_slash_must_be_escaped_in_a_password():
    read = postgres_url.parse("postgresql://kept:a@b#c?[d]:e+@[::1]:6432/kept")
    assert (read.secrets, read.where) == (["a@b#c?[d]:e+"], "[::1]:6432")


async def test_doctor_names_a_bad_url_in_one_line(tmp_path):
    code, out, err = await kept("doctor", folder=tmp_path, KEPT_DATABASE_URL="postgres://a:[hunter2@db/b?sslmode=yes")
    assert code == 1 and "KEPT_DATABASE_URL: has an sslmode" in err and len((out + err).splitlines()) == 1


async def test_kept_answers_and_is_backed_up_over_tls(url, bot, telegram, tmp_path):
    bot.settings["KEPT_DATABASE_URL"] = address = url("{base}?ssl=true")
    await bot.start()
    telegram.message(text="/remember the key is under the mat")
    await telegram.shows("under the mat")
    _, out, _ = await kept("backup", "saved.db", "--database", address, folder=tmp_path)
    assert "memories 1" in out and "hunter2" not in bot.output
