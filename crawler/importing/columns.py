"""The names of columns."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from parakh.crawler.importing.files import Fault

TableRow = dict[str, Any]
"""Cells by the name of their column."""
TableRows = Iterator[tuple[int, TableRow] | Fault]
"""Rows with their lines."""

_UNSPOKEN = str.maketrans("", "", " _-.\xa0")


def column_name(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).strip('\ufeff"').lower().split())


def spelling(name: str) -> str:
    """What "Claim Text", "claim_text" and "claimText" have in common."""
    return name.lower().translate(_UNSPOKEN)


def recognised(cells: Iterable[object], expected: Collection[str]) -> int:
    """How many of the expected names are among the cells."""
    return len({spelling(column_name(cell)) for cell in cells}.intersection(map(spelling, expected)))


def flattened(record: dict[Any, Any]) -> TableRow:
    """The fields of an inner object are also columns, such as `user.name`."""
    row = {}
    for key, value in record.items():
        row[name := column_name(key)] = value
        if isinstance(value, dict):
            row.update((f"{name}.{column_name(inner)}", cell) for inner, cell in value.items())
    return row
