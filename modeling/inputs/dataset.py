"""A release, read into rows."""

import json
import re
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from os import SEEK_END, PathLike
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any, Self

from parakh.corpus.errors import ParakhError
from parakh.corpus.releases import ConfigAudit, data_files, dataset_folder, read_manifest
from parakh.corpus.steps import digest
from parakh.corpus.text import titled
from parakh.modeling.inputs.examples import CLASSES, Example, Picture

SPLITS = ("train", "validation", "test")
_READ = (
    *("id", "label", "group", "label_basis", "rationales", "variant_of", "augmentation", "aligned"),
    *("title", "text", "statement", "language", "text_en", "images", "image_details", "source", "social"),
    "published_at",
)
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Instance:
    id: str
    split: str
    group: str
    label: int | None
    example: Example
    withheld: bool = False
    """A public release left the text out."""
    statement: str | None = None
    label_basis: str | None = None
    rationales: tuple[tuple[int, int], ...] = ()
    """The spans of the example's text that annotators marked."""
    variant_of: str | None = None
    augmentation: str | None = None
    aligned: bool | None = None
    published_at: str | None = None
    """The day, as YYYY-MM-DD."""


@dataclass(frozen=True)
class Shortcut:
    check: str
    balanced_accuracy: float
    config: str = "all"
    """The config whose audit found it."""


@dataclass(frozen=True)
class Dataset:
    name: str
    rows: list[Instance]
    augmented: list[Instance] = field(default_factory=list)
    adversarial: list[Instance] = field(default_factory=list)
    misaligned: list[Instance] = field(default_factory=list)
    fair: list[Instance] = field(default_factory=list)
    """The rows that style cannot tell apart, unless `rows` are those already."""
    audit: ConfigAudit = field(default_factory=ConfigAudit)
    audited_config: str = "all"
    notes: list[str] = field(default_factory=list)
    """What was left out in reading it."""

    @property
    def shortcut(self) -> Shortcut | None:
        best = self.audit.best_shortcut
        return Shortcut(best.check, best.balanced_accuracy, self.audited_config) if best else None

    def changed(self, change: Callable[[Instance], Instance | None]) -> Self:
        """The same change in every config, so that a variant goes where its original goes. None drops a row."""
        parts: dict[str, Any] = {
            part: [new for row in getattr(self, part) if (new := change(row))]
            for part in ("rows", "augmented", "adversarial", "misaligned", "fair")
        }
        return replace(self, **parts)

    def with_splits(self, split_of_group: Mapping[str, str], only: str | None = None) -> Self:
        """With these stories moved: all their rows, or those in the split that `only` names."""

        def moved(row: Instance) -> Instance:
            return replace(row, split=split_of_group.get(row.group, row.split)) if only in (None, row.split) else row

        return self.changed(moved)

    def in_language(self, code: str) -> Self:
        return self.changed(lambda row: row if row.example.language == code else None)

    def fingerprint(self) -> str:
        """Of all that training reads."""
        whole = sha256()
        for row in (*self.rows, *self.augmented, *self.misaligned):
            if row.split != "test":
                one = row.example
                seen = (one.text, one.text_en, one.picture and one.picture.digest, one.source, one.social)
                whole.update(digest(row.split, row.group, row.label, row.aligned, row.statement, *seen))
        return whole.hexdigest()


def in_split(rows: Iterable[Instance], split: str) -> list[Instance]:
    return [row for row in rows if split in (row.split, "all")]


def read_dataset(name: str | PathLike[str], config: str | None = None) -> Dataset:
    """From a folder or the Hub. Only `text` and `label` must be there."""
    folder = dataset_folder(name)
    configs = data_files(folder)
    config = config or ("all" if "all" in configs else next(iter(configs), "all"))
    if config not in configs:
        raise ParakhError(f"{name} has no config '{config}'. It has: {', '.join(configs) or 'none'}.")
    pictures = _PictureFile()

    def read(part: str) -> list[Instance]:
        files = [(split, path) for split in SPLITS for path in configs.get(part, {}).get(split, ())]
        rows = [row for split, path in files for row in _rows(path, split, pictures)]
        # The pairs of `fair` are not matched on their sources, which may well give the label away.
        return [replace(row, example=replace(row.example, source=None)) for row in rows] if part == "fair" else rows

    def derived(part: str) -> list[Instance]:
        return [row for row in read(part) if (row.variant_of or row.id) in ids] if part != config else []

    rows = [row for row in read(config) if row.label is not None]
    if not rows:
        raise ParakhError(f"{name} has no labelled rows.")
    ids = {row.id for row in rows}
    languages = {row.example.language for row in rows}
    fair = [row for row in read("fair") if row.example.language in languages] if config != "fair" else []
    dataset = Dataset(
        folder.resolve().name, rows, derived("augmented"), derived("adversarial"), derived("misaligned"), fair
    )
    if not (manifest := read_manifest(folder)):
        return dataset
    audit = manifest.audit.of(config) or manifest.audit
    audited = "all" if audit is manifest.audit else config
    return replace(dataset, name=f"{manifest.name}-{manifest.version}", audit=audit, audited_config=audited)


