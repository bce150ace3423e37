"""Which members of a family go. One goes only when an earlier one that stays has all that it would add."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.links import Link
from parakh.curation.duplicates.candidates import Rows
from parakh.curation.duplicates.families import Texts
from parakh.curation.duplicates.photos import Photos
from parakh.curation.duplicates.sketches import KINDS, LABELS


class Traits(NamedTuple):
    """What a copy must share with the item that stays. None asks for nothing."""

    is_factcheck: bool
    label: str | None
    photos: frozenset[int] | None
    text: int | None = None


def family_links(sketches: NDArray[Any], original: Rows, texts: Texts, photos: Photos) -> Iterator[Link]:
    """Links between rows. The later end of a `duplicate` link is the one to drop."""
    rows = np.flatnonzero(np.bincount(original)[original] > 1)
    members = defaultdict(list)
    for row, first in zip(rows.tolist(), original[rows].tolist(), strict=True):
        members[first].append(row)
    for family in members.values():
        yield from _Family(sketches, texts, photos).links(family)


class _Family:
    def __init__(self, sketches: NDArray[Any], texts: Texts, photos: Photos) -> None:
        self._sketches, self._texts, self._photos = sketches, texts, photos
        self._staying: dict[Traits, int] = {}

    def links(self, rows: list[int]) -> Iterator[Link]:
        for row in rows:
            traits = self._traits(row)
            twin = self._twin(row, traits)
            if twin is not None and not self._sketches["pinned"][row]:
                yield Link(twin, row, "duplicate")
                continue
            if row != rows[0]:
                yield from self._conflicts(row, traits) or [
                    Link(rows[0], row, "similar") if twin is None else Link(twin, row, "copy")
                ]
            for rest in product((traits.label, None), (traits.photos, None), (self._texts.first.item(row), None)):
                self._staying.setdefault(Traits(traits.is_factcheck, *rest), row)

    def _traits(self, row: int) -> Traits:
        kind = KINDS[self._sketches["kind"].item(row)]
        # An outlet that reprints an article picks its own picture, but a caption says something else of each one.
        is_caption = kind == "post" or self._texts.short[row]
        photos = (self._photos.of(row) or None) if is_caption else None
        return Traits(kind == "factcheck", LABELS[self._sketches["label"].item(row)], photos)

    def _twin(self, row: int, traits: Traits) -> int | None:
        """The earliest row that stays, has these traits, and of which this one is a copy."""
        text, twin = self._texts.first.item(row), self._staying.get(traits)
        if twin is None or self._texts.is_copy(self._texts.first.item(twin), text):
            return twin
        return self._staying.get(traits._replace(text=text))

    def _conflicts(self, row: int, traits: Traits) -> list[Link]:
        other_labels = [label for label in LABELS if label and traits.label and label != traits.label]
        twins = (self._twin(row, traits._replace(label=label)) for label in other_labels)
        return [Link(twin, row, "conflict") for twin in twins if twin is not None]
