"""What every command shares: opening the database, and printing."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    import pandas as pd

    from evalcore.api.project import Project
    from evalcore.store.operation import Progress

Db = Annotated[Path | None, typer.Option("--db", help="The database; else EVALCORE_DB, else ./evalcore.duckdb.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a list of objects, unrounded.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, unrounded.")]
To = Annotated[
    Path | None, typer.Option("--to", help="Write a file instead: .xlsx, .csv, .jsonl, .parquet, .tex or .md.")
]


@dataclass
class _Chosen:
    """The options that stood before the command."""

    db: Path | None = None
    server: str | None = None


chosen = _Chosen()


def choose_database(db: Path | None) -> None:
    """For `serve`, whose app takes no arguments."""
    if chosen.server:
        raise InvalidInput("This command runs on the server's own machine, so it takes no --server.")
    if db := db or chosen.db:
        os.environ["EVALCORE_DB"] = str(db)


def open_project(db: Path | None, *, existing: bool = False) -> "Project":
    """`--db` may stand before the command or after it. With `existing`, a mistyped one is not created."""
    from evalcore.api.project import Project, is_address

    db = db or chosen.db
    if chosen.server and db:
        raise InvalidInput("Choose one of --server and --db.")
    if chosen.server and not is_address(chosen.server):
        raise InvalidInput("Give --server a whole address, like https://example.org/evalcore.")
    project = Project(chosen.server or db)
    if existing and not project.is_remote and not project.path.exists():
        project.close()
        raise NotFound(f"There is no database at {project.path}. Name the server's with --db.")
    return project


def say(message: str) -> None:
    """A message may quote a file, whose escapes must not reach the terminal."""
    print(re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, doing: bar.update(task, completed=share, description=escape(doing))


def show(table: "pd.DataFrame", as_json: bool = False, as_csv: bool = False, to: Path | None = None) -> None:
    from evalcore.formats import printing, table_writers

    if as_json and as_csv:
        raise InvalidInput("Choose one of --json and --csv.")
    if to:
        save(to, table_writers.write(table, table_writers.format_of(to)))
    else:
        sys.stdout.write((printing.as_json if as_json else printing.as_csv if as_csv else printing.as_text)(table))


def save(path: Path, data: bytes) -> None:
    from evalcore.store.files import refuse_database

    refuse_database(path)
    path.write_bytes(data)
    say(f"Wrote {path}.")
