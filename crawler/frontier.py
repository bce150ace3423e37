"""Every address that the crawler knows of, and what became of it. It is the queue, so a kill loses nothing.

All the SQL of the tables `fetches` and `pauses` is here.
"""

import time
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple, get_args

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.item import item_id
from parakh.corpus.store import Store
from parakh.crawler.outcomes import FetchError, Outcome

Role = Literal["listing", "page", "picture", "appearance"]

_MOST_ATTEMPTS = 5
# Refusals cost the site no request, so they are looked at again in every crawl: the rules may have changed.
_DUE = f"""(outcome IN ('pending', 'postponed', 'forbidden', 'private_address')
    OR outcome = 'failed' AND attempts < {_MOST_ATTEMPTS})"""


class ListedPage(NamedTuple):
    url: str
    date: str | None = None
    published: bool = False
    """Whether `date` is when it was published, rather than when it last changed."""


class FetchProblem(NamedTuple):
    """The addresses of one source that gave nothing for one reason."""

    source: str
    role: Role
    outcome: str
    addresses: int
    example: str
    detail: str | None
    """Of the example."""


class Visit(NamedTuple):
    outcome: str
    detail: str | None
    seen: str | None
    at: float | None
    due: bool


class Frontier:
    def __init__(self, db: Database, source: str, role: Role) -> None:
        self._db = db
        self._source = source
        self._key = (source, role)

    def queue(self, entries: Collection[ListedPage]) -> list[ListedPage]:
        """Add the entries that are neither known nor purged, and give those."""
        by_url = {entry.url: entry for entry in entries}
        sql = f"SELECT url FROM fetches WHERE (source, role) = (?, ?) AND url IN {EACH}"
        known = set(self._db.column(sql, *self._key, each(by_url)))
        new = {item_id(self._source, url): entry for url, entry in by_url.items() if url not in known}
        for id_ in Store(self._db).purged(new):
            del new[id_]
        with self._db.transaction():
            self._db.execute_many(
                "INSERT INTO fetches (source, role, url, listed_date, published, outcome) VALUES (?, ?, ?, ?, ?, ?)",
                ((*self._key, *entry, "pending") for entry in new.values()),
            )
        return list(new.values())

    def queue_again(self, ids: Collection[str]) -> None:
        """Make the pages of these items due, as if they had never been fetched."""
        urls = (entry.url for entry in self._entries("true") if item_id(self._source, entry.url) in ids)
        sql = f"UPDATE fetches SET outcome = 'pending', seen = NULL WHERE (source, role) = (?, ?) AND url IN {EACH}"
        self._db.execute(sql, *self._key, each(urls))

    def addresses_with_queries(self) -> list[str]:
        return [entry.url for entry in self._entries("instr(url, '?')")]

    def due(self) -> list[ListedPage]:
        """What is still to be fetched, newest first."""
        return self._entries(f"{_DUE} ORDER BY attempts, listed_date DESC, url")

    def first_fetched_since(self, moment: float) -> list[ListedPage]:
        return self._entries("outcome = 'ok' AND first_at > ?", moment)

    def visit(self, url: str) -> Visit | None:
        sql = f"SELECT outcome, detail, seen, last_at, {_DUE} FROM fetches WHERE (source, role, url) = (?, ?, ?)"
        row = self._db.execute(sql, *self._key, url).fetchone()
        return Visit(*row) if row else None

    def succeed(self, url: str, seen: str | None = None) -> None:
        self._record(url, "ok", None, seen)

    def fail(self, url: str, error: FetchError) -> None:
        self._record(url, error.outcome, error.detail, None)

    def _record(self, url: str, outcome: str, detail: str | None, seen: str | None) -> None:
        self._db.execute(
            """
            INSERT INTO fetches (source, role, url, outcome, detail, seen, first_at, last_at, attempts)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, iif(?4 = 'ok', ?7, NULL), ?7, ?4 = 'failed')
            ON CONFLICT DO UPDATE SET outcome = ?4, detail = ?5, seen = coalesce(?6, seen), last_at = ?7,
                first_at = coalesce(first_at, excluded.first_at), attempts = attempts + excluded.attempts
            """,
            *self._key,
            *(url, outcome, detail, seen, time.time()),
        )

    def _entries(self, condition: str, *parameters: object) -> list[ListedPage]:
        sql = f"SELECT url, listed_date, published FROM fetches WHERE (source, role) = (?, ?) AND {condition}"
        return list(map(ListedPage._make, self._db.execute(sql, *self._key, *parameters)))


def forget_failures(db: Database) -> None:
    """Make every address that gave nothing due again."""
    db.execute("UPDATE fetches SET outcome = 'pending', attempts = 0 WHERE outcome != 'ok' AND role != 'listing'")


def problems(db: Database) -> list[FetchProblem]:
    sql = f"""
        SELECT source, role, outcome, count(*), min(url), detail FROM fetches INDEXED BY fetches_by_outcome
        WHERE outcome IN {EACH} GROUP BY 1, 2, 3
    """
    return list(map(FetchProblem._make, db.execute(sql, each(get_args(Outcome)))))


def not_fetched(
    db: Database, source: str, role: str, outcome: str, limit: int, offset: int = 0
) -> list[tuple[str, str | None, int, float | None]]:
    """The addresses of one problem, in order, each with its detail, its failed attempts and the time of the last."""
    sql = """
        SELECT url, detail, attempts, last_at FROM fetches INDEXED BY fetches_by_outcome
        WHERE (outcome, source, role) = (?, ?, ?) ORDER BY url LIMIT ? OFFSET ?
    """
    return db.execute(sql, outcome, source, role, limit, offset).fetchall()


def forget_items(db: Database, source: str, ids: Collection[str]) -> None:
    """Forget the addresses from which these items of a source were fetched."""
    listed = db.column("SELECT url FROM fetches WHERE (source, role) = (?, 'page')", source)
    addresses = (url for url in listed if item_id(source, url) in ids)
    db.execute(f"DELETE FROM fetches WHERE source = ? AND url IN {EACH}", source, each(addresses))


def fetched_pictures(db: Database) -> set[str]:
    """The hashes of the pictures that addresses gave."""
    return set(db.column("SELECT seen FROM fetches WHERE (outcome, role) = ('ok', 'picture')"))


def forget_pictures(db: Database, digests: Iterable[str]) -> None:
    """Forget the addresses that gave the pictures with these hashes. One that an item still names is fetched again."""
    db.execute(f"DELETE FROM fetches WHERE role = 'picture' AND seen IN {EACH}", each(digests))


def pauses(db: Database) -> dict[str, float]:
    """For each site that asked to be left alone, the Unix time until which it did."""
    return dict(db.execute("SELECT origin, until FROM pauses"))


def save_pauses(db: Database, until: Mapping[str, float]) -> None:
    db.execute_many("REPLACE INTO pauses VALUES (?, ?)", until.items())
