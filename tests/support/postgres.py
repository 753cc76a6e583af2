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


def self_signed(stem, user=None):
    """A certificate for 127.0.0.1, with its key beside it."""
    certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=kept -addext subjectAltName=IP:127.0.0.1"
    command = [*request.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, user=user, cwd=stem.parent, check=True, capture_output=True)
    key.chmod(0o600)
    return certificate


class Postgres:
    def __init__(self, *, durable=False, tls=False):
        """With `tls`, TCP needs TLS, and every user but kept needs a password there."""
        self._folder = Path(tempfile.mkdtemp(prefix="kept-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = ("nobody" if os.geteuid() == 0 else None) if hasattr(os, "geteuid") else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._names = count()
        self.port = free_port()
        self._options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync={'on' if durable else 'off'}"
        self._run("initdb", "--username=kept", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        if tls:
            self._require_tls()
        self.control("start")

    def _require_tls(self):
        data = self._folder / "data"
        self.socket_folder, self.certificate = self._folder, self_signed(data / "server", user=self._user)
        rules = ["local all all trust", "hostssl all kept all trust", "hostssl all all all scram-sha-256"]
        (data / "pg_hba.conf").write_text("\n".join(rules))
        self._options += " -c ssl=on"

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
