"""Importing and exporting."""

import typer

app = typer.Typer()
