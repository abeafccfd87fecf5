"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from evalcore.cli import (
    access,
    campaign,
    data,
    judge,
    localisation,
    metrics,
    overview,
    people,
    release,
    replay,
    report,
    server,
    sql,
)
from evalcore.cli.shared import Db, chosen, say
from evalcore.errors import EvalcoreError, in_words


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`--server` applies to every command, and may stand anywhere, as `--db` may."""
        for place, word in enumerate(args[: args.index("--") if "--" in args else None]):
            if word.partition("=")[0] == "--server":
                end = place + (1 if "=" in word else 2)
                if end <= len(args):
                    args = [*args[place:end], *args[:place], *args[end:]]
                break
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Commands,
    help="Human evaluation of machine translation and data-to-text generation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    server,
    access,
    data,
    localisation,
    campaign,
    overview,
    people,
    report,
    release,
    replay,
    metrics,
    judge,
    sql,
):
    app.add_typer(module.app)


@app.callback()
def _options(
    db: Db = None,
    address: Annotated[
        str | None,
        typer.Option(
            "--server", metavar="URL", help="Work on a hosted server; else EVALCORE_SERVER. Needs EVALCORE_TOKEN."
        ),
    ] = None,
) -> None:
    chosen.db, chosen.server = db, address


def main() -> None:
    try:
        app()
    except (EvalcoreError, OSError) as error:
        say(f"Error: {in_words(error)}")
        sys.exit(1)
