"""Rows as JSON Lines, CSV or Parquet."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import orjson

from parakh.corpus.errors import ParakhError
from parakh.corpus.fields import Field
from parakh.corpus.rows import Row

FORMATS = ("jsonl", "csv", "parquet")
_ADDED = ("suspicion", "similarity")  # by some searches
_FIRST = ("id", "label", "status", "reason", *_ADDED, "language", "topic", "statement", "title", "text")
_ROW_GROUP = 5_000


def format_of(path: Path | None, named: str | None) -> str:
    chosen = (named or (path.suffix[1:] if path else "jsonl")).lower()
    if chosen not in FORMATS:
        raise ParakhError(f"Items are exported as jsonl, csv or parquet, and not as '{chosen or path}'.")
    return chosen


def write_rows(rows: Iterable[Row], fields: Mapping[str, Field], file: BinaryIO, format_: str) -> int:
    """Gives how many there were."""
    count, columns = 0, {name: field for name, field in fields.items() if field.only != "release"}

    def counted() -> Iterator[Row]:
        nonlocal count
        for count, row in enumerate(rows, 1):  # noqa: B007
            yield row

    if format_ == "jsonl":
        file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in counted())
    else:
        (_write_csv if format_ == "csv" else _write_parquet)(counted(), columns, file)
    return count


def _write_csv(rows: Iterator[Row], columns: Mapping[str, Field], file: BinaryIO) -> None:
    from parakh.workbench.spreadsheet import STAMP, cells

    # Excel needs the byte-order mark to read Indic text.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        first = list(islice(rows, 1))
        names = dict.fromkeys(name for name in (*_FIRST, *columns) if name in columns or (first and name in first[0]))
        writer = csv.DictWriter(text, [*names, STAMP], extrasaction="ignore")
        writer.writeheader()
        for row in chain(first, rows):
            in_words = {"suspicion": " ".join(row["suspicion"]["reasons"])} if "suspicion" in row else {}
            writer.writerow(cells(row | in_words))
    finally:
        text.detach()


def _write_parquet(rows: Iterator[Row], columns: Mapping[str, Field], file: BinaryIO) -> None:
    """A record that has no fixed members is written as JSON, and so is the list of pictures."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from parakh.datasets_card.columns import schema

    typed = schema({name: replace(field, only=None, privacy="fixed") for name, field in columns.items()})
    as_json = [name for name in columns if name not in typed.names or name == "images"]
    types = pa.schema({n: pa.string() if n in (*as_json, "label") else typed.field(n).type for n in columns})
    with pq.ParquetWriter(file, types, compression="zstd") as writer:
        while group := list(islice(rows, _ROW_GROUP)):
            for row in group:
                row.update((name, orjson.dumps(row[name]).decode() if row[name] else None) for name in as_json)
            writer.write_table(pa.Table.from_pylist(group, types))
