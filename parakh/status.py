"""What `status` reports."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from parakh.corpus.folder import Corpus
from parakh.corpus.funnel import Tally, funnel
from parakh.corpus.item import DECISIONS
from parakh.corpus.links import CONFLICTS

if TYPE_CHECKING:
    from parakh.annotation.progress import Stuck
    from parakh.datasets_card.pairs.fair import FairLanguage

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


def status(corpus: Corpus) -> Status:
    from parakh.corpus.verdicts import read_verdict
    from parakh.crawler import frontier
    from parakh.datasets_card.pairs.balance import matched_by_language
    from parakh.datasets_card.pairs.fair import fair_languages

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
            awaiting_curation=store.count_changed(("record", *DECISIONS), store.watermark("split")),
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
            stuck=_stuck(corpus),
        )


def _stuck(corpus: Corpus) -> list[Stuck]:
    """The annotation package is slow to import, and most workspaces have asked nobody."""
    from parakh.annotation.tables.questions import Questions

    if not Questions(corpus.db).exist():
        return []
    from parakh.annotation.progress import stuck_items

    return stuck_items(corpus)
