"""A calendar's server on loopback."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from aiohttp import web
from icalendar import Calendar, Event, vCalAddress

SECRET = "private-7f3a9c1e5b"


class FakeFeed:
    def __init__(self, name="Work"):
        self.app = web.Application()
        self.app.router.add_get("/{path:.*}", self._get)
        self.name, self.root = name, ""
        self.events, self.requests = {}, []
        self.instead = None  # a handler that answers in the calendar's place

    @property
    def url(self):
        return f"{self.root}/{SECRET}/basic.ics"

    @property
    def command(self):
        return f"/calendar add {self.url}"

    def put(self, title, start, minutes=60, *, uid=None, people=(), **more):
        """Adds or moves an event. `start` is a datetime, or "03-11 15:00" in Shanghai, or "03-11" for all day."""
        if isinstance(start, str) and " " in start:
            start = datetime.fromisoformat(f"2027-{start}").replace(tzinfo=ZoneInfo("Asia/Shanghai")).astimezone(UTC)
        elif isinstance(start, str):
            start, minutes = date.fromisoformat(f"2027-{start}"), max(minutes, 24 * 60)
        event = self.events[uid or title] = Event()
        fields = {"uid": uid or title, "summary": title, "dtstart": start, "dtend": start + timedelta(minutes=minutes)}
        for name, value in (fields | more).items():
            event.add(name, value)
        for name in people:
            event.add("attendee", vCalAddress("mailto:someone@example.com"), parameters={"CN": name})

    def fail(self, status):
        async def refuse(_request):
            return web.Response(status=status)

        self.instead = refuse

    def redirect(self, to):
        async def point(_request):
            return web.Response(status=302, headers={"Location": to})

        self.instead = point

    @property
    def body(self):
        calendar = Calendar({"VERSION": "2.0", "X-WR-CALNAME": self.name})
        for event in self.events.values():
            calendar.add_component(event)
        return calendar.to_ical()

    async def _get(self, request):
        self.requests.append(request)
        return (
            await self.instead(request) if self.instead else web.Response(body=self.body, content_type="text/calendar")
        )
