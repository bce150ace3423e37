"""Any table as rows: CSV, TSV, JSON, JSON Lines, xlsx, Parquet and Arrow."""

import json
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.delimited import read_delimited
from parakh.crawler.importing.documents import JSON_SUFFIXES, read_documents
from parakh.crawler.importing.files import Fault, File
from parakh.crawler.importing.headers import HEADER_WITHIN, Row, Rows, column_name, find_header, named_rows, recognised

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".arrow", *JSON_SUFFIXES)
_NOT_READ = (".xls", ".ods", ".numbers", ".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".pdf", ".docx")
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_ARROW_BATCH = 256  # rows, each of which may hold pictures


def read_table(path: Path, expected: Collection[str] = ()) -> Iterator[tuple[int, Row]]:
    """Each row with its line, by lower-cased column name. A row that cannot be read is an error."""
    for row in read_rows(File(path), expected):
        if isinstance(row, Fault):
            raise ParakhError(f"{path}, line {row.line}: {row.message}.")
        if _UNDECODED.search("".join(cell for cell in row[1].values() if isinstance(cell, str))):
            raise ParakhError(f"{path}, line {row[0]}: it is not valid UTF-8. Save the file as UTF-8.")
        yield row


def read_rows(file: File, expected: Collection[str], quoted: bool = True) -> Rows:
    """The `expected` names of columns tell the header from a title above it."""
    if file.suffix in _NOT_READ:
        raise ParakhError(f"{file.path}: {file.suffix} files are not read. Unpack it, or save it as xlsx or CSV.")
    if file.suffix in JSON_SUFFIXES:
        return _json_rows(file, expected)
    if file.suffix == ".xlsx":
        return _workbook_rows(file, expected)
    if file.suffix in (".parquet", ".arrow"):
        return _arrow_rows(file)
    return read_delimited(file, expected, quoted)


def _json_rows(file: File, expected: Collection[str]) -> Rows:
    for index, document in enumerate(read_documents(file)):
        if isinstance(document, Fault):
            yield document
        elif not index and (records := _whole_table(document.value, expected)):
            yield from enumerate(map(_flat, records), 1)
        elif document.value:
            yield document.line, _flat(document.value)


def _whole_table(value: dict[str, Any], expected: Collection[str]) -> list[Row]:
    """The rows of an object that is itself a table: as pandas writes one, or with rows under names of its own."""
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"] if isinstance(row, list)]
    inner = [row for part in parts for row in (part if isinstance(part, list) else [part]) if isinstance(row, dict)]
    rows = [row for row in inner if recognised(row, expected)]
    if "text" not in value and len(rows) > recognised(value, expected):
        return rows
    if all(isinstance(part, dict | list) for part in parts):
        columns = {name: part if isinstance(part, dict) else dict(enumerate(part)) for name, part in value.items()}
        keys = dict.fromkeys(chain.from_iterable(columns.values()))
        return [{name: column.get(key) for name, column in columns.items()} for key in keys]
    return []


def _flat(record: dict[str, Any]) -> Row:
    """The fields of an inner object are also columns, such as `user.name`."""
    row = {}
    for key, value in record.items():
        row[name := column_name(key)] = value
        if isinstance(value, dict):
            row.update((f"{name}.{column_name(inner)}", cell) for inner, cell in value.items())
    return row


def _workbook_rows(file: File, expected: Collection[str]) -> Rows:
    """The visible sheets that have the most expected names, so not a sheet of notes."""
    from openpyxl import load_workbook

    with file.archive(), file.binary() as stream, warnings.catch_warnings(action="ignore"):
        try:
            sheets = []
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # writers misstate them
                grid = enumerate(sheet.iter_rows(values_only=True), 1)
                if sheet.sheet_state == "visible" and (opening := list(islice(grid, HEADER_WITHIN))):
                    at = find_header([cells for _, cells in opening], expected)
                    sheets.append((opening[at][1], chain(opening[at + 1 :], grid)))
            most = max((recognised(header, expected) for header, _ in sheets), default=0)
            for header, below in sheets:
                if header and recognised(header, expected) >= min(most, 2):
                    yield from named_rows(file.path, header, below, expected)
        except (KeyError, ValueError, SyntaxError, OSError) as error:
            raise ParakhError(f"{file.path} is not a sound xlsx workbook: {error}.") from None


def _arrow_rows(file: File) -> Rows:
    import pyarrow as pa
    from pyarrow import parquet

    with file.binary() as stream:
        try:
            if file.suffix == ".parquet":
                table = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
                file.allow(sum(table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups)))
                schema, batches = table.schema_arrow, table.iter_batches(_ARROW_BATCH, use_threads=False)
            else:
                batches = pa.ipc.open_stream(stream)
                schema = batches.schema
            classes = _class_names(schema.metadata or {})
            for line, record in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1):
                for column, names in classes.items():
                    record[column] = names.get(record.get(column))
                yield line, _flat(record)
        except (pa.ArrowException, OSError) as error:
            raise ParakhError(f"{file.path} is not a sound {file.suffix} file: {error}") from None


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a class as a number, and its name in the schema."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in features.items()
        if isinstance(feature, dict) and feature.get("names")
    }
