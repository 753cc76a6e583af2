"""A real PostgreSQL server in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import asyncpg


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def binaries():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return Path(found[0]).parent if found[0] else None


class Postgres:
    def __init__(self, *, durable=False):
        self._folder = Path(tempfile.mkdtemp(prefix="kept-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = ("nobody" if os.geteuid() == 0 else None) if hasattr(os, "geteuid") else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._names = count()
        self.port = free_port()
        self._options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync={'on' if durable else 'off'}"
        self._run("initdb", "--username=kept", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.control("start")

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, action):
        self._run("pg_ctl", "-w", "-m", "fast", "-l", self._folder / "log", "-o", self._options, action)

    async def new_database(self):
        name = f"kept_{next(self._names)}"
        connection = await asyncpg.connect(f"postgres://kept@127.0.0.1:{self.port}/postgres")
        await connection.execute(f"CREATE DATABASE {name}")
        await connection.close()
        return f"postgres://kept@127.0.0.1:{self.port}/{name}"

    def close(self):
        self.control("stop")
        shutil.rmtree(self._folder)
