"""A few numbers for each item, from which any selection is filtered and counted without reading the store."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from parakh.corpus.item import Item
from parakh.workbench.search.query import FACETS, NONE

SCHEMA = ("CREATE TABLE entries (block INTEGER PRIMARY KEY, content BLOB NOT NULL)",)
ENTRY = np.dtype([("profile", "<i4"), ("day", "<i4"), ("length", "<i4"), ("document", "<i4"), ("checksum", "<u4")])
_BLOCK = 2048  # entries
_OF_PROFILES = -1
_PLACES = {facet: place for place, facet in enumerate(FACETS)}

Profile = tuple[str | None, ...]
"""A value for each of FACETS. Most items share theirs with many others."""
Mask = NDArray[np.bool_]
"""Which items are selected, by number."""


def profile_of(item: Item, columns: Mapping[str, Any]) -> Profile:
    """`columns` are the store's, which save reading the layers that give them."""
    values = {
        **columns,
        "status": "dropped" if columns["reason"] else "kept",
        "topic": item.topic,
        "script": item.script,
        "picture": "yes" if item.images else "no",
        "translation": item.translation_status,
    }
    return tuple(map(values.__getitem__, FACETS))


@dataclass
class Catalogue:
    entries: NDArray[Any]
    """By item number. Where there is no item, the entry is all zeros."""
    profiles: list[Profile]

    @classmethod
    def load(cls, db: sqlite3.Connection) -> Self:
        blocks = dict(db.execute("SELECT block, content FROM entries ORDER BY block"))
        profiles = list(map(tuple, orjson.loads(blocks.pop(_OF_PROFILES, b"[[]]"))))
        empty = bytes(_BLOCK * ENTRY.itemsize)
        content = b"".join(blocks.get(block, empty) for block in range(max(blocks, default=0) + 1))
        return cls(np.frombuffer(content, ENTRY), profiles)

    def with_room_for(self, number: int) -> "Catalogue":
        """A copy to change."""
        entries = np.zeros(max(len(self.entries), (number // _BLOCK + 1) * _BLOCK), ENTRY)
        entries[: len(self.entries)] = self.entries
        return Catalogue(entries, list(self.profiles))

    def save(self, db: sqlite3.Connection, changed: Iterable[int]) -> None:
        blocks, touched = self.entries.reshape(-1, _BLOCK), sorted({number // _BLOCK for number in changed})
        rows = [(_OF_PROFILES, orjson.dumps(self.profiles)), *((block, blocks[block].tobytes()) for block in touched)]
        db.executemany("REPLACE INTO entries VALUES (?, ?)", rows)

    def everything(self) -> Mask:
        return np.asarray(self.entries["profile"] > 0)

    def among(self, numbers: Iterable[int]) -> Mask:
        """Items that came in a moment ago are not here yet."""
        mask, given = np.zeros(len(self.entries), bool), np.fromiter(numbers, np.intp)
        mask[given[given < len(mask)]] = True
        return mask

    def values(self, facet: str) -> set[str]:
        return {profile[_PLACES[facet]] or NONE for profile in self.profiles[1:]}

    def having(self, wanted: Mapping[str, Collection[str]], among: Mask) -> Mask:
        """Those that have one of the wanted values of each facet."""
        return among & self._fitting(wanted)[self.entries["profile"]] if wanted else among

    def counts(self, wanted: Mapping[str, Collection[str]], among: Mask) -> dict[str, dict[str, int]]:
        """For each value of each facet, the items that it would select with the other facets' wanted values."""
        sizes = np.bincount(self.entries["profile"][among], minlength=len(self.profiles))
        fitting = {facet: self._fitting({facet: values}) for facet, values in wanted.items()}
        found = {}
        for facet, place in _PLACES.items():
            counted = np.logical_and.reduce([sizes > 0, *(fits for name, fits in fitting.items() if name != facet)])
            counts = Counter[str]()
            for profile, size in zip(np.flatnonzero(counted).tolist(), sizes[counted].tolist(), strict=True):
                counts[self.profiles[profile][place] or NONE] += size
            found[facet] = dict(counts.most_common())
        return found

    def _fitting(self, wanted: Mapping[str, Collection[str]]) -> Mask:
        places = [(_PLACES[facet], values) for facet, values in wanted.items()]
        fits = (all((profile[at] or NONE) in values for at, values in places) for profile in self.profiles[1:])
        return np.array([False, *fits])
