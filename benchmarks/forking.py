"""`kept run` as a fork of a process that has done the imports, so that a thousand kills fall in its work instead."""

import asyncio
import multiprocessing
import os
from multiprocessing.process import BaseProcess
from pathlib import Path

from bot.cli import main
from tests.support.process import Running, environment
from tests.support.servers import eventually

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["__main__", __name__, "bot.launch", "bot.process", "bot.channels.telegram", "understanding.llm.reader"]
)


def _run(folder: Path, log: Path, settings: dict[str, str]) -> None:
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(settings)
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    main(["run"])


class _Child:
    """As much of asyncio's subprocess as `Running` uses."""

    def __init__(self, process: BaseProcess) -> None:
        self._process, self.kill, self.terminate = process, process.kill, process.terminate

    @property
    def returncode(self) -> int | None:
        return self._process.exitcode

    async def wait(self) -> int | None:
        await eventually(lambda: self.returncode is not None)
        return self.returncode


class Forked(Running):
    async def _spawn(self) -> _Child:
        process = _FORKS.Process(target=_run, args=(self._folder, self._log, environment(**self.settings)))
        await asyncio.to_thread(process.start)
        return _Child(process)
