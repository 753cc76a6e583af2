"""`kept run` with a clock that is ahead by the seconds in the file `ahead`, which a test rewrites as it goes."""

from datetime import datetime, timedelta
from pathlib import Path

import bot.channels.feishu
import bot.channels.telegram
import bot.loops.shell
import bot.process
from bot.cli import main


class Steered(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + timedelta(seconds=float(Path("ahead").read_text()))


if __name__ == "__main__":
    for module in (bot.process, bot.channels.telegram, bot.channels.feishu):
        module.datetime = Steered
    bot.loops.shell.LONGEST_SLEEP_SECONDS = 0.2
    bot.channels.telegram.Telegram.chat_gap = lambda *_: 0  # a week goes by in seconds
    main(["run"])
