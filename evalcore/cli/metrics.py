"""Automatic metrics."""

import typer

app = typer.Typer()
