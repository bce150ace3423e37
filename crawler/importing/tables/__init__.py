"""Any table as rows: CSV, TSV, JSON, JSON Lines, workbooks, Parquet and Arrow."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.columns import TableRow, TableRows
from parakh.crawler.importing.documents import JSON_SUFFIXES
from parakh.crawler.importing.files import Fault, File
from parakh.crawler.importing.tables.delimited import read_delimited
from parakh.crawler.importing.tables.json_rows import read_json_rows
from parakh.crawler.importing.tables.workbooks import WORKBOOK_SUFFIXES, Workbook

_COLUMNAR_SUFFIXES = (".parquet", ".arrow")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES, *_COLUMNAR_SUFFIXES, *JSON_SUFFIXES)
_NOT_READ = (".numbers", ".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".pdf", ".docx")
_UNDECODED = re.compile(r"[\ud800-\udfff]")


def read_table(path: Path, expected: Collection[str] = ()) -> Iterator[tuple[int, TableRow]]:
    """Each row with its line, by lower-cased column name. A row that cannot be read is an error."""
    file = File(path).unzipped()
    if file.archive and len(tables := [each for each in file.contents() if each.suffix in TABLE_SUFFIXES]) == 1:
        file = tables[0]
    for row in TableFile(file).rows(expected):
        if isinstance(row, Fault):
            raise ParakhError(f"{path}, line {row.line}: {row.message}.")
        if _UNDECODED.search("".join(cell for cell in row[1].values() if isinstance(cell, str))):
            raise ParakhError(f"{path}, line {row[0]}: it is not valid UTF-8. Save the file as UTF-8.")
        yield row


class TableFile:
    """A table that can be read many times, while what is slow about opening it is done once."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._is_measured = False

    def rows(
        self, expected: Collection[str], *, header: bool = True, quoted: bool = True, encoding: str | None = None
    ) -> TableRows:
        """The `expected` names tell the header from a title above it. Without one, columns are named 1, 2, 3..."""
        file = self._file
        if file.suffix in _NOT_READ:
            raise ParakhError(f"{file.path}: {file.suffix} files are not read. Unpack it, or save it as xlsx or CSV.")
        if not header and file.suffix in (*JSON_SUFFIXES, *_COLUMNAR_SUFFIXES):
            raise ParakhError(f"{file.path} names its own columns, so --no-header does not apply to it.")
        if file.suffix in JSON_SUFFIXES:
            return read_json_rows(file, expected)
        if file.suffix in WORKBOOK_SUFFIXES:
            return self._workbook.rows(expected, header)
        if file.suffix in _COLUMNAR_SUFFIXES:
            return self._columnar_rows()
        return read_delimited(replace(file, encoding=file.encoding or encoding), expected, header, quoted)

    @cached_property
    def _workbook(self) -> Workbook:
        return Workbook(self._file)

    def _columnar_rows(self) -> TableRows:
        from parakh.crawler.importing.tables.columnar import read_columnar, require_within_limits

        if not self._is_measured:
            require_within_limits(self._file)
            self._is_measured = True
        return read_columnar(self._file)
