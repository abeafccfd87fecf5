"""Setting up and running campaigns."""

import typer

app = typer.Typer()
