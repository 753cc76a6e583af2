"""Prints the links that the settings' language model sees in each diary, as JSON lines for a reader to judge.

    uv run python -m benchmarks.linking FILE

The notes go in over two days, through the built-in reader, so that the model is asked only by the nightly pass.
"""

import asyncio
import json
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.measuring import scratch_chat
from benchmarks.outcomes import Case, read
from bot import settings
from bot.wiring import models_for
from domain.links import SEEN_BY_A_MODEL
from storage import links


async def run(diaries: list[Case]) -> None:
    async with models_for(settings.load()) as models:
        await models.load(speech=False)
        for diary in diaries:
            async with scratch_chat(models) as (chat, _):
                chat.player.services = replace(chat.player.services, may_call_model=False)
                half = len(diary["notes"]) // 2
                for notes in (diary["notes"][:half], diary["notes"][half:]):
                    for note in notes:
                        await chat.send(text=note)
                    await chat.wait(days=1)
                text_of = {each.id: each.text for each in await chat.stored()}
                for link in await links.of((await chat.user()).id, SEEN_BY_A_MODEL):
                    pair = [text_of[link.source], text_of[link.target]]
                    print(json.dumps({"id": diary["id"], "kind": link.kind, "notes": pair}, ensure_ascii=False))


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(path: Path) -> None:
    asyncio.run(run(read(path)))


if __name__ == "__main__":
    main()
