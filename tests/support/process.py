"""The real `kept` command, as a child process."""

import asyncio
import os
import sys

from tests.support.servers import eventually

KEPT = [sys.executable, "-m", "bot"]
OURS = ("KEPT_", "TELEGRAM_", "FEISHU_", "OPENAI_")


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
    inherited = {name: value for name, value in inherited.items() if not name.lower().endswith("_proxy")}
    no_models = dict.fromkeys(("KEPT_SPEECH", "KEPT_EMBEDDINGS", "KEPT_OCR"), "off")
    return inherited | no_models | {"KEPT_TIMEZONE": "Asia/Shanghai"} | settings


async def kept(*arguments, folder, stdin="", **settings):
    """Its exit code, standard output and standard error."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    settings = {"KEPT_DATABASE_URL": f"sqlite://{folder}/kept.db"} | settings
    child = await asyncio.create_subprocess_exec(*KEPT, *arguments, cwd=folder, env=environment(**settings), **pipes)
    try:
        out, err = await asyncio.wait_for(child.communicate(stdin.encode() if isinstance(stdin, str) else stdin), 120)
    finally:
        if child.returncode is None:
            child.kill()
    return child.returncode, out.decode(), err.decode()


class Running:
    """`kept run`, which can be killed and started again."""

    def __init__(self, folder, name="kept", command=(*KEPT, "run"), **settings):
        self._folder, self._log, self.command = folder, folder / f"{name}.log", command
        self.settings = settings
        self.child = None

    @property
    def output(self):
        return self._log.read_text() if self._log.exists() else ""

    def _logged(self, since):
        with self._log.open("a+b") as log:
            log.seek(since)
            return log.read()

    def twin(self, name):
        """Another process with the same settings."""
        return Running(self._folder, name, self.command, **self.settings)

    async def _spawn(self):
        with self._log.open("ab") as log:
            return await asyncio.create_subprocess_exec(
                *self.command, cwd=self._folder, env=environment(**self.settings), stdout=log, stderr=log
            )

    async def start(self, *, wait=True):
        earlier = self._log.stat().st_size if self._log.exists() else 0
        self.child = await self._spawn()
        if wait:
            await eventually(lambda: b"Kept is running" in self._logged(earlier) or self.child.returncode is not None)
            assert self.child.returncode is None, self.output
        return self

    async def kill(self):
        if self.child and self.child.returncode is None:
            self.child.kill()
            await self.child.wait()

    async def stop(self):
        self.child.terminate()
        return await asyncio.wait_for(self.child.wait(), 30)
