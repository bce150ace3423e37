"""The command line: thin commands over `parakh.Workspace`, and the only place that prints."""

import gc
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from parakh.cli import annotate, building, editing, importing, items, modeling, releasing, sources
from parakh.cli.output import Warnings, complain
from parakh.corpus.errors import ParakhError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(building.app)
app.add_typer(importing.app)
app.add_typer(items.app)
app.add_typer(editing.app)
app.add_typer(releasing.app)
app.add_typer(modeling.app)
app.add_typer(sources.app, name="sources")
app.add_typer(annotate.app, name="annotate")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"parakh {version('parakh')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    workspace: Annotated[Path, typer.Option("-C", metavar="WORKSPACE", help="Work in this folder.")] = Path(),
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log what happens to standard error.")] = False,
) -> None:
    """Build multilingual, multimodal fake-news datasets that can be trusted."""
    context.obj = workspace
    log, handler = logging.getLogger("parakh"), logging.StreamHandler() if verbose else Warnings()
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.DEBUG if verbose else logging.WARNING)
    context.call_on_close(lambda: log.removeHandler(handler))


def main() -> None:
    # Batches make many objects and few cycles, so frequent collections would take a twelfth of the time.
    gc.set_threshold(200_000)
    # Arrow's own allocator reserves a gigabyte at once, which counts against a job's cap on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        app(prog_name="parakh")
    except BrokenPipeError:
        # The reader has all it wants, as with `parakh export | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ParakhError, OSError) as error:
        complain(str(error))
        sys.exit(1)
