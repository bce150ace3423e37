"""A workspace's earlier releases, and what has changed since the last."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import MANIFEST_FILE, Changes, Manifest, data_files, read_manifest

_COMPARED = ["id", "label", "fingerprint", "split"]


def earlier_releases(corpus: Corpus) -> list[tuple[Path, Manifest]]:
    """The oldest first."""
    folders = (path.parent for path in corpus.releases.glob(f"[!.]*/{MANIFEST_FILE}"))
    found = [(folder, manifest) for folder in folders if (manifest := read_manifest(folder))]
    return sorted(found, key=lambda release: (release[1].sequence, release[0]))


def changes(earlier: Path, version: str, files: list[Path]) -> Changes | None:
    """`files` are the new release's. None if the earlier one's files are gone."""
    try:
        before = {id_: rest for id_, *rest in columns(originals(earlier), _COMPARED)}
    except ParakhError:
        return None
    added, differing = 0, [0, 0, 0]
    for id_, *now in columns(files, _COMPARED):
        if (then := before.pop(id_, None)) is None:
            added += 1
        elif then != now:
            differing = [count + (old != new) for count, old, new in zip(differing, then, now, strict=True)]
    relabelled, reworded, moved = differing
    return Changes(
        since=version, added=added, removed=len(before), relabelled=relabelled, reworded=reworded, moved=moved
    )


def originals(folder: Path) -> list[Path]:
    """The files of the config `all`."""
    return [path for paths in data_files(folder)["all"].values() for path in paths]


def columns(files: list[Path], names: list[str]) -> Iterator[tuple[Any, ...]]:
    for path in files:
        for batch in pq.ParquetFile(path).iter_batches(columns=names):
            yield from zip(*(batch[name].to_pylist() for name in names), strict=True)
