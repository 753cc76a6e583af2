"""Speed and memory, with peers in the same run. It needs PostgreSQL's server programs, and fetches the local models.

uv run --group bench python -m benchmarks.speed [PART]...
"""

import asyncio
from contextlib import closing
from pathlib import Path

import click

from benchmarks import crowding, firing, replying
from tests.support.postgres import Postgres

ON_BOTH_ENGINES = {
    "pending": firing.pending,
    "burst": firing.burst,
    "reply-in-burst": firing.reply_in_burst,
    "find": replying.find,
    "beside-heavy-work": crowding.beside_heavy_work,
}
ONCE = {"text": replying.text, "fix": replying.fix, "voice": replying.voice, "help": replying.help_page}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*ON_BOTH_ENGINES, *ONCE]))
@click.option("--recording", multiple=True, type=click.Path(exists=True, path_type=Path), help="One more for `voice`.")
def main(parts: tuple[str, ...], recording: tuple[Path, ...]) -> None:
    for part in parts or (*ON_BOTH_ENGINES, *ONCE):
        if part in ONCE:
            asyncio.run(replying.voice(recording) if part == "voice" else ONCE[part]())
            continue
        asyncio.run(ON_BOTH_ENGINES[part](None))
        with closing(Postgres(durable=True)) as postgres:
            asyncio.run(ON_BOTH_ENGINES[part](postgres))


if __name__ == "__main__":
    main()
