"""Finds the header of a grid of cells, and names the cells below it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.columns import TableRows, column_name, recognised, spelling
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.tables.shapes import DISTINCTIVE, Shape, column_shapes, shape

Grid = Iterable[tuple[int, Sequence[Any]] | Fault]
"""Cells by position, with their lines."""
Opening = Sequence[Sequence[object]]
"""The first rows of a grid."""

HEADER_WITHIN = 30  # lines
MOST_COLUMNS = 16_384  # as in a spreadsheet


class NoHeaderError(ParakhError):
    def __init__(self, path: Path, first_row: Sequence[object], shapes: dict[int, Shape]) -> None:
        shown = ", ".join(f"{number}: {str(cell)[:30]!r}" for number, cell in enumerate(first_row[:20], 1))
        super().__init__(f"{path} seems to have no header, for it begins with a row of data ({shown}).")
        self.columns = {found: position + 1 for position, found in sorted(shapes.items(), reverse=True)}
        """The number of the first column of each shape."""


def find_header(opening: Opening, expected: Collection[str]) -> int:
    """The index of the row with the most expected names; failing that, of the first that is more than a title."""

    def likeness(index: int) -> tuple[int, int, bool]:
        named = sum(map(bool, map(column_name, opening[index])))
        has_row_below = any(map(is_filled, opening[index + 1 : index + 2]))
        return recognised(opening[index], expected), min(2, named), has_row_below

    return max(range(len(opening)), key=likeness)


def require_header(path: Path, opening: Opening, expected: Collection[str]) -> None:
    """Refuse a table in which the likeliest header is a row of data, or lies below one."""
    at = find_header(opening, expected)
    if recognised(opening[at], expected) > 2:
        return
    shapes = column_shapes([*opening[:at], *opening[at + 1 :]])
    above = opening[:at] if recognised(opening[at], expected) < 2 else ()
    names = set(map(spelling, expected))
    for row in (*above, opening[at]):
        if len(row) >= len(opening[at]) and _is_data(row, shapes, names):
            raise NoHeaderError(path, row, shapes)


def _is_data(row: Sequence[object], shapes: dict[int, Shape], names: Collection[str]) -> bool:
    """Whether it looks like the other rows, in most of the columns in which a name would look different."""
    written = list(map(column_name, row))
    if len(row) > 1 and any(written == list(map(str, range(first, first + len(row)))) for first in (0, 1)):
        return False  # as pandas names columns that have no names
    telling = [at for at, found in shapes.items() if found in (*DISTINCTIVE, Shape.PROSE) and at < len(row)]
    alike = sum(shape(row[at]) is shapes[at] and spelling(written[at]) not in names for at in telling)
    return 2 * alike > sum(bool(written[at]) for at in telling) and (len(shapes) == 1 or sum(map(bool, written)) > 1)


def named_rows(path: Path, header: Sequence[object], grid: Grid, expected: Collection[str]) -> TableRows:
    """Without empty rows and repeats of the header."""
    names = [column_name(cell) for cell in header]
    for name, count in Counter(names).items():
        if count > 1 and recognised([name], expected):
            raise ParakhError(f"{path} has {count} columns named '{name}'. Rename all but one.")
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
        if not (first or is_filled(cells)):
            continue
        if first == names[0] and list(map(column_name, cells[:width])) == names[:width]:
            continue
        if len(cells) > width and is_filled(cells[width:]):
            yield Fault(line, f"it has {len(cells)} cells, and the table {width}; a text with a separator needs quotes")
        else:
            yield line, dict(zip(names, cells, strict=False))


def numbered_rows(path: Path, width: int, grid: Grid) -> TableRows:
    """The rows of a table that has no header. A lone cell above them is a title."""
    has_begun = width == 1
    for row in named_rows(path, range(1, width + 1), grid, ()):
        has_begun = has_begun or isinstance(row, Fault) or is_filled(list(row[1].values())[1:])
        yield row if has_begun else Fault(row[0], f"it has one cell, and the table {width}")


def is_filled(cells: Iterable[object]) -> bool:
    return any(cell.strip() if isinstance(cell, str) else cell is not None for cell in cells)
