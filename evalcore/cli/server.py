"""Serving, and looking after the database."""

import os
from typing import Annotated

import typer

from evalcore.cli.shared import Db, choose_database

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: int = 8501,
    demo: Annotated[bool, typer.Option("--demo", help="Use a demo database with simulated judgments.")] = False,
    db: Db = None,
) -> None:
    """Start the app and print a manager's sign-in link."""
    from evalcore.web import launch

    choose_database(db)
    os.environ.setdefault("EVALCORE_URL", f"http://{host}:{port}")
    launch.run(host, port, demo=demo)
