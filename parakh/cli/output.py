"""Data to standard output, progress and errors to standard error. Crawled text is never markup or a control code."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import Annotated, Any

import orjson
import typer
from pydantic import BaseModel

from parakh.api.workspace import Workspace
from parakh.cli.estimates import with_estimates
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the steps on this Dask scheduler.")]

_CONTROLS = dict.fromkeys((*range(32), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)), " ")
_SECONDS_BETWEEN_LOG_LINES = 5


def plain(value: object) -> str:
    return str(value).translate(_CONTROLS)


def say(line: object = "") -> None:
    typer.echo(plain(line))


def heading(title: str, first: bool = False) -> None:
    typer.secho("\n" * (not first) + plain(title), bold=True)


def remark(note: str) -> None:
    """Beside data that a program may be reading."""
    typer.echo(plain(note), err=True)


def complain(message: str) -> None:
    typer.echo(f"parakh: {plain(message)}", err=True)


class Warnings(logging.Handler):
    """Says each of the library's warnings once. Those that a command reports by itself are left to the log file."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if not getattr(record, "is_reported", False) and (message := record.getMessage()) not in self._said:
            self._said.add(message)
            remark(message)


def listed(option: str | Sequence[str] | None) -> list[str]:
    """The names in an option that may be repeated, and may have several between commas."""
    return (option if isinstance(option, str) else " ".join(option or ())).replace(",", " ").split()


def pairs(flag: str, given: list[str]) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise ParakhError(f"{flag} takes NAME=VALUE, not '{pair}'.")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in given)}


def located(context: typer.Context, name: str) -> str:
    """A path starts at -C. Anything else may be a name on the Hub."""
    path = context.obj / name
    return str(path) if path.exists() else name


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda pair: -pair[1]))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Aligned columns that are never cut short, so that an id or an address can be copied."""
    from rich.cells import cell_len

    rows = list(rows)
    lines = [[_cell(value) for value in row] for row in (headings, *rows) if row]
    numeric = [any(type(row[index]) in (int, float) for row in rows) for index in range(len(lines[0]) if lines else 0)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True))
        typer.secho(" " * indent + "  ".join(cells).rstrip(), bold=bool(headings) and line is lines[0])


def _cell(value: object) -> str:
    if type(value) is float:
        return f"{value:.3g}"
    return "" if value is None else f"{value:,}" if type(value) is int else plain(value)


def write_json(value: object, option: int = 0) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, default=_jsonable, option=option | orjson.OPT_APPEND_NEWLINE))


def _jsonable(value: object) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError


def report[Result](result: Result, as_json: bool, render: Callable[[Result], None]) -> None:
    if as_json:
        write_json(result, orjson.OPT_INDENT_2)
        sys.stdout.flush()
    else:
        render(result)


@contextmanager
def opened(context: typer.Context, cluster: str | None = None) -> Iterator[Workspace]:
    """The workspace that -C names, with its progress on show."""
    with progress_display() as progress:
        yield Workspace(context.obj, progress=progress, cluster=cluster)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere, a line every few seconds."""
    if not sys.stderr.isatty():
        yield with_estimates(_progress_log(), remark)
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:

        def show(task: str, done: int, total: int | None) -> None:
            if bars.tasks and bars.tasks[0].description != task:
                bars.remove_task(bars.tasks[0].id)
            bars.update(
                bars.tasks[0].id if bars.tasks else bars.add_task(task, total=total), completed=done, total=total
            )

        yield with_estimates(show, lambda line: bars.console.print(line, markup=False, highlight=False))


def _progress_log() -> Progress:
    last = time.monotonic()

    def log(task: str, done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            typer.echo(f"{task}: {done:,}" + (f" of {total:,}" if total else ""), err=True)

    return log
