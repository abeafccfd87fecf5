"""Results."""

import typer

app = typer.Typer()
