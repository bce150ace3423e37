"""What `status` and `show` report."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from parakh.annotation.ledger import vote_history
from parakh.annotation.progress import Stuck, stuck_items
from parakh.corpus.folder import Corpus
from parakh.corpus.funnel import Tally, funnel
from parakh.corpus.item import DECISIONS
from parakh.corpus.links import CONFLICTS
from parakh.corpus.rows import Row, rows
from parakh.corpus.verdicts import read_verdict
from parakh.crawler import frontier
from parakh.datasets_card.pairs.balance import matched_by_language
from parakh.datasets_card.pairs.fair import FairLanguage, fair_languages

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
    fair: dict[str, FairLanguage]
    awaiting_curation: int
    not_fetched: list[FetchProblem]
    unknown_ratings: dict[str, int]
    failure_count: int
    failures: list[StepFailure]
    """The first 50, as with `conflicts`."""
    conflict_count: int
    conflicts: list[tuple[str, str]]
    """The ids of an item and of the copy or the fact-check that contradicts its label."""
    stuck: list[Stuck]
    """What was sent to annotators, and is neither settled nor with anyone."""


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
    store = corpus.store
    with corpus.db.transaction():
        counts, failures = funnel(store), store.failures()
        conflicts = corpus.links.of_kinds(CONFLICTS, _LISTED)
        ids = store.ids(
            [*(failure[0] for failure in failures[:_LISTED]), *(end for link in conflicts for end in link[:2])]
        )
        ratings = store.counts("rating", where="rating NOT NULL AND verdict IS NULL AND kind != 'factcheck'")
        return Status(
            counts.total,
            counts.by_language,
            counts.by_source,
            matched=matched_by_language(corpus),
            fair=fair_languages(corpus),
            awaiting_curation=len(store.changed(("record", *DECISIONS), store.watermark("split"))),
            not_fetched=[FetchProblem(*problem) for problem in frontier.problems(corpus.db)],
            unknown_ratings={
                rating: count
                for rating, count in sorted(ratings, key=lambda pair: -pair[1])
                if not read_verdict(rating, corpus.settings.ratings)
            },
            failure_count=len(failures),
            failures=[StepFailure(ids[number], step, error) for number, step, error in failures[:_LISTED]],
            conflict_count=corpus.links.count(CONFLICTS),
            conflicts=[(ids[link.earlier], ids[link.later]) for link in conflicts],
            stuck=stuck_items(corpus),
        )


def history(corpus: Corpus, id_: str) -> History:
    store = corpus.store
    with corpus.db.transaction():
        item = store.item(id_)
        events = [
            Event(datetime.fromtimestamp(at, UTC).isoformat(), name, detail)
            for at, name, detail in store.history(item.number)
        ]
        others = {link: link.earlier + link.later - item.number for link in sorted(corpus.links.of([item.number]))}
        ids = store.ids(others.values())
        links = [{"id": ids[other], "kind": link.kind, "score": link.score} for link, other in others.items()]
        votes = vote_history(corpus.db, item.number)
    return History(next(rows(corpus, [item])), [event for event in events if event.detail], links, votes)
