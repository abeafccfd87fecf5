"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import sys

import typer

from evalcore.cli import campaign, data, metrics, report, server, sql
from evalcore.cli.shared import Db, choose_database, say
from evalcore.errors import EvalcoreError

app = typer.Typer(
    help="Human evaluation of machine translation and data-to-text generation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (server, data, campaign, report, metrics, sql):
    app.add_typer(module.app)


@app.callback()
def _options(db: Db = None) -> None:
    choose_database(db)


def main() -> None:
    try:
        app()
    except (EvalcoreError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
