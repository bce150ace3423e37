"""`parakh annotate`."""

import typer

app = typer.Typer()
