"""Every address that the crawler knows of, and what became of it. It is the queue, so a kill loses nothing."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.item import item_id
from parakh.crawler.listings import Entry
from parakh.crawler.web.outcomes import FetchError

Role = Literal["listing", "page", "picture", "appearance"]

_MOST_ATTEMPTS = 5
# Refusals cost the site no request, so they are looked at again in every crawl: the rules may have changed.
_DUE = f"""(outcome IN ('pending', 'postponed', 'forbidden', 'private_address')
    OR outcome = 'failed' AND attempts < {_MOST_ATTEMPTS})"""


class Visit(NamedTuple):
    outcome: str
    seen: str | None
    at: float | None
    due: bool


class Frontier:
    def __init__(self, db: Database, source: str, role: Role) -> None:
        self._db = db
        self._source = source
        self._key = (source, role)

    def queue(self, entries: Collection[Entry]) -> list[Entry]:
        """Add the entries that are neither known nor purged, and give those."""
        by_url = {entry.url: entry for entry in entries}
        sql = f"SELECT url FROM fetches WHERE (source, role) = (?, ?) AND url IN {EACH}"
        known = set(self._db.column(sql, *self._key, each(by_url)))
        new = {item_id(self._source, url): entry for url, entry in by_url.items() if url not in known}
        for id_ in self._db.column(f"SELECT id FROM purged WHERE id IN {EACH}", each(new)):
            del new[id_]
        with self._db.transaction():
            self._db.execute_many(
                "INSERT INTO fetches (source, role, url, listed_date, published, outcome) VALUES (?, ?, ?, ?, ?, ?)",
                ((*self._key, *entry, "pending") for entry in new.values()),
            )
        return list(new.values())

    def due(self) -> list[Entry]:
        """What is still to be fetched, newest first."""
        return self._entries(f"{_DUE} ORDER BY attempts, listed_date DESC, url")

    def first_fetched_since(self, moment: float) -> list[Entry]:
        return self._entries("outcome = 'ok' AND first_at > ?", moment)

    def visit(self, url: str) -> Visit | None:
        sql = f"SELECT outcome, seen, last_at, {_DUE} FROM fetches WHERE (source, role, url) = (?, ?, ?)"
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

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        sql = f"SELECT url, listed_date, published FROM fetches WHERE (source, role) = (?, ?) AND {condition}"
        return list(map(Entry._make, self._db.execute(sql, *self._key, *parameters)))


def forget_failures(db: Database) -> None:
    """Make every address that gave nothing due again."""
    db.execute("UPDATE fetches SET outcome = 'pending', attempts = 0 WHERE outcome != 'ok' AND role != 'listing'")
