"""Answers a query. The catalogue and the index narrow it down, and items are read only for what those cannot tell."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.languages import english_name
from parakh.corpus.rows import Row, all_fields, rows
from parakh.corpus.runner import Progress, Runner
from parakh.corpus.text import fold
from parakh.workbench.search.catalogue import Mask
from parakh.workbench.search.conditions import Condition
from parakh.workbench.search.index import opened_index
from parakh.workbench.search.lists import LISTS
from parakh.workbench.search.query import NONE, Query, days_of
from parakh.workbench.search.terms import Terms
from parakh.workbench.search.words import WordIndex

_ALIKE = 50
_VALUES_LISTED = 20
_READ_AT_ONCE = 2000


@dataclass
class Matches:
    numbers: Sequence[int] = ()
    """The best first."""
    total: int = 0
    """Before `sample` and `limit`."""
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
    spellings: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    columns: dict[str, Callable[[int], Any]] = field(default_factory=dict)
    """What the search adds to a row, from its number."""


class Search:
    def __init__(self, corpus: Corpus, query: Query, progress: Progress) -> None:
        self._corpus, self._query, self._progress = corpus, query, progress
        self._conditions = [Condition(written, all_fields(corpus)) for written in query.where]
        self._terms, self._matches = Terms(query.words), Matches()
        self._scores: NDArray[Any] | None = None
        with opened_index(corpus, progress) as index:
            self._catalogue = index.catalogue
            self._selected = self._by_words(index.words) if query.words.strip() else self._catalogue.everything()

    def run(self) -> Matches:
        query, catalogue, matches = self._query, self._catalogue, self._matches
        wanted = {facet: set(self._values(facet, given)) for facet, given in query.facets.items() if given}
        for mask in self._filters():
            self._selected &= mask
        if self._conditions or self._terms.phrases or query.like:
            # What is slow is done only for the items that are left, so the other values' counts are then unknown.
            self._selected = self._by_reading(catalogue.having(wanted, self._selected))
        if query.like:
            self._keep_alike(self._corpus.store.item(query.like.strip().lower()))
        matches.facets = catalogue.counts(wanted, self._selected)
        numbers = np.flatnonzero(catalogue.having(wanted, self._selected))
        matches.total = len(numbers)
        store = self._corpus.store
        if not query.uncurated and (new := store.count_changed(("record",), store.watermark("split"))):
            matches.notes.append(
                f"{new:,} {'item has' if new == 1 else 'items have'} come in since the last `parakh curate`. Their "
                "words are searched, but their language, label and story are not known yet."
            )
        if query.sample is not None:
            seed = self._corpus.settings.seed if query.seed is None else query.seed
            numbers = np.random.default_rng(seed).permutation(numbers)[: query.sample]
        if self._scores is not None:
            numbers = numbers[np.argsort(-self._scores[numbers], kind="stable")]
        matches.numbers = numbers[: query.limit].tolist()
        return matches

    def _by_words(self, index: WordIndex) -> Mask:
        """Of two items with the same points, a kept one goes first, and then the one that is more about the words."""
        found, points = self._terms.matches(index, self._catalogue)
        kept = self._catalogue.having({"status": ["kept"]}, found)
        self._scores = ((points.astype(np.int64) << 1 | kept) << 32) - self._catalogue.entries["length"]
        self._matches.spellings = self._terms.spellings
        return found

    def _values(self, facet: str, given: Sequence[str]) -> Iterator[str]:
        """In any letter case, and several between commas."""
        known = {"unknown": NONE} | {fold(value): value for value in sorted(self._catalogue.values(facet))}
        for value in (part.strip() for one in given for part in ([one] if fold(one) in known else one.split(","))):
            if fold(value) not in known and (values := sorted(self._catalogue.values(facet))):
                listed = ", ".join(values[:_VALUES_LISTED]) + " and others" * (len(values) > _VALUES_LISTED)
                self._matches.notes.append(f"No item has the {facet.replace('_', ' ')} '{value}'. Some have {listed}.")
            yield known.get(fold(value), value)

    def _filters(self) -> Iterator[Mask]:
        query, days = self._query, self._catalogue.entries["day"]
        if query.since:
            yield days >= days_of(query.since)[0]
        if query.until:
            yield (days > 0) & (days <= days_of(query.until)[1])
        yield from map(self._catalogue.among, self._lists())
        if query.suspect:
            yield self._suspects()

    def _lists(self) -> Iterator[Iterable[int]]:
        query = self._query
        yield from (listed(self._corpus, given) for name, listed in LISTS.items() if (given := getattr(query, name)))
        if query.finding:
            yield self._corpus.store.numbers(self._of_finding(query.finding)).values()

    def _of_finding(self, name: str) -> list[str]:
        from parakh.workbench.search.findings import rows_of_finding

        ids, notes = rows_of_finding(Runner(self._corpus, self._progress), name)
        self._matches.notes += notes
        return ids

    def _suspects(self) -> Mask:
        from parakh.workbench.search.suspects import Suspects

        suspects = Suspects(self._corpus, self._progress)
        self._scores = np.resize(suspects.scores, len(self._selected))
        self._matches.columns["suspicion"] = lambda number: vars(suspects.suspicion(number))
        if suspects.unmodelled:
            languages = ", ".join(map(english_name, suspects.unmodelled))
            self._matches.notes.append(
                f"There are too few rows of one label for a model in {languages}, so only stories and fact-checks "
                "were compared there."
            )
        return self._scores > 0

    def _by_reading(self, selected: Mask) -> Mask:
        if not (self._conditions or self._terms.phrases):
            return selected
        found, runner = [], Runner(self._corpus, self._progress)
        for numbers in runner.batches("reading", np.flatnonzero(selected).tolist(), _READ_AT_ONCE):
            items = list(self._corpus.store.items(numbers))
            found += [i.number for i, row in zip(items, rows(self._corpus, items), strict=True) if self._fits(i, row)]
        return self._catalogue.among(found)

    def _fits(self, item: Item, row: Row) -> bool:
        is_met = all(condition(row) for condition in self._conditions)
        return is_met and (not self._terms.phrases or self._terms.has_phrases(item))

    def _keep_alike(self, item: Item) -> None:
        from parakh.workbench.search.alike import most_alike

        among = np.flatnonzero(self._selected)
        scores, by_meaning = most_alike(self._corpus, item, among, max(self._query.limit or 0, _ALIKE))
        self._selected, self._scores = self._catalogue.among(scores), np.zeros(len(self._selected))
        self._scores[list(scores)] = list(scores.values())
        self._matches.columns["similarity"] = scores.get
        if not by_meaning:
            self._matches.notes.append(
                "Only words and their sounds were compared. To compare meanings, install the `models` extra and run "
                "`parakh curate`."
            )
