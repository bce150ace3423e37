"""Users' own formats: a function from a path to the rows of a table."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.columns import flattened
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.options import ReadFunction
from parakh.crawler.importing.spool import Spool


def read_with(function: ReadFunction, name: str, path: Path) -> Spool:
    """The rows, numbered from 1. The function is called once, and to its end, before anything is stored."""
    rows, place = Spool(), 0
    try:
        for place, row in enumerate(function(path), 1):
            if isinstance(row, Mapping):
                cells = {key: str(cell) if isinstance(cell, PathLike) else cell for key, cell in row.items()}
                rows.add((place, flattened(cells)))
            else:
                rows.add(Fault(place, f"the format '{name}' gave a {type(row).__name__}, and not a dict"))
    except Exception as error:
        raise ParakhError(
            f"The format '{name}' failed on {path}, after {place:,} rows: {type(error).__name__}: {error}"
        ) from error
    return rows
