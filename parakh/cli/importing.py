"""`parakh import`."""

import typer

app = typer.Typer()
