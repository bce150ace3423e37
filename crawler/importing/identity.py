"""Gives each row an id, so that no row overwrites another and no second import adds anything.

Rows with the same `id` and text share a series of ids. A row takes the first that no earlier row of this command
took, and whose stored item is not plainly another row. Without an `id`, another label makes it another row, unless
most of its batch is already stored: then the file is a corrected copy.
"""

import unicodedata
from collections.abc import Sequence
from itertools import count

from parakh.corpus.item import Findings, item_id
from parakh.corpus.store import Store
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells

Marks = tuple[object, ...]
_BEFORE_LABELS = -2  # the rating and the label come last
_CELL_READERS = {"url": cells.first, "title": cells.value, "author": cells.value}


class Identities:
    def __init__(self, store: Store, source: str) -> None:
        self._store = store
        self._source = source
        self._taken: set[int] = set()  # as numbers, which take less memory
        self._next_place: dict[tuple[str, Marks], int] = {}

    def assign(self, arrivals: Sequence[Arrival], split_may_differ: bool = False) -> dict[str, Arrival]:
        """By id. Of arrivals that are one item, the last stands."""
        ids = self._first_ids(arrivals)
        stored = self._stored_marks(ids)
        read_before = 2 * sum(id_ in stored and int(id_, 16) not in self._taken for id_ in ids) > len(ids)
        unmatched = []
        for index, (first, arrival) in enumerate(zip(ids, arrivals, strict=True)):
            if arrival.unique:
                continue
            if first not in stored and int(first, 16) not in self._taken:
                self._taken.add(int(first, 16))
            elif id_ := self._take(first, _marks(arrival.record), stored, may_be_new=not read_before):
                ids[index] = id_
            else:
                unmatched.append(index)
        # Only now, so that a correction takes no item from the row that matches it in full.
        for index in unmatched:
            marks = _marks(arrivals[index].record)[:_BEFORE_LABELS]
            marks = (None, *marks[1:]) if split_may_differ else marks
            ids[index] = self._take(ids[index], marks, stored, may_be_new=True)
        return dict(zip(ids, arrivals, strict=True))

    def _first_ids(self, arrivals: Sequence[Arrival]) -> list[str]:
        """The id with which each series begins. A row that was stored as it was once misread keeps that id."""

        def id_of(identity: tuple[str, ...]) -> str:
            return item_id(self._source, *map(_however_saved, identity))

        former = {index: id_of(each.former_identity) for index, each in enumerate(arrivals) if each.former_identity}
        numbers = self._store.numbers(former.values())
        # A fact-check that was imported as one was not misread.
        misread = {
            item.id for item in self._store.items(list(numbers.values()), ("record",)) if item.kind != "factcheck"
        }
        used = misread | self._store.purged(former.values())
        return [former[n] if former.get(n) in used else id_of(each.identity) for n, each in enumerate(arrivals)]

    def _take(self, first: str, marks: Marks, stored: dict[str, Marks], may_be_new: bool) -> str:
        """The first id in a series that is free and fits, or an empty one if that would be new and may not be."""
        for place in count(self._next_place.get((first, marks), 0)):
            id_ = item_id(self._source, first, str(place)) if place else first
            if int(id_, 16) in self._taken:
                continue
            theirs = (self._stored_marks([id_]) if place else stored).get(id_)
            if not any(a and b and a != b for a, b in zip(marks, theirs or (), strict=False)):
                break
        if place:
            self._next_place[first, marks] = place
        if theirs is None and not may_be_new and not self._store.purged([id_]):
            return ""
        self._taken.add(int(id_, 16))
        return id_

    def _stored_marks(self, ids: Sequence[str]) -> dict[str, Marks]:
        numbers = self._store.numbers(ids)
        records = self._store.layer("record", numbers.values()) if numbers else {}
        return {id_: _marks(records[number].findings) for id_, number in numbers.items()}


def _however_saved(text: str) -> str:
    """Not `parakh.corpus.text.normalise`: that may improve, and ids must never change."""
    return text if text.isascii() and text.isalnum() else " ".join(unicodedata.normalize("NFC", text).split())


def _marks(record: Findings) -> Marks:
    """What tells two rows with one text apart. Where they have an id, a difference is a correction instead."""
    split = record.get("given_split")
    if "external_id" in record:
        return split, None, None
    if record["kind"] == "claim" and "url" in record:
        return split, record["url"], None, None  # its fact-check's address does the work of an id
    pictures = tuple(link.get("url") or link["sha256"] for link in record.get("picture_links", ()))
    # The label as it was written, so that mending --labels corrects the items.
    label = record.get("details", {}).get("label") or record.get("given_label")
    # Read as cells again, so that what was stored before a cell's form was understood still matches.
    texts = (record.get(name) and read(record[name]) for name, read in _CELL_READERS.items())
    return split, *texts, pictures, record.get("rating", "").lower(), label
