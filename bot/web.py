"""The HTTP server: calendar feeds, OwnTracks, health and metrics."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from types import SimpleNamespace

from aiohttp import web
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from pydantic import ValidationError

from bot import owntracks
from bot.channels.base import Misconfigured
from bot.gate import FIXES_A_MINUTE, MinuteCounts
from bot.health import MODEL, Health, described
from bot.loops.shell import Loops
from bot.script import complaint
from domain.user import User
from handlers.files import calendar
from handlers.inbound import admission, phone
from handlers.inbound.entry import Access
from handlers.services import Services
from storage import inbox, outbox, schedule
from storage.users import Purpose

log = logging.getLogger(__name__)
LARGEST_BODY = 2**20


@web.middleware
async def _guarded(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    if (request.content_length or 0) > LARGEST_BODY:
        raise web.HTTPRequestEntityTooLarge(LARGEST_BODY, request.content_length or 0)
    try:
        return await handler(request)
    except web.HTTPException:
        raise
    except Exception:
        log.exception("An HTTP request failed")
        raise web.HTTPServiceUnavailable from None  # OwnTracks keeps the fix, and tries again


class Web:
    def __init__(self, services: Services, access: Access, loops: Loops, health: Health) -> None:
        self._services, self._access, self._loops, self._health = services, access, loops, health
        self._fixes = MinuteCounts()
        self._writing_a_feed = asyncio.Lock()  # one at a time, which leaves the threads to messages
        self.app = web.Application(client_max_size=LARGEST_BODY, middlewares=[_guarded])
        self.app.router.add_get("/calendar/{secret}.ics", self._calendar)
        self.app.router.add_post("/owntracks/{secret}", self._owntracks)
        self.app.router.add_get("/healthz", self._healthz)
        self.app.router.add_get("/metrics", self._metrics)

    @asynccontextmanager
    async def serving(self, host: str, port: int) -> AsyncIterator[None]:
        runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.5)  # a path holds a secret
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                raise Misconfigured(
                    f"Cannot listen on {host}:{port} ({error.strerror}). Check KEPT_HTTP_HOST and KEPT_HTTP_PORT."
                ) from None
            yield
        finally:
            await runner.cleanup()

    async def _holder(self, request: web.Request, purpose: Purpose) -> User | None:
        return await admission.holder_of(request.match_info["secret"], purpose, self._access, self._services.clock())

    async def _calendar(self, request: web.Request) -> web.Response:
        if (user := await self._holder(request, Purpose.CALENDAR)) is None:
            raise web.HTTPNotFound
        async with self._writing_a_feed:
            text = await calendar.feed(user, self._services.clock())
        return web.Response(text=text, content_type="text/calendar", headers={"Cache-Control": "private, no-store"})

    async def _owntracks(self, request: web.Request) -> web.Response:
        if (user := await self._holder(request, Purpose.OWNTRACKS)) is None:
            raise web.HTTPForbidden(text="This address is wrong or has been revoked. Send /owntracks for a new one.")
        now = self._services.clock()
        if self._fixes.add(user.id, now) > FIXES_A_MINUTE:
            raise web.HTTPTooManyRequests(text=f"At most {FIXES_A_MINUTE} reports a minute.")
        try:
            report = owntracks.report_in(await request.read(), now)
        except ValidationError as error:
            raise web.HTTPBadRequest(text=complaint(error)) from None
        if report is None:  # the app repeats whatever is refused
            return web.json_response([])
        update = await phone.receive(self._services, self._access, user.id, report)
        return web.json_response(owntracks.commands_for(update))

    async def _healthz(self, _request: web.Request) -> web.Response:
        troubles = await self._health.troubles()
        faults = [described(each) for each in troubles if each != MODEL] + [f"stuck: {n}" for n in self._loops.stuck()]
        lines = [*(faults or ["ok"]), *(described(each) for each in troubles if each == MODEL)]
        return web.Response(text="\n".join(lines) + "\n", status=503 if faults else 200)

    async def _metrics(self, _request: web.Request) -> web.Response:
        measured = await self._measured_now()
        body = generate_latest(self._services.metrics.registry) + generate_latest(
            SimpleNamespace(collect=lambda: measured)
        )
        return web.Response(body=body, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})

    async def _measured_now(self) -> Iterable[Metric]:
        now, usage = self._services.clock(), self._services.reader.usage
        depth = GaugeMetricFamily("kept_queue_depth", "Rows that are due and not yet handled.", labels=["queue"])
        depth.add_metric(["inbox"], await inbox.depth())
        depth.add_metric(["outbox"], await outbox.depth(now))
        behind = max(0.0, (now - (await schedule.earliest() or now)).total_seconds())
        tokens = CounterMetricFamily("kept_model_tokens", "Tokens, as the model's server counts them.", labels=["kind"])
        for kind in ("prompt", "completion"):
            tokens.add_metric([kind], usage[f"{kind}_tokens"])
        return (
            depth,
            GaugeMetricFamily("kept_scheduler_lag_seconds", "The age of the oldest unfired reminder.", behind),
            CounterMetricFamily("kept_model_calls", "Calls to the language model.", usage["calls"]),
            tokens,
        )
