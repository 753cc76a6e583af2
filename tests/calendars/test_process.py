"""`kept run` against a feed on loopback, on the real clock."""

from datetime import UTC, datetime, timedelta

from tests.support.fake_feed import SECRET
from tests.support.servers import eventually


async def test_the_three_triggers_ring_when_their_events_move_to_now(bot, telegram, feed):
    def move_to(moment):
        feed.put("Design review", moment - timedelta(hours=1))
        feed.put("Budget", moment, people=["Sam Lee"])
        feed.put("Flight to Tokyo", moment + timedelta(hours=1))

    move_to(datetime.now(UTC) + timedelta(days=1))
    bot.settings |= {"KEPT_CALENDAR_HOSTS": "127.0.0.1", "KEPT_CALENDAR_MINUTES": "0.01"}
    await bot.start()
    telegram.message(text=feed.command)
    await telegram.shows("Following “Work”")
    tasks = {
        "after the design review, send the notes": "Design review",
        "next time I see Sam, ask about the offer": "Budget",
        "remind me to check in an hour before my flight": "Flight to Tokyo",
    }
    for text, title in tasks.items():
        telegram.message(text=text)
        await telegram.shows(f"It follows “{title}”", seconds=20)

    due = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=3)
    move_to(due)
    await eventually(lambda: any(telegram.containing(f"📅 {title}") for title in tasks.values()), 20)
    assert datetime.now(UTC) >= due
    for title, label in zip(tasks.values(), ("send the notes", "ask about the offer", "check in"), strict=True):
        assert label in (await telegram.shows(f"📅 {title}", seconds=20))["text"]

    feed.fail(404)
    await telegram.shows("can't update the calendar", seconds=20)
    fetches = len(feed.requests)
    await eventually(lambda: len(feed.requests) > fetches + 1)
    assert len(telegram.containing("can't update")) == 1
    assert "could not be fetched" in bot.output and SECRET not in bot.output + repr(telegram.sent)