class _PictureFile:
    """Holds each picture once, in a temporary file: a release's pictures need not fit in memory."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._lock = Lock()
        self._places: dict[str, tuple[int, int]] = {}
        weakref.finalize(self, self._file.close)

    def add(self, content: bytes, details: dict[str, Any]) -> Picture:
        key = sha256(content).hexdigest()
        if key not in self._places:
            self._places[key] = self._file.seek(0, SEEK_END), self._file.write(content)
        return Picture(key, lambda: self._read(*self._places[key]), details.get("phash"), details.get("text"))

    def _read(self, start: int, size: int) -> bytes:
        with self._lock:  # pictures are decoded in several threads
            self._file.seek(start)
            return self._file.read(size)


def _rows(path: Path, split: str, pictures: _PictureFile) -> Iterator[Instance]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        columns = [name for name in _READ if name in file.schema_arrow.names]
        if absent := [name for name in ("text", "label") if name not in columns]:
            raise ParakhError(
                f"{path} has no '{absent[0]}' column. `evaluate` takes --{absent[0]} COLUMN, and for training, "
                "`parakh import` and `release` make a dataset of it."
            )
        label_of = _label_reader(path, file.schema_arrow.metadata or {})
        records = (
            record for batch in file.iter_batches(_ROWS_AT_ONCE, columns=columns) for record in batch.to_pylist()
        )
        for number, record in enumerate(records, 1):
            id_ = str(record.get("id") or f"{path.stem}-{number}")
            yield _row(record, id_, split, label_of(record["label"]), pictures)
    except (pa.ArrowException, OSError) as error:
        raise ParakhError(f"{path} is not a valid Parquet file: {error}") from None


def _label_reader(path: Path, metadata: dict[bytes, bytes]) -> Callable[[object], int | None]:
    """Classes go by their names, since datasets disagree on which of them is 0."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    names = dict(enumerate(features.get("label", {}).get("names", ())))

    def label_of(cell: Any) -> int | None:
        if cell is None or cell == -1:
            return None
        if (name := str(names.get(cell, cell)).lower()) not in CLASSES:
            remedy = "`evaluate` and `import` take --labels, which says what each one means"
            raise ParakhError(f"{path} has the label '{name[:40]}', which is neither fake nor real. {remedy}.")
        return CLASSES.index(name)

    return label_of


def _row(record: dict[str, Any], id_: str, split: str, label: int | None, pictures: _PictureFile) -> Instance:
    text, picture = record["text"] or "", None
    if (images := record.get("images")) and isinstance(images[0], dict) and images[0].get("bytes"):
        picture = pictures.add(images[0]["bytes"], (record.get("image_details") or [{}])[0])
    example = Example(
        titled(record.get("title"), text),
        record.get("language"),
        record.get("text_en"),
        picture,
        record.get("source"),
        {name: value for name, value in (record.get("social") or {}).items() if value is not None},
    )
    shift = len(example.text) - len(text)
    return Instance(
        id_,
        split,
        str(record.get("group") or id_),
        label,
        example,
        withheld=record["text"] is None,
        published_at=_day(record.get("published_at")),
        rationales=tuple((span["start"] + shift, span["end"] + shift) for span in record.get("rationales") or ()),
        **{name: record.get(name) for name in ("statement", "label_basis", "variant_of", "augmentation", "aligned")},
    )


def _day(time: object) -> str | None:
    found = re.match(r"\d{4}-\d\d-\d\d", str(time))
    return found[0] if found else None
