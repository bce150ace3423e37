"""Rows into Parquet files, with their pictures embedded, in bounded memory."""

from contextlib import ExitStack
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import get_args

import pyarrow as pa
import pyarrow.parquet as pq

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Split
from parakh.corpus.rows import Row
from parakh.datasets_card.columns import CLASSES

_ROW_GROUP_BYTES = 32_000_000
_ROW_GROUP_ROWS = 5_000
_SHARD_BYTES = 500_000_000
_FEW_VALUES = ["source", "licence", "kind", "language", "script", "verdict", "label", "label_basis", "split"]
_PAPER_SIZE = (224, 224)


def _parquet_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Columns that are not named stay uncompressed, which suits the pictures.
    compression = {field.name: "zstd" for field in schema if not pa.types.is_nested(field.type)}
    compression["evidence.list.element.claim"] = "zstd"
    # The Hub's viewer reads a page of rows through the page index.
    return pq.ParquetWriter(
        path,
        schema,
        compression=compression,
        use_dictionary=_FEW_VALUES,
        write_statistics=_FEW_VALUES,
        write_page_index=True,
    )


class Shards:
    """STEM-00000.parquet and so on. No rows give no file: an empty shard would break the whole config."""

    def __init__(self, stem: Path, schema: pa.Schema, single: bool = False) -> None:
        """With `single`, `stem` is the one file to write, however large it grows."""
        self._stem, self._schema, self._single = stem, schema, single
        self._writer: pq.ParquetWriter | None = None
        self._group: list[Row] = []
        self._size = self.rows = 0
        self.paths: list[Path] = []

    def add(self, row: Row) -> None:
        """A row that `stored` made."""
        self._group.append(row)
        self.rows += 1
        self._size += 6 * len(row["text"] or "") + sum(len(image["bytes"]) for image in row["images"])
        if self._size > _ROW_GROUP_BYTES or len(self._group) == _ROW_GROUP_ROWS:
            self._flush()
            if not self._single and self.paths[-1].stat().st_size > _SHARD_BYTES:
                self.close()

    def close(self) -> None:
        if self._group:
            self._flush()
        if self._writer:
            self._writer.close()
        self._writer = None

    def _flush(self) -> None:
        if not self._writer:
            numbered = self._stem.with_name(f"{self._stem.name}-{len(self.paths):05}.parquet")
            self.paths.append(self._stem if self._single else numbered)
            self._writer = _parquet_writer(self.paths[-1], self._schema)
        group, self._group, self._size = self._group, [], 0
        self._writer.write_table(pa.Table.from_struct_array(pa.array(group, pa.struct(self._schema))))


class DataFiles(ExitStack):
    """The data folder of a release. `all` and the languages' configs share their files."""

    def __init__(self, folder: Path, schema: pa.Schema) -> None:
        super().__init__()
        self.folder, self._schema = folder, schema
        self._shards: dict[tuple[str, str, str], Shards] = {}
        self._last_of_all: Shards | None = None

    def add(self, config: str, row: Row) -> None:
        """The rows of `all` come language by language within each split, so one file of it is open at a time."""
        key = (config, (row["language"] or "und") if config == "all" else config, row["split"])
        if key not in self._shards:
            self._shards[key] = shards = Shards(self.folder / "data" / key[1] / key[2], self._schema)
            self.callback(shards.close)
            if config == "all":
                if self._last_of_all:
                    self._last_of_all.close()
                self._last_of_all = shards
        self._shards[key].add(row)

    def files(self) -> dict[str, dict[str, list[str]]]:
        return {
            config: {
                split: [path.relative_to(self.folder).as_posix() for shards in parts for path in shards.paths]
                for split, parts in splits.items()
            }
            for config, splits in self._by_config().items()
        }

    def counts(self) -> dict[str, dict[str, int]]:
        return {
            config: {split: sum(shards.rows for shards in parts) for split, parts in splits.items()}
            for config, splits in self._by_config().items()
        }

    def _by_config(self) -> dict[str, dict[str, list[Shards]]]:
        found: dict[str, dict[str, list[Shards]]] = {"all": {}}
        for key in sorted(self._shards, key=lambda key: (key[0] != "all", key[1], get_args(Split).index(key[2]))):
            for config in {key[0]: None, key[1]: None}:
                found.setdefault(config, {}).setdefault(key[2], []).append(self._shards[key])
        found["all"] = {split: found["all"][split] for split in get_args(Split) if split in found["all"]}
        return found


def stored(row: Row, corpus: Corpus) -> Row:
    """A row as Parquet holds it."""
    return {**row, "label": CLASSES.index(row["label"]), **embedded(row["images"], corpus)}


def embedded(pictures: list[Row], corpus: Corpus) -> Row:
    images, details = [], []
    for picture in pictures:
        content = corpus.pictures.read(picture["sha256"])
        if corpus.settings.release.equalised_pictures:
            content = _equalised(content)
            size = dict(zip(("width", "height"), _PAPER_SIZE, strict=True))
            picture = picture | size | {"sha256": sha256(content).hexdigest(), "format": "JPEG"}
        images.append({"bytes": content, "path": f"{picture['sha256']}.{picture['format'].lower()}"})
        details.append(picture)
    return {"images": images, "image_details": details}


def _equalised(content: bytes) -> bytes:
    """The paper's form. Only the brightness is equalised, since equalising each channel would change the colours."""
    from PIL import Image, ImageOps

    brightness, *colour = Image.open(BytesIO(content)).convert("YCbCr").resize(_PAPER_SIZE).split()
    Image.merge("YCbCr", [ImageOps.equalize(brightness), *colour]).save(file := BytesIO(), "JPEG", quality=92)
    return file.getvalue()
