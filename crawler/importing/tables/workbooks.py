"""Excel and OpenDocument workbooks."""

import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.columns import TableRows, recognised
from parakh.crawler.importing.files import GIGABYTE, LONGEST_ROW, File
from parakh.crawler.importing.spool import Spool
from parakh.crawler.importing.tables.headers import (
    HEADER_WITHIN,
    find_header,
    named_rows,
    numbered_rows,
    require_header,
)

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_OUT_OF_MEMORY = ("memory allocation", "MemoryError", "Cell limit exceeded")
_PROCESS = Path(__file__).with_name("workbook_process.py")


class Workbook:
    def __init__(self, file: File) -> None:
        self._file = file
        self._batches = Spool()
        with file.seekable() as stream:
            self._check_unpacked_size(stream)
            self._read(stream)
        self._openings: dict[int, list[tuple[int, list[Any]]]] = {}
        self._widths: dict[int, int] = {}
        for sheet, batch in self._batches:
            self._openings.setdefault(sheet, batch[:HEADER_WITHIN])
            self._widths[sheet] = max(self._widths.get(sheet, 0), *(len(cells) for _, cells in batch))

    def rows(self, expected: Collection[str], header: bool) -> TableRows:
        """Of the visible sheets that have the most expected names, or else the most columns: so not of the notes."""
        path = self._file.path
        if not header:
            widest = max(self._widths.values(), default=0)
            sheets = (sheet for sheet, width in self._widths.items() if width == widest)
            yield from chain.from_iterable(numbered_rows(path, widest, self._grid(sheet)) for sheet in sheets)
            return
        openings = {sheet: [cells for _, cells in opening] for sheet, opening in self._openings.items()}
        headers = {sheet: find_header(opening, expected) for sheet, opening in openings.items()}
        known = {sheet: recognised(openings[sheet][at], expected) for sheet, at in headers.items()}
        for sheet, at in headers.items():
            if known[sheet] >= min(max(known.values()), 2):
                require_header(path, openings[sheet], expected)
                yield from named_rows(path, openings[sheet][at], islice(self._grid(sheet), at + 1, None), expected)

    def _grid(self, sheet: int) -> Iterator[tuple[int, list[Any]]]:
        return chain.from_iterable(batch for number, batch in self._batches if number == sheet)

    def _check_unpacked_size(self, stream: IO[bytes]) -> None:
        if stream.read(2) == b"PK":
            with ZipFile(stream) as archive:
                self._file.allow(sum(member.file_size for member in archive.infolist()))

    def _read(self, stream: IO[bytes]) -> None:
        gigabytes = self._file.limits.max_workbook_gb
        command = [sys.executable, "-P", str(_PROCESS), str(int(gigabytes * GIGABYTE)), str(LONGEST_ROW)]
        with TemporaryFile() as errors:
            with subprocess.Popen(command, stdin=stream, stdout=subprocess.PIPE, stderr=errors) as process:
                assert process.stdout
                shutil.copyfileobj(process.stdout, self._batches.file)
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip()
        if process.returncode < 0 or any(sign in said for sign in _OUT_OF_MEMORY):
            raise ParakhError(
                f"{self._file.path} needs more than {gigabytes:g} GB of memory. Clear any cell that lies far outside "
                "the table, save it as CSV, or raise `max_workbook_gb` under [imports] in parakh.toml."
            )
        if process.returncode:
            cause = said.rpartition("\n")[2][:200]
            raise ParakhError(f"{self._file.path} is damaged, locked or not a workbook: {cause}.")
