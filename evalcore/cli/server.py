"""Serving, and looking after the database."""

import os
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from evalcore.cli.shared import Db, choose_database, chosen, open_project, say
from evalcore.errors import InvalidInput, NotFound

app = typer.Typer()
_STARTING_SECONDS = 120


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="PORT", help="The port to listen on.")] = 8501,
    url: Annotated[str | None, typer.Option(help="The public URL, for links; else EVALCORE_URL.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use a demo database with simulated judgments.")] = False,
    db: Db = None,
) -> None:
    """Start the app and print a manager's sign-in link."""
    from evalcore.web import launch

    choose_database(db)
    if url:
        os.environ["EVALCORE_URL"] = url
    launch.run(host, port, demo=demo)


@app.command()
def link(
    name: Annotated[str, typer.Argument(help="The manager, who is added to the team if need be.")] = "manager",
    new: Annotated[bool, typer.Option("--new", help="Replace the link, and sign its holder out everywhere.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Give a server that is starting two minutes.")] = False,
    db: Db = None,
) -> None:
    """Print a manager's sign-in link."""
    with open_project(db) as project:
        deadline = time.monotonic() + (_STARTING_SECONDS if wait else 0)
        while not project.is_remote and not project.path.exists() and time.monotonic() < deadline:
            time.sleep(0.2)
        if not project.is_remote and not project.path.exists():
            raise NotFound(f"There is no database at {project.path}. Name the server's with --db.")
        print(project.reissue_member_link(name) if new else project.manager_link(name))


@app.command()
def backup(
    path: Annotated[Path, typer.Argument(help="The file to write, or a folder to write it in.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    db: Db = None,
) -> None:
    """Copy the whole database, also while it is served."""
    with open_project(db) as project:
        say(f"Saved {project.backup(path, overwrite=force)}. It holds everyone's links, so keep it private.")


@app.command()
def restore(
    path: Annotated[Path, typer.Argument(help="The backup.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the database if there is one.")] = False,
    db: Db = None,
) -> None:
    """Put a backup in the database's place. Stop the server first."""
    with open_project(db) as project:
        if not (db or chosen.db or os.environ.get("EVALCORE_DB")):
            _refuse_stray_restore(path.resolve(), project.path)
        if kept := project.restore(path, overwrite=force):
            say(f"Restored {project.path}. What it replaced is kept as {kept}.")
        else:
            say(f"Restored the backup as a new database, {project.path}. There was none there to replace.")
        say("Links that were revoked since the backup stay revoked, and names that were erased stay erased.")


def _refuse_stray_restore(backup: Path, database: Path) -> None:
    """The default database depends on the current folder, and may not be the one that the backup was made of."""
    if backup.parent.suffix == ".backups" and (origin := backup.parent.with_suffix("")) != database:
        raise InvalidInput(
            f"This backup does not seem to be of {database}, so nothing was restored. Name the database to replace, "
            f"for example: --db {shlex.quote(str(origin))}"
        )


@app.command()
def recover(db: Db = None) -> None:
    """Carry on with what a database holds after its write-ahead log was lost or damaged."""
    with open_project(db) as project:
        kept = project.recover()
        say(f"{project.path} can be used again. A copy of it as it was is kept as {kept}.")
