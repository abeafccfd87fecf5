"""Queries and snapshots."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from evalcore.cli.shared import AsCsv, AsJson, Db, To, open_project, progress_bar, say, show
from evalcore.errors import InvalidInput

app = typer.Typer()
queries = typer.Typer(help="List and delete saved SQL queries, and pin them to the dashboard.", no_args_is_help=True)
app.add_typer(queries, name="query")
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what already has this name.")]


@app.command()
def sql(
    query: Annotated[str | None, typer.Argument(help="One query that reads. SHOW TABLES lists the views.")] = None,
    saved: Annotated[str | None, typer.Option(help="Run the query saved under this name.")] = None,
    save_as: Annotated[str | None, typer.Option(help="Save the query under this name, if it runs.")] = None,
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


@queries.command("list")
def list_queries(as_json: AsJson = False, as_csv: AsCsv = False, db: Db = None) -> None:
    """List the saved queries. `evalcore sql --saved NAME` runs one."""
    import pandas as pd

    with open_project(db) as project:
        pinned = project.pinned_names()
        rows = [(name, name in pinned, query) for name, query in project.saved_queries().items()]
    show(pd.DataFrame(rows, columns=["name", "pinned", "query"]), as_json, as_csv)


@queries.command()
def pin(
    name: str,
    kind: Annotated[
        Literal["table", "bars", "lines", "points"], typer.Option("--as", help="How to show it.")
    ] = "table",
    x: Annotated[str | None, typer.Option(help="The column of a chart's categories or horizontal axis.")] = None,
    y: Annotated[str | None, typer.Option(help="The column of its values; else the last that holds numbers.")] = None,
    colour: Annotated[str | None, typer.Option(help="The column by which to colour it.")] = None,
    db: Db = None,
) -> None:
    """Show a saved query's live result on the dashboard."""
    with open_project(db) as project:
        project.pin_query(name, kind, x, y, colour)
    say("Pinned. Managers, and viewers who see every campaign, find it on the Results page.")


@queries.command()
def unpin(name: str, db: Db = None) -> None:
    """Take a query off the dashboard. It stays saved."""
    with open_project(db) as project:
        project.unpin_query(name)
    say("Unpinned.")


@queries.command()
def delete(name: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False, db: Db = None) -> None:
    """Delete a saved query for every manager."""
    with open_project(db) as project:
        project.saved_query(name)
        if not yes:
            typer.confirm(f"Delete {name!r} for every manager? This cannot be undone.", abort=True, err=True)
        project.delete_query(name)
    say("Deleted.")


@app.command()
def snapshot(
    path: Annotated[Path, typer.Argument(help="The DuckDB file to write.")], overwrite: Overwrite = False, db: Db = None
) -> None:
    """Write the public views to a DuckDB file for notebooks. It holds no link, session or secret."""
    with open_project(db) as project, progress_bar() as progress:
        written = project.snapshot(path.resolve(), overwrite=overwrite, progress=progress)
    say(f"Wrote {written}.")
