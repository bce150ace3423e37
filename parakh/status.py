"""What `status` and `show` report."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from parakh.annotation.ledger import vote_history
from parakh.corpus.folder import Corpus
from parakh.corpus.funnel import Tally, funnel
from parakh.corpus.item import LAYERS
from parakh.corpus.rows import Row, rows
from parakh.datasets_card.balance import matched_by_language

_LISTED = 50


@dataclass
class FetchProblem:
    source: str
    role: str
    outcome: str
    count: int
    url: str
    """One of them, with its `detail`."""
    detail: str | None


@dataclass
class StepFailure:
    id: str
    step: str
    error: str


@dataclass
class Status:
    total: Tally
    by_language: dict[str, Tally]
    by_source: dict[str, Tally]
    matched: dict[str, int]
    """By language, the items that have a partner in the `balanced` config."""
    awaiting_curation: int
    not_fetched: list[FetchProblem]
    unknown_ratings: dict[str, int]
    failure_count: int
    failures: list[StepFailure]
    """The first 50, as with `conflicts`."""
    conflict_count: int
    conflicts: list[tuple[str, str]]
    """The ids of copies that have different labels."""


@dataclass
class Event:
    at: str
    event: str
    detail: dict[str, Any]


@dataclass
class History:
    item: Row
    events: list[Event]
    links: list[dict[str, Any]]
    votes: list[dict[str, Any]]


def status(corpus: Corpus) -> Status:
    db = corpus.db
    with db.transaction():
        counts = funnel(db)
        curated_up_to = db.value("SELECT revision FROM watermarks WHERE step = 'split'") or 0
        problems = db.execute(
            "SELECT source, role, outcome, count(*), min(url), detail FROM fetches"
            " WHERE outcome NOT IN ('ok', 'pending') GROUP BY 1, 2, 3"
        )
        ratings = db.execute(
            "SELECT rating, count(*) FROM items WHERE rating IS NOT NULL AND verdict IS NULL"
            " AND EXISTS (SELECT 1 FROM findings WHERE item = number AND layer = 'label') GROUP BY 1 ORDER BY 2 DESC"
        )
        failures = "FROM findings INDEXED BY failures JOIN items ON number = item WHERE error IS NOT NULL"
        conflicts = (
            "FROM links JOIN items a ON a.number = earlier JOIN items b ON b.number = later"
            " WHERE links.kind = 'conflict'"
        )
        return Status(
            counts.total,
            counts.by_language,
            counts.by_source,
            matched=matched_by_language(corpus),
            awaiting_curation=len(corpus.store.changed(("record", "override"), curated_up_to)),
            not_fetched=[FetchProblem(*row) for row in problems],
            unknown_ratings=dict(ratings),
            failure_count=db.value(f"SELECT count(*) {failures}"),
            failures=[StepFailure(*row) for row in db.execute(f"SELECT id, layer, error {failures} LIMIT {_LISTED}")],
            conflict_count=db.value(f"SELECT count(*) {conflicts}"),
            conflicts=db.execute(f"SELECT a.id, b.id {conflicts} LIMIT {_LISTED}").fetchall(),
        )


def history(corpus: Corpus, id_: str) -> History:
    db = corpus.db
    with db.transaction():
        item = corpus.store.item(id_)
        layers = db.execute("SELECT at, layer, value FROM findings WHERE item = ? AND layer != 'override'", item.number)
        logged = db.execute("SELECT at, event, detail FROM events WHERE item = ? ORDER BY rowid", item.number)
        entries = sorted([*sorted(layers, key=lambda row: LAYERS.index(row[1])), *logged], key=lambda row: row[0])
        events = [Event(datetime.fromtimestamp(at, UTC).isoformat(), name, orjson.loads(v)) for at, name, v in entries]
        links = [
            {
                "id": db.value("SELECT id FROM items WHERE number = ?", link.earlier + link.later - item.number),
                "kind": link.kind,
                "score": link.score,
            }
            for link in sorted(corpus.links.of([item.number]))
        ]
        votes = vote_history(db, item.number)
    return History(next(rows(corpus, [item])), [event for event in events if event.detail], links, votes)
