"""Queries and snapshots."""

import json
from pathlib import Path
from typing import Annotated

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, progress_bar, say, show
from evalcore.errors import InvalidInput

app = typer.Typer()
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what already has this name.")]


@app.command()
def sql(
    query: Annotated[str | None, typer.Argument(help="One query that reads. SHOW TABLES lists the views.")] = None,
    saved: Annotated[str | None, typer.Option(help="Run the query saved under this name.")] = None,
    save_as: Annotated[str | None, typer.Option(help="Keep the query under this name, if it runs.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    to: To = None,
    db: Db = None,
) -> None:
    """Run a read-only query over the public views."""
    if (query is None) == (saved is None):
        raise InvalidInput("Give either a query or --saved NAME.")
    with open_project(db) as project:
        text = project.saved_query(saved) if saved else query or ""
        table = project.sql(text)
        if save_as is not None:
            project.save_query(save_as, text, overwrite=overwrite)
    if as_json:
        for column in table.attrs["json"]:
            cells = table[column].astype(object)
            cells[:] = [json.loads(cell) if isinstance(cell, str) else None for cell in cells]
            table[column] = cells
    show(table, as_json, as_csv, to)


@app.command()
def snapshot(
    path: Annotated[Path, typer.Argument(help="The DuckDB file to write.")], overwrite: Overwrite = False, db: Db = None
) -> None:
    """Write the public views to a DuckDB file for notebooks. It holds no link, session or secret."""
    with open_project(db) as project, progress_bar() as progress:
        written = project.snapshot(path.resolve(), overwrite=overwrite, progress=progress)
    say(f"Wrote {written}.")
