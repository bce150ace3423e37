"""A few numbers for each item, from which any selection is filtered and counted without reading the store."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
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

    def with_room_for(self, number: int) -> Catalogue:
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
        return set(self._coded[facet][0])

    def having(self, wanted: Mapping[str, Collection[str]], among: Mask) -> Mask:
        """Those that have one of the wanted values of each facet."""
        return among & np.append(False, self._fitting(wanted)).take(self.entries["profile"]) if wanted else among

    def counts(self, wanted: Mapping[str, Collection[str]], among: Mask) -> dict[str, dict[str, int]]:
        """For each value of each facet, the items that it would select with the other facets' wanted values."""
        sizes = np.bincount(self.entries["profile"][among], minlength=len(self.profiles))[1:]
        found = {}
        for facet, (values, codes) in self._coded.items():
            fits = self._fitting({name: listed for name, listed in wanted.items() if name != facet})
            counts = np.bincount(codes, sizes * fits, len(values)).astype(int).tolist()
            found[facet] = dict((+Counter(dict(zip(values, counts, strict=True)))).most_common())
        return found

    @cached_property
    def _coded(self) -> dict[str, tuple[list[str], NDArray[np.intp]]]:
        """For each facet, its values, and which of them each profile has. The first profile stands for no item."""
        coded = {}
        for place, facet in enumerate(FACETS):
            known: dict[str, int] = {}
            codes = [known.setdefault(profile[place] or NONE, len(known)) for profile in self.profiles[1:]]
            coded[facet] = list(known), np.array(codes, np.intp)
        return coded

    def _fitting(self, wanted: Mapping[str, Collection[str]]) -> Mask:
        fits = np.ones(len(self.profiles) - 1, bool)
        for facet, listed in wanted.items():
            values, codes = self._coded[facet]
            fits &= np.array([value in listed for value in values], bool)[codes]
        return fits
