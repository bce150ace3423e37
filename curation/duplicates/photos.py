"""Which items show the same photo, and whether that makes them one story."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.links import Link, components
from parakh.corpus.settings.steps import DedupSettings
from parakh.curation.duplicates.candidates import Rows, close_pairs
from parakh.curation.duplicates.reader import Reader
from parakh.curation.duplicates.sketches import KINDS

_SAMPLE = 40
# Page templates add logos to articles. Whoever writes a post picks its picture, and may say little about it.
_LEAST_COHESION, _LEAST_COHESION_OF_POSTS = 0.2, 0.11


class Photos:
    def __init__(self, pictures: NDArray[Any], sketches: NDArray[Any], settings: DedupSettings) -> None:
        self._settings, self._digests = settings, sketches["digest"]
        self._is_post = sketches["kind"] == KINDS.index("post")
        by_number = np.argsort(sketches["number"])
        rows = by_number[np.searchsorted(sketches["number"], pictures["number"], sorter=by_number)]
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
        for families in shown_by.values():
            first, *others = rows = list(families.values())
            if len(rows) < self._settings.stock_picture_stories or self._tell_one_story(rows, reader):
                yield from (Link(first, row, "photo") for row in others)

    def _tell_one_story(self, rows: list[int], reader: Reader) -> bool:
        """Tells a viral photo from a logo. Sampling by digest keeps the sample steady as posts arrive."""
        least = _LEAST_COHESION_OF_POSTS if self._is_post[rows].mean() > 0.5 else _LEAST_COHESION
        return reader.cohesion(sorted(rows, key=self._digests.item)[:_SAMPLE]) >= least


def _photo_of_each(pictures: NDArray[Any], distance: int) -> Rows:
    """A number that the pictures of one photo share. A flat picture is the same only as its own file."""
    hashes, inverse = np.unique(pictures["hash"], return_inverse=True)
    detailed = np.unique(inverse[~pictures["flat"]])
    photos = components(range(len(hashes)), detailed[close_pairs(hashes[detailed], distance)].tolist())
    return np.array(list(photos.values()), np.intp)[inverse]
