"""Confirmed links between items. Groups are derived from them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.item import Item
from parakh.corpus.store import Store

CONFLICTS = ("conflict", "dispute")
"""Copies with different labels, and an item whose label a matching fact-check contradicts."""
COPIES = ("duplicate", "copy", "conflict")
"""The links that join the items of one text."""
PLACED = "placed"
"""From an item to the one whose story the curator put it in."""
_NEVER_SET_ASIDE = (*COPIES, "override", PLACED)


class Link(NamedTuple):
    """Two items of one story, by number. `kind` says why."""

    earlier: int
    later: int
    kind: str
    score: float = 1.0


class Links:
    """Every change is marked in the `links` layer of both ends, which is how later steps learn of it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, numbers: Iterable[int]) -> set[Link]:
        """The links with an end among these items."""
        wanted = each(numbers)
        sql = f"SELECT * FROM links WHERE earlier IN {EACH} UNION ALL SELECT * FROM links WHERE later IN {EACH}"
        return set(map(Link._make, self._store.db.execute(sql, wanted, wanted)))

    def of_kinds(self, kinds: Iterable[str], limit: int = -1) -> list[Link]:
        sql = f"SELECT * FROM links WHERE kind IN {EACH} LIMIT ?"
        return list(map(Link._make, self._store.db.execute(sql, each(kinds), limit)))

    def count(self, kinds: Iterable[str]) -> int:
        return int(self._store.db.value(f"SELECT count(*) FROM links WHERE kind IN {EACH}", each(kinds)))

    def reached(self, numbers: Iterable[int], kinds: Collection[str] | None = None) -> tuple[set[int], set[Link]]:
        """These items with all that links of these kinds, or of any, lead to; and the links that were followed."""
        found = frontier = set(numbers)
        followed: set[Link] = set()
        while frontier:
            followed |= (links := {link for link in self.of(frontier) if kinds is None or link.kind in kinds})
            frontier = {end for link in links for end in link[:2]} - found
            found = found | frontier
        return found, followed

    def stories(self, numbers: Iterable[int]) -> dict[int, int]:
        """For these items and all that links lead to, a label that each shares with the others of its story."""
        found, links = self.reached(numbers)
        placed = self._store.layer("override", found.intersection(self._store.with_layer("override", "placement")))
        newest = {number: stored.findings.get("placement", {}).get("newest", 0) for number, stored in placed.items()}

        def holds(link: Link) -> bool:
            is_newer = link.later > newest.get(link.earlier, 0) and link.earlier > newest.get(link.later, 0)
            return is_newer or link.kind in _NEVER_SET_ASIDE

        return components(found, (link[:2] for link in (filter(holds, links) if newest else links)))

    def group_of(self, item: Item) -> list[int]:
        """The items that the `split` step last put in one group with this one, itself included."""
        linked = self._store.layer("split", self.reached([item.number])[0])
        return sorted({item.number, *(n for n, stored in linked.items() if stored.findings.get("group") == item.group)})

    def linked(self) -> list[int]:
        """The items that have any link but that to or from a dropped copy."""
        ends = (f"SELECT {end} FROM links WHERE kind != 'duplicate'" for end in ("earlier", "later"))
        return self._store.db.column(" UNION ".join(ends))

    def replace(self, stored: Iterable[Link], wanted: Iterable[Link]) -> None:
        """Write only the difference, so that links which stay wake no step."""
        stored, wanted = set(stored), set(wanted)
        with self._store.db.transaction():
            self.remove(sorted(stored - wanted))
            self.add(sorted(wanted - stored))

    def add(self, links: Collection[Link]) -> None:
        self._change("REPLACE INTO links VALUES (?, ?, ?, ?)", links)

    def remove(self, links: Collection[Link]) -> None:
        self._change("DELETE FROM links WHERE (earlier, later, kind, score) = (?, ?, ?, ?)", links)

    def _change(self, sql: str, links: Collection[Link]) -> None:
        with self._store.db.transaction():
            self._store.db.execute_many(sql, links)
            self._store.touch("links", sorted({end for link in links for end in (link.earlier, link.later)}))


def link_between(one: int, other: int, kind: str, score: float = 1.0) -> Link:
    return Link(min(one, other), max(one, other), kind, score)


def components(numbers: Iterable[int], pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each number, a label that it shares with those that the pairs connect it to."""
    import numpy as np
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    nodes = np.unique(np.fromiter(numbers, np.int64))
    ends = np.searchsorted(nodes, np.array(list(pairs), np.int64).reshape(-1, 2)).T
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(nodes),) * 2)
    return dict(zip(nodes.tolist(), connected_components(graph, directed=False)[1].tolist(), strict=True))
