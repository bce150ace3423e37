"""Gives each row an id, so that no row overwrites another and no second import adds anything.

Rows with the same `id` and text share a series of ids. A row takes the first that no earlier row of this command
took, and whose stored item is not plainly another row.
"""

from collections.abc import Sequence

from corpus.item import Findings, item_id
from corpus.store import Store
from crawler.arrivals import Arrival

Marks = tuple[object, ...]


class Identities:
    def __init__(self, store: Store, source: str) -> None:
        self._store = store
        self._source = source
        self._taken: set[int] = set()  # as numbers, which take less memory
        self._next_place: dict[tuple[str, Marks], int] = {}

    def assign(self, arrivals: Sequence[Arrival]) -> dict[str, Arrival]:
        """By id. Of arrivals that are one item, the last stands."""
        firsts = [item_id(self._source, *arrival.identity) for arrival in arrivals]
        stored = self._stored_marks(firsts)
        assigned = {}
        for id_, arrival in zip(firsts, arrivals, strict=True):
            if not arrival.unique:
                if id_ in stored or int(id_, 16) in self._taken:
                    id_ = self._free(id_, _marks(arrival.record), stored)
                self._taken.add(int(id_, 16))
            assigned[id_] = arrival
        return assigned

    def _free(self, first: str, marks: Marks, stored: dict[str, Marks]) -> str:
        place = self._next_place.get((first, marks), 0)
        while True:
            id_ = item_id(self._source, first, str(place)) if place else first
            if int(id_, 16) not in self._taken:
                theirs = (self._stored_marks([id_]) if place else stored).get(id_, ())
                if not any(a and b and a != b for a, b in zip(marks, theirs, strict=False)):
                    break
            place += 1
        if place:
            self._next_place[first, marks] = place + 1
        return id_

    def _stored_marks(self, ids: Sequence[str]) -> dict[str, Marks]:
        numbers = self._store.numbers(ids)
        records = self._store.layer("record", numbers.values()) if numbers else {}
        return {id_: _marks(records[number].findings) for id_, number in numbers.items()}


def _marks(record: Findings) -> Marks:
    """What tells two rows with one text apart. Where they have an id, a difference is a correction instead."""
    if "external_id" in record:
        return (record.get("given_split"),)
    if record["kind"] == "claim" and "url" in record:
        return record.get("given_split"), record["url"]  # its fact-check's address does the work of an id
    pictures = tuple(link.get("url") or link["sha256"] for link in record.get("picture_links", ()))
    # The label as it was written, so that mending --labels corrects the items.
    label = record.get("details", {}).get("label") or record.get("given_label")
    return (
        *map(record.get, ("given_split", "url", "title", "author")),
        record.get("rating", "").lower(),
        label,
        pictures,
    )
