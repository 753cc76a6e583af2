"""Scores requests to remind someone: did the right thing ring for the right person, and does the sender hear back?

python -m benchmarks.others benchmarks/cases/others.jsonl [--show]
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bot import settings
from bot.wiring import models_for
from storage.database import open_database
from tests.support.chat import Chat


async def outcome(chat, case):
    """What went wrong, or "" if nothing did; and the reply."""
    where = {"chat": "home"} if case["group"] else {}
    for name in case["people"]:
        await (chat.say("/list", user=name, **where) if where else chat.connect("me", name))
    reply = (await chat.send(text=case["say"], **where))[0]
    pings = [each for each in await chat.until(case["to"]) if each.kind == "ping"]
    went_to = [next(iter(each.mentions), "all") if where else each.user for each in pings]
    if pings and went_to[0] != case["for"]:
        if any(
            each["label"].startswith("↪") and case["for"].lower() in each["label"].lower() for each in reply.buttons
        ):
            return "offered", reply
        return ("to the wrong person" if went_to[0] not in ("me", "all") else "not passed on"), reply
    if not pings or pings[0].time < case["from"]:
        return "time", reply
    if not re.search(case["about"], " ".join(pings[0].texts), re.IGNORECASE):
        return "words", reply
    party = next((each.party for each in await chat.stored() if each.party), None) if not where else None
    asked = party and party.hear_back
    hears = asked and (asked.unanswered_for // timedelta(minutes=1) if asked.unanswered_for else "done")
    return ("" if hears == case["hears"] else "hearing back"), reply


async def main(path, *, show):
    tally = Counter()
    async with models_for(settings.load()) as models:
        await models.load(speech=False)
        for case in map(json.loads, path.read_text("utf-8").splitlines()):
            with TemporaryDirectory() as folder:
                async with open_database(f"sqlite://{folder}/kept.db") as database:
                    fault, reply = await outcome(Chat(database, models), case)
            tally[case["id"][:2], fault or "right"] += 1
            if fault and show:
                print(case["id"], fault, "|", case["say"], "|", reply.text.replace("\n", " / "))
    for (language, result), count in sorted(tally.items()):
        print(language, result, count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--show", action="store_true", help="print the failures, after which the set is no longer unseen"
    )
    arguments = parser.parse_args()
    asyncio.run(main(arguments.file, show=arguments.show))
