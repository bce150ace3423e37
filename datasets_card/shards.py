"""Rows into Parquet files, with their pictures embedded, in bounded memory."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from corpus.pictures import PictureFiles
from corpus.rows import Row
from datasets_card.columns import CLASSES, COLUMNS, schema

_ROW_GROUP_BYTES = 32_000_000
_ROW_GROUP_ROWS = 10_000
_SHARD_BYTES = 500_000_000
_FEW_VALUES = ["source", "licence", "kind", "language", "script", "verdict", "label", "label_basis", "split"]


def write_shards(rows: Iterable[Row], pictures: PictureFiles, stem: Path) -> list[Path]:
    """Write STEM-00000.parquet and so on. No rows give no file: an empty shard would break the whole config."""
    paths: list[Path] = []
    groups = _row_groups(_released(row, pictures) for row in rows)
    for first in groups:
        paths.append(path := stem.with_name(f"{stem.name}-{len(paths):05}.parquet"))
        path.parent.mkdir(parents=True, exist_ok=True)
        # Columns that are not named stay uncompressed, which suits the pictures.
        compression = {name: "zstd" for name, type_ in COLUMNS.items() if not pa.types.is_nested(type_)}
        options = {"compression": compression, "use_dictionary": _FEW_VALUES, "write_statistics": _FEW_VALUES}
        with pq.ParquetWriter(path, first.schema, **options) as writer:
            for group in chain([first], groups):
                writer.write_table(group)
                if path.stat().st_size > _SHARD_BYTES:
                    break
    return paths


def _released(row: Row, pictures: PictureFiles) -> Row:
    embedded = [
        {"bytes": pictures.read(picture["sha256"]), "path": f"{picture['sha256']}.{picture['format'].lower()}"}
        for picture in row["images"]
    ]
    return {**row, "label": CLASSES.index(row["label"]), "images": embedded, "image_details": row["images"]}


def _row_groups(rows: Iterable[Row]) -> Iterator[pa.Table]:
    group: list[Row] = []
    size = 0
    for row in rows:
        group.append(row)
        size += 3 * len(row["text"]) + sum(len(image["bytes"]) for image in row["images"])
        if size > _ROW_GROUP_BYTES or len(group) == _ROW_GROUP_ROWS:
            yield pa.Table.from_pylist(group, schema())
            group, size = [], 0
    if group:
        yield pa.Table.from_pylist(group, schema())
