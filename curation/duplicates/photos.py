"""Which items show the same photo, and whether that makes them one story."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.links import Link, components
from parakh.corpus.runner import Runner
from parakh.corpus.settings.steps import DedupSettings
from parakh.curation.duplicates.candidates import Rows, close_pairs
from parakh.curation.duplicates.reader import Reader
from parakh.curation.duplicates.sketches import KINDS, load_sketches

_SAMPLE = 40
# Page templates add logos to articles. Whoever writes a post picks its picture, and may say little about it.
_LEAST_COHESION, _LEAST_COHESION_OF_POSTS = 0.2, 0.11


class Photos:
    def __init__(self, pictures: NDArray[Any], sketches: NDArray[Any], settings: DedupSettings) -> None:
        self._settings, self._sketches = settings, sketches
        rows = _rows_of(pictures["number"], sketches, np.argsort(sketches["number"]))
        pictures = pictures[np.argsort(rows, kind="stable")]
        self._rows, self._flat = np.sort(rows), pictures["flat"]
        self._photos = _photo_of_each(pictures, settings.photo_distance)

    def of(self, row: int) -> frozenset[int]:
        start, end = self._rows.searchsorted((row, row + 1))
        return frozenset(self._photos[start:end].tolist())

    def links(self, original: Rows, reader: Reader) -> Iterator[Link]:
        """From the first family that shows a photo to each other one."""
        shared = (np.bincount(self._photos)[self._photos] > 1) & ~self._flat
        shown_by: dict[int, dict[int, int]] = defaultdict(dict)
        for photo, row in zip(self._photos[shared].tolist(), self._rows[shared].tolist(), strict=True):
            shown_by[photo].setdefault(original.item(row), row)
        judge = SharedPhotos(self._sketches, reader, self._settings)
        for families in shown_by.values():
            first, *others = rows = list(families.values())
            if judge.joins(rows):
                yield from (Link(first, row, "photo") for row in others)


class SharedPhotos:
    """Tells a viral photo from a logo, by the texts that show it: one of each family of copies."""

    def __init__(self, sketches: NDArray[Any], reader: Reader, settings: DedupSettings) -> None:
        self._sketches, self._reader, self._settings = sketches, reader, settings
        self._is_post, self._by_number = sketches["kind"] == KINDS.index("post"), np.argsort(sketches["number"])

    @classmethod
    def stored(cls, runner: Runner) -> Self:
        sketches = load_sketches(runner.corpus.db, runner.corpus.store.turns())
        return cls(sketches, Reader(runner, sketches), runner.corpus.settings.dedup)

    def joins(self, rows: list[int]) -> bool:
        if len(rows) < self._settings.stock_picture_stories:
            return True
        least = _LEAST_COHESION_OF_POSTS if self._is_post[rows].mean() > 0.5 else _LEAST_COHESION
        # Sampling by digest keeps the sample steady as posts arrive.
        return self._reader.cohesion(sorted(rows, key=self._sketches["digest"].item)[:_SAMPLE]) >= least

    def joins_items(self, numbers: list[int]) -> bool:
        return self.joins(_rows_of(np.array(numbers), self._sketches, self._by_number).tolist())


def _rows_of(numbers: NDArray[Any], sketches: NDArray[Any], by_number: Rows) -> Rows:
    return by_number[np.searchsorted(sketches["number"], numbers, sorter=by_number)]


def _photo_of_each(pictures: NDArray[Any], distance: int) -> Rows:
    """A number that the pictures of one photo share. A flat picture is the same only as its own file."""
    hashes, inverse = np.unique(pictures["hash"], return_inverse=True)
    detailed = np.unique(inverse[~pictures["flat"]])
    photos = components(range(len(hashes)), detailed[close_pairs(hashes[detailed], distance)].tolist())
    return np.array(list(photos.values()), np.intp)[inverse]
