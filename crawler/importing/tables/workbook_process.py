"""Reads the workbook on standard input, and writes its visible sheets to standard output as pickled batches of rows.

It is a process of its own because calamine holds a whole sheet in memory, and aborts when it cannot: one stray cell
far from the table asks for gigabytes. The arguments are the limits on memory and on a row, in that order.
"""

import io
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_BATCH_ROWS = 500
_EXACT_UP_TO = 2**53
_LONG_NUMBER = re.compile(rb'r="[A-Z]{1,3}(\d{1,7})"[^<>]{0,200}>\s*<(?:\w+:)?v>(\d{16,40})<')


def main(most_bytes: int, longest_row: int) -> None:
    _limit_memory(most_bytes)
    sys.stdin.buffer.seek(0)
    content = sys.stdin.buffer.read()
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for number, sheet in enumerate(book.sheets_metadata):
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
            rows = _filled_rows(book, number, content)
            while batch := list(islice(rows, _BATCH_ROWS)):
                pickled = pickle.dumps((number, batch))
                for line, cells in batch if len(pickled) > longest_row else ():
                    if sum(len(cell) for cell in cells if isinstance(cell, str)) > longest_row:
                        raise CalamineError(f"row {line} is longer than the limit of {longest_row:,} characters")
                sys.stdout.buffer.write(pickled)


def _limit_memory(most_bytes: int) -> None:
    # Windows has no such limit, and one that is already lower cannot be raised.
    with suppress(ImportError, ValueError, OverflowError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


def _filled_rows(book: CalamineWorkbook, number: int, content: bytes) -> Iterator[tuple[int, list[Any]]]:
    def whole(line: int, cell: float) -> int:
        return int(cell) if cell < _EXACT_UP_TO else _long_numbers(content).get((line, cell), int(cell))

    sheet = book.get_sheet_by_index(number, load_merged_cells=False)
    if not sheet.start:
        return
    left = [""] * sheet.start[1]
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if cells.count("") < len(cells):
            while cells[-1] == "":
                cells.pop()
            yield line, left + [whole(line, c) if type(c) is float and c.is_integer() else c for c in cells]


@cache
def _long_numbers(content: bytes) -> dict[tuple[int, float], int]:
    """Numbers as an xlsx file spells them, by row. calamine reads all as floats, which would change a post's id."""
    if not is_zipfile(file := io.BytesIO(content)):
        return {}
    with ZipFile(file) as archive:
        sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        return {(int(row), float(digits)): int(digits) for xml in sheets for row, digits in _LONG_NUMBER.findall(xml)}


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except CalamineError as error:
        sys.exit(str(error))
