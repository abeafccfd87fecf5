"""Queries and snapshots."""

import typer

app = typer.Typer()
