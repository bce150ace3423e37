"""Confirmed links between items. Groups are derived from them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.store import Store


class Link(NamedTuple):
    """Two items of one story, by number. `kind` says why; a `conflict` joins copies with different labels."""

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

    def add(self, links: Collection[Link]) -> None:
        self._change("REPLACE INTO links VALUES (?, ?, ?, ?)", links)

    def remove(self, links: Collection[Link]) -> None:
        self._change("DELETE FROM links WHERE (earlier, later, kind, score) = (?, ?, ?, ?)", links)

    def _change(self, sql: str, links: Collection[Link]) -> None:
        with self._store.db.transaction():
            self._store.db.execute_many(sql, links)
            self._store.touch("links", sorted({end for link in links for end in (link.earlier, link.later)}))
