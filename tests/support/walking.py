from geopy.distance import geodesic

HOME, OFFICE = (31.2000, 121.4000), (31.2400, 121.5000)


def near(point, metres=0, bearing=0, **fields):
    moved = geodesic(meters=metres).destination(point, bearing)
    return {"lat": moved.latitude, "lon": moved.longitude, **fields}


async def save(chat, name, point):
    await chat.send(location=near(point, title="somewhere"))
    await chat.say(f"/place {name}")
    await chat.say("/place remove somewhere")


async def pings_at(chat, point, metres=0, at=None, **fields):
    """What rings on a live fix that far from the point."""
    await chat.wait(minutes=1)
    return [
        each for each in await chat.send(at, location=near(point, metres, live=True, **fields)) if each.kind == "ping"
    ]
