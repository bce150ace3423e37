"""Confirmed links between items. Groups are derived from them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.store import Store

CONFLICTS = ("conflict", "dispute")
"""Copies with different labels, and an item whose label a matching fact-check contradicts."""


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
