"""What each command does, once its arguments are read."""

import asyncio
import json
import sys
from collections.abc import Callable, Coroutine, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from bot import logs
from bot import settings as configuration
from bot.channels.base import Misconfigured
from bot.channels.terminal import Terminal
from bot.script import BadScript, Line, read_script
from bot.settings import Settings
from bot.wiring import access_for, channels_for, models_for
from storage import users
from storage.database import DatabaseProblem, open_database, sqlite_path

HOW_TO_CONNECT = """No chat app is connected, so this is a chat in the terminal.
  Telegram: get a token from @BotFather, put TELEGRAM_BOT_TOKEN=... in .env, and start Kept again.
  Feishu: docs/feishu.md has the steps.
  A language model (optional): set KEPT_LLM_MODEL and OPENAI_API_KEY there too. .env.example explains each setting.
"""


def start(command: Callable[[Settings], Coroutine[Any, Any, None]], *, is_server: bool = False) -> None:
    try:
        settings = configuration.load()
        is_chatty = is_server or "kept_log_level" in settings.model_fields_set
        logs.configure(settings.kept_log_level if is_chatty else "WARNING", settings.secrets())
        asyncio.run(command(settings))
    except (Misconfigured, DatabaseProblem, BadScript) as problem:
        raise click.ClickException(str(problem)) from None


async def run(settings: Settings, *, or_chat: bool) -> None:
    from bot.process import serve

    if channels := channels_for(settings):
        await serve(settings, channels)
    elif or_chat:
        click.echo(HOW_TO_CONNECT, err=True)
        logs.configure("WARNING", settings.secrets())
        await chat(settings)
    else:
        raise Misconfigured(
            "No channel is set up. Set TELEGRAM_BOT_TOKEN or FEISHU_APP_ID, or try Kept with `kept chat`."
        )


async def chat(settings: Settings) -> None:
    from bot.process import serve

    await serve(settings, [Terminal()])


async def parse(settings: Settings, text: str, *, as_json: bool, time_only: bool) -> None:
    from bot import parse as parsing

    async with models_for(settings) as models:
        if not time_only:
            await models.load(speech=False)
        if as_json or time_only:
            lines = [json.dumps({"text": text}).encode()] if text else sys.stdin.buffer
            async for line in parsing.json_lines(
                lines, None if time_only else models.interpreter, settings.kept_timezone
            ):
                click.echo(line if as_json else json.loads(line).popitem()[1] or "No time to come was found.")
            return
        try:
            situation = parsing.situation_of(parsing.Line(text=text), settings.kept_timezone)
        except ValueError as error:
            raise click.ClickException(str(error)) from None
        click.echo(await parsing.for_a_person(models.interpreter, situation))


async def replay(settings: Settings, lines: Iterable[bytes], folder: Path, *, as_json: bool, url: str | None) -> None:
    from bot.replay import play, readable

    script = read_script(lines)
    if not script:
        return
    with TemporaryDirectory() as scratch:
        async with (
            open_database(checked_url(url or f"sqlite://{scratch}/replay.db")) as database,
            models_for(settings) as models,
        ):
            await models.load(speech=any(line.voice for _, line in script))
            async for entry in play(script, database, models, access_for(settings, "replay"), folder):
                if not as_json:
                    click.echo(readable(entry))
                elif not isinstance(entry, Line):
                    click.echo(json.dumps(entry, ensure_ascii=False))


async def import_file(
    settings: Settings,
    path: Path,
    user: str | None,
    *,
    with_forgotten: bool,
    url: str | None,
    with_reminders: bool = False,
) -> None:
    from bot import importing

    async with open_database(checked_url(url or settings.kept_database_url)) as database:
        click.echo(
            await importing.run(
                database,
                path,
                user,
                settings.kept_timezone,
                with_forgotten=with_forgotten,
                with_reminders=with_reminders,
            )
        )


async def owner(settings: Settings, *, url: str | None) -> None:
    url, expires_at = checked_url(url or settings.kept_database_url), datetime.now(UTC) + timedelta(hours=1)
    if path := sqlite_path(url):
        code = await asyncio.to_thread(users.new_owner_code_in, path, expires_at)
    else:
        async with open_database(url) as database:
            code = await database.transact(lambda: users.new_owner_code(expires_at))
    click.echo(
        "Within an hour, send this line to Kept from the account that is to be the owner. It works once.\n"
        f"An earlier owner stays as a user, with their memories.\n/start {code}"
    )


async def doctor(settings: Settings) -> None:
    from bot.doctor import examine

    faults = 0
    async for finding in examine(settings):
        click.echo(finding)
        faults += finding.is_fault
    if faults:
        raise SystemExit(1)


async def backup(settings: Settings, path: Path, *, url: str | None) -> None:
    from storage.backup import write

    counts = await write(checked_url(url or settings.kept_database_url), path)
    click.echo(f"Saved to {path}: {counts}. It holds everyone's memories, unencrypted.")


async def restore(settings: Settings, path: Path, *, url: str | None) -> None:
    from storage.backup import load

    click.echo(f"Restored: {await load(path, checked_url(url or settings.kept_database_url))}.")


def checked_url(url: str) -> str:
    try:
        return configuration.database_url(url)
    except ValueError as error:
        raise Misconfigured(f"The database URL {error}") from None
