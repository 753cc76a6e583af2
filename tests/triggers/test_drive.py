"""A recorded drive, played as live location through the real process."""

import json
import random
from xml.etree import ElementTree

import pytest

from tests.support.needs import require_data
from tests.support.servers import eventually
from tests.support.walking import near


def on_telegram(point):
    return {"latitude": point["lat"], "longitude": point["lon"]}


@pytest.mark.parametrize("noise", [0, 20])
async def test_the_drive_gives_the_expected_arrivals(bot, telegram, noise):
    fences = json.loads(require_data("data/drive_fences.json").read_text())
    track = ElementTree.parse(require_data("data/drive_visnjan.gpx")).iterfind(".//{*}trkpt")
    dice = random.Random(7)
    fixes = [
        on_telegram(
            near((float(point.get("lat")), float(point.get("lon"))), abs(dice.gauss(0, noise)), dice.uniform(0, 360))
        )
        | {"live_period": 3600}
        for point in track
    ]
    bot.settings["KEPT_TIMEZONE"] = "Europe/Zagreb"
    await bot.start()
    telegram.message(text="/quiet off")
    for fence in fences:
        point = on_telegram(fence)
        telegram.message(location=point, venue={"location": point, "title": fence["place"], "address": ""})
    await eventually(lambda: len(telegram.containing("Saved")) == len(fences))
    share = telegram.message(location=fixes[0])
    await telegram.shows("Got your live location")
    for fence in fences:
        telegram.message(text=f"when I get to the {fence['place']} remind me about errand-{fence['place']}")
    await eventually(lambda: len(telegram.containing("errand-")) == len(fences))
    telegram.sent.clear()
    handled = bot.output.count(" Event ")
    for fix in fixes[1:]:
        telegram.edit(share, location=fix)
    await eventually(lambda: bot.output.count(" Event ") == handled + len(fixes) - 1)
    await eventually(
        lambda: "".join(each["text"] for each in telegram.sent).count("errand-") >= sum(f["arrivals"] for f in fences)
    )
    assert await bot.stop() == 0
    rung = "".join(each["text"] for each in telegram.sent)
    assert {fence["place"]: rung.count(f"errand-{fence['place']}") for fence in fences} == {
        f["place"]: f["arrivals"] for f in fences
    }
