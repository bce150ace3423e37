"""What a detector is scored on: a release, or labelled files, which are read as `import` reads them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.releases import MANIFEST_FILE, data_files
from parakh.corpus.settings import Settings
from parakh.corpus.verdicts import label_of, read_verdict
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.reading import Reading
from parakh.crawler.importing.report import FileReport
from parakh.curation.clean import plain_text
from parakh.detection.inputs import instance, read_picture
from parakh.modeling.inputs.dataset import Dataset, Instance, in_split, read_dataset
from parakh.modeling.inputs.examples import CLASSES
from parakh.modeling.runs.run import Run


def read_labelled(
    name: str | PathLike[str], config: str | None, import_options: Mapping[str, Any], run: Run
) -> tuple[Dataset, str]:
    """The dataset, and the split to score unless the user names one."""
    path = Path(name).expanduser()
    if not path.exists() and (import_options or "/" not in str(name)):
        raise ParakhError(f"There is no file or folder {name}.")
    if not import_options and _is_release(path):
        return read_dataset(name, config), "test"
    if config:
        raise ParakhError(f"{name} is read as a labelled file, which has no configs.")
    options = validated(ImportOptions, {"source": "evaluate", "keep_splits": True, **import_options}, "The options")
    dataset = _read_files(path, options, run)
    return dataset, "test" if in_split(dataset.rows, "test") else "all"


def _is_release(path: Path) -> bool:
    """What is not on the disk may be on the Hub, and a folder may hold a release that is damaged."""
    if not path.exists() or (path / MANIFEST_FILE).exists():
        return True
    try:
        files = [file for config in data_files(path).values() for split in config.values() for file in split]
    except ParakhError, OSError:
        return False
    return all(file.suffix == ".parquet" for file in files)


def _read_files(path: Path, options: ImportOptions, run: Run) -> Dataset:
    """Unlike a release, it keeps every labelled row: copies, short texts and other languages too."""
    reading, rows, unlabelled = Reading([path], options, Settings()), list[Instance](), 0
    notes: list[str] = []
    for file in reading.files:
        for arrival, _ in reading.arrivals(file):
            record = arrival.record
            verdict = read_verdict(record["rating"]) if record.get("rating") else None
            if label := label_of(verdict) if verdict else record.get("given_label"):
                row = _instance(arrival, str(len(rows) + unlabelled + 1), run, file.report)
                rows.append(replace(row, label=CLASSES.index(label)))
            else:
                unlabelled += 1
        notes += _problems(file.report)
    if not rows:
        remedy = "Name the column with --label, say what its values mean with --labels, or give --label-all."
        raise ParakhError(" ".join([f"{path} has no labelled rows.", *notes[:2], remedy]))
    if unlabelled:
        notes.append(f"{unlabelled:,} rows have no label, and are left out.")
    return Dataset(path.resolve().name, rows, notes=notes)


def _instance(arrival: Arrival, number: str, run: Run, report: FileReport) -> Instance:
    record, picture = arrival.record, None
    try:
        picture = read_picture(arrival.pictures[0]) if arrival.pictures else None
    except ValueError as error:
        report.warn("unreadable picture", int(number), str(error))
    fields = {
        "id": record.get("external_id"),
        "title": plain_text(record.get("title") or ""),
        "text": plain_text(record.get("text") or ""),
        "picture": picture,
        "language": record.get("declared_language"),
        "text_en": record.get("given_text_en"),
        "source": next((cell for name, cell in record.get("extra", {}).items() if name.lower() == "source"), None),
        "social": record.get("social"),
    }
    row = instance(fields, number, run)
    return replace(
        row,
        split=record.get("given_split", ""),
        # Copies of one text are one story, and so count once in an interval.
        group=next(iter(arrival.stories), run.view.prepared(row.example.text) or number),
        statement=row.example.text,
        published_at=record.get("published_at", "")[:10] or None,
    )


def _problems(report: FileReport) -> Iterator[str]:
    name = Path(report.path).name
    if report.bad:
        first = report.problems[0]
        yield f"{name} has {report.bad:,} rows that cannot be read, the first at line {first.line}: {first.message}."
    for warning in report.warnings.values():
        others = f" and {warning.rows - 1:,} more" if warning.rows > 1 else ""
        yield f"{name}, line {warning.line}{others}: {warning.message}."
    if report.picture_addresses:
        yield f"{name} names {report.picture_addresses:,} pictures by their addresses, and these are not fetched."
