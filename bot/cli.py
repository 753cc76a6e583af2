"""The `kept` command. It imports the rest only when a command runs, so that `--help` is instant."""

from pathlib import Path
from typing import BinaryIO

import click

_another_database = click.option("--database", metavar="URL", help="Use this database instead of KEPT_DATABASE_URL.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kept-bot")
def main() -> None:
    """Say it once, and Kept brings it back at the right moment.

    Settings come from the environment, or from .env in the current folder.
    """


@main.command()
@click.option("--or-chat", is_flag=True, help="With no channel set up, chat in the terminal instead.")
def run(or_chat: bool) -> None:
    """Serve every configured channel."""
    from bot import launch

    launch.start(lambda settings: launch.run(settings, or_chat=or_chat), is_server=True)


@main.command()
def chat() -> None:
    """Chat with Kept in this terminal."""
    from bot import launch

    launch.start(launch.chat)


@main.command()
@click.argument("text", nargs=-1)
@click.option(
    "--json", "as_json", is_flag=True, help='Read lines of {"text", "now", "timezone"}, and print a line for each.'
)
@click.option("--time", "time_only", is_flag=True, help="Only find the time in the text.")
def parse(text: tuple[str, ...], as_json: bool, time_only: bool) -> None:
    """Show how a message is read, storing nothing."""
    if not text and not as_json:
        raise click.UsageError("Give a text, or --json with lines on standard input.")
    from bot import launch

    launch.start(lambda settings: launch.parse(settings, " ".join(text), as_json=as_json, time_only=time_only))


@main.command()
@click.argument("script", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each message that Kept sends or edits.")
@click.option("--database", metavar="URL", help="Use this database instead of a temporary one.")
def replay(script: BinaryIO, as_json: bool, database: str | None) -> None:
    """Play a conversation through the real pipeline, on a virtual clock.

    SCRIPT is a file of JSON lines, or - for standard input.
    """
    from bot import launch

    folder = Path(getattr(script, "name", "")).parent
    launch.start(lambda settings: launch.replay(settings, script, folder, as_json=as_json, url=database))


@main.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--user", metavar="ID", help="Whose account, such as telegram:123, if there are several.")
@click.option("--forgotten", is_flag=True, help="Also bring back what was forgotten since the export.")
@click.option("--accept", is_flag=True, help="Set a reminder for each plain line that holds a time.")
@_another_database
def import_(file: Path, user: str | None, forgotten: bool, accept: bool, database: str | None) -> None:
    """Import a file from /export or from another app, or a text file with a note on each line."""
    from bot import launch

    launch.start(
        lambda settings: launch.import_file(
            settings, file, user, with_forgotten=forgotten, with_reminders=accept, url=database
        )
    )


@main.command()
@_another_database
def owner(database: str | None) -> None:
    """Print a code that makes its user the owner, in place of the present one. Kept may be running."""
    from bot import launch

    launch.start(lambda settings: launch.owner(settings, url=database))


@main.command()
def doctor() -> None:
    """Try each configured piece, and say how to mend what does not work."""
    from bot import launch

    launch.start(launch.doctor)


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_another_database
def backup(file: Path, database: str | None) -> None:
    """Copy the whole database to a new FILE. Kept may be running."""
    from bot import launch

    launch.start(lambda settings: launch.backup(settings, file, url=database))


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_another_database
def restore(file: Path, database: str | None) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from bot import launch

    launch.start(lambda settings: launch.restore(settings, file, url=database))
