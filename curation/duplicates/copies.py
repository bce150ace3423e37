"""What becomes of the members of a family.

One goes only when an earlier one that stays has all that it would add. What people decided of one holds for them all.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.item import BARRED, Findings
from parakh.corpus.links import Link
from parakh.curation.duplicates.candidates import Rows
from parakh.curation.duplicates.families import Texts
from parakh.curation.duplicates.photos import Photos
from parakh.curation.duplicates.sketches import DECIDED_DROPS, KINDS, LABELS


@dataclass
class Outcome:
    links: list[Link] = field(default_factory=list)
    """The `later` end of a `duplicate` link is the one to drop."""
    inherited: dict[int, Findings] = field(default_factory=lambda: defaultdict(dict))
    """The label or the reason to drop that each has from a decision on one of its copies."""


class Traits(NamedTuple):
    """What a copy must share with the item that stays. None asks for nothing."""

    is_factcheck: bool
    label: str | None
    photos: frozenset[int] | None
    text: int | None = None


def settle_families(sketches: NDArray[Any], original: Rows, texts: Texts, photos: Photos) -> Outcome:
    """In rows of the sketches."""
    rows = np.flatnonzero(np.bincount(original)[original] > 1)
    members = defaultdict(list)
    for row, first in zip(rows.tolist(), original[rows].tolist(), strict=True):
        members[first].append(row)
    outcome = Outcome()
    for family in members.values():
        outcome.links += _Family(family, sketches, texts, photos, outcome.inherited).links()
    return outcome


class _Family:
    def __init__(
        self, rows: list[int], sketches: NDArray[Any], texts: Texts, photos: Photos, inherited: dict[int, Findings]
    ) -> None:
        self._rows, self._sketches, self._texts, self._photos = rows, sketches, texts, photos
        self._inherited = inherited
        self._staying: dict[Traits, int] = {}
        self._deciders = {decision: self._first_of_each_sort(decision) for decision in ("overridden", "dropped")}
        self._strongest_drop = DECIDED_DROPS[sketches["dropped"][rows].max()]

    def links(self) -> Iterator[Link]:
        first = self._rows[0]
        for row in self._rows:
            traits = self._traits(row)
            if (decider := self._decider(row, traits, "overridden")) not in (None, row):
                traits = traits._replace(label=LABELS[self._sketches["label"].item(decider)])
                self._inherited[row] |= {"label": traits.label, "label_basis": "override"}
            if reason := self._decided_drop(row, traits):
                if reason != DECIDED_DROPS[self._sketches["dropped"].item(row)]:
                    self._inherited[row]["drop"] = reason
                yield from [Link(first, row, "copy")] * (row != first)
                continue
            twin = self._twin(row, traits)
            if twin is not None and not (self._sketches["pinned"][row] or self._sketches["kept"][row]):
                yield Link(twin, row, "duplicate")
                continue
            if row != first:
                yield from self._conflicts(row, traits) or [Link(first, row, "copy")]
            for rest in product((traits.label, None), (traits.photos, None), (self._texts.first.item(row), None)):
                self._staying.setdefault(Traits(traits.is_factcheck, *rest), row)

    def _traits(self, row: int) -> Traits:
        kind = KINDS[self._sketches["kind"].item(row)]
        # An outlet that reprints an article picks its own picture, but a caption says something else of each one.
        is_caption = kind == "post" or self._texts.short[row]
        photos = (self._photos.of(row) or None) if is_caption else None
        return Traits(kind == "factcheck", LABELS[self._sketches["label"].item(row)], photos)

    def _first_of_each_sort(self, decision: str) -> dict[Traits, int]:
        """Of the members on which this was decided. One that the curator kept speaks only for itself."""
        found: dict[Traits, int] = {}
        for row in self._rows:
            if self._sketches[decision][row] and not self._sketches["kept"][row]:
                found.setdefault(self._traits(row), row)
        return found

    def _decider(self, row: int, traits: Traits, decision: str) -> int | None:
        """The member whose decision holds for this one. Its own comes first."""
        if self._sketches[decision][row]:
            return row
        others = () if self._sketches["kept"][row] else self._deciders[decision].items()
        return next((other for theirs, other in others if self._shows_the_same(traits, theirs)), None)

    def _decided_drop(self, row: int, traits: Traits) -> str | None:
        # A takedown or an opt-out is of the words, whatever picture goes with them.
        if self._strongest_drop in BARRED:
            return self._strongest_drop
        return None if self._decider(row, traits, "dropped") is None else "curator"

    @staticmethod
    def _shows_the_same(one: Traits, other: Traits) -> bool:
        same_photos = not one.photos or not other.photos or one.photos == other.photos
        return one.is_factcheck == other.is_factcheck and same_photos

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
