"""Finds the header of a grid of cells, and names the cells below it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.files import Fault

Row = dict[str, Any]
Rows = Iterator[tuple[int, Row] | Fault]

HEADER_WITHIN = 30  # lines
_UNSPOKEN = str.maketrans("", "", " _-.\xa0")


def column_name(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).strip('\ufeff"').lower().split())


def spelling(name: str) -> str:
    """What "Claim Text", "claim_text" and "claimText" have in common."""
    return name.lower().translate(_UNSPOKEN)


def recognised(cells: Iterable[object], expected: Collection[str]) -> int:
    return len({spelling(column_name(cell)) for cell in cells}.intersection(map(spelling, expected)))


def find_header(opening: Sequence[Sequence[object]], expected: Collection[str]) -> int:
    """The index of the row with the most expected names; failing that, of the first that is more than a title."""

    def likeness(index: int) -> tuple[int, int, bool]:
        named = sum(map(bool, map(column_name, opening[index])))
        has_row_below = any(map(_filled, opening[index + 1 : index + 2]))
        return recognised(opening[index], expected), min(2, named), has_row_below

    return max(range(len(opening)), key=likeness)


def named_rows(
    path: Path, header: Sequence[object], grid: Iterable[tuple[int, Sequence[Any]] | Fault], expected: Collection[str]
) -> Rows:
    """Without empty rows and repeats of the header."""
    names = [column_name(cell) for cell in header]
    for name in names:
        if names.count(name) > 1 and recognised([name], expected):
            raise ParakhError(f"{path} has {names.count(name)} columns named '{name}'. Rename all but one.")
    width = len(names)
    # An unquoted separator would otherwise slip into the unnamed columns that spreadsheets leave on the right.
    while width > 1 and not names[width - 1]:
        width -= 1
    for row in grid:
        if isinstance(row, Fault):
            yield row
            continue
        line, cells = row
        first = column_name(cells[0]) if cells else ""
        if not (first or _filled(cells)):
            continue
        if first == names[0] and list(map(column_name, cells[:width])) == names[:width]:
            continue
        if len(cells) > width and _filled(cells[width:]):
            yield Fault(
                line, f"it has {len(cells)} cells, and the header {width}; a text with a separator needs quotes"
            )
        else:
            yield line, dict(zip(names, cells, strict=False))


def _filled(cells: Iterable[object]) -> bool:
    return any(cell.strip() if isinstance(cell, str) else cell is not None for cell in cells)
