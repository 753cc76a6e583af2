"""`kept run` with a clock that SIGUSR1 sets a day forward, and SIGUSR2 a day back."""

import signal
from datetime import datetime, timedelta

import bot.process
from bot.cli import main


class Jumping(datetime):
    shift = timedelta()

    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + cls.shift

    @classmethod
    def jump(cls, number, _frame):
        cls.shift += timedelta(days=1 if number == signal.SIGUSR1 else -1)


if __name__ == "__main__":
    bot.process.datetime = Jumping
    signal.signal(signal.SIGUSR1, Jumping.jump)
    signal.signal(signal.SIGUSR2, Jumping.jump)
    main(["run"])
