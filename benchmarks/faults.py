"""The long run of the fault harness. It exits with 1 if anything was lost, doubled or out of order."""

import asyncio
import time
from contextlib import closing

import click

from benchmarks.forking import Forked
from benchmarks.measuring import report
from benchmarks.stage import stage
from tests.support.fake_openai import HANG, FakeOpenAI, refusal
from tests.support.postgres import Postgres
from tests.support.servers import eventually, serving
from tests.support.storm import Audit, Storm, crashes, failover


def _report(name: str, audit: Audit) -> None:
    found = audit.faults or "nothing lost, doubled or out of order"
    report(name, f"{audit.messages} messages: {found}; {audit.repeats_in_flight} sends in flight were repeated")


async def _crashes(kills: int, seed: int) -> Audit:
    model = FakeOpenAI()
    async with stage(kind=Forked) as on, serving(model.app) as url:
        storm = Storm(on.telegram, seed)
        model.answers += [storm.dice.choice([HANG, "nonsense", refusal(503)]) for _ in range(kills * 20)]
        audit = await crashes(on.bot, storm, f"{url}/v1", kills=kills, with_timeouts=True)
    _report(f"{kills} kills, SQLite", audit)
    report("platform faults mixed in", ", ".join(f"{kind}: {n}" for kind, n in storm.injected.items()))
    return audit


async def _failover(postgres: Postgres, seed: int) -> Audit:
    async with stage(postgres) as on:
        bots = [on.bot, on.bot.twin("second"), on.bot.twin("third")]
        try:
            audit, takeover = await failover(bots, Storm(on.telegram, seed), postgres, calm_seconds=20)
        finally:
            await asyncio.gather(*(each.kill() for each in bots))
    _report("three processes, PostgreSQL", audit)
    report("the leader's kill to the next receipt", f"{takeover:.1f} s")
    return audit


async def _worst_stop() -> None:
    model = FakeOpenAI()
    model.answers.append(HANG)
    async with stage() as on, serving(model.app) as url:
        on.bot.settings |= {"KEPT_LLM_MODEL": "small", "OPENAI_BASE_URL": f"{url}/v1"}
        on.bot.settings["KEPT_ALLOWED_USERS"] = "telegram:1,telegram:2"
        on.telegram.after["sendMessage"] = lambda _call: asyncio.sleep(60)
        on.telegram.message(1, text="buy salt")
        on.telegram.message(2, text="/help")
        await on.bot.start()
        await eventually(lambda: model.requests and on.telegram.sent)
        start = time.perf_counter()
        await on.bot.stop()
        report("SIGTERM to exit, with a model and a send hanging", f"{time.perf_counter() - start:.1f} s")


@click.command(help=__doc__)
@click.option("--kills", default=1000, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(kills: int, seed: int) -> None:
    asyncio.run(_worst_stop())
    with closing(Postgres(durable=True)) as postgres:
        audits = [asyncio.run(_failover(postgres, seed))]
    audits.append(asyncio.run(_crashes(kills, seed)))
    raise SystemExit(any(audit.faults for audit in audits))


if __name__ == "__main__":
    main()
