"""The filters that the store answers with a list of items. Each imports what only it needs."""

from collections.abc import Callable, Iterable
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import DECISIONS
from parakh.corpus.links import CONFLICTS
from parakh.corpus.store import RELEASED


def _in_config(corpus: Corpus, config: str) -> Iterable[int]:
    from parakh.datasets_card.pairs.balance import balanced_pairs, matched_by_language
    from parakh.datasets_card.pairs.fair import fair_numbers

    if (config := config.lower()) == "fair":
        return (number for pair in fair_numbers(corpus) for number in pair)
    if config not in ("all", "balanced"):
        raise ParakhError(f"'{config}' is not a config of items. Choose all, balanced or fair.")
    released = set(corpus.store.select(RELEASED))
    if config == "all":
        return released
    pairs = balanced_pairs(corpus, released) if matched_by_language(corpus) else []
    return (one.number for pair in pairs for one in pair)


def _unlabelled(corpus: Corpus, why: str) -> Iterable[int]:
    from parakh.workbench.reasons import unlabelled_numbers

    return unlabelled_numbers(corpus.store, why.lower())


def _of_batch(corpus: Corpus, batch: str) -> Iterable[int]:
    from parakh.workbench.editing.batches import numbers_of_batch

    return numbers_of_batch(corpus, batch)


def _stuck(corpus: Corpus, _: bool) -> Iterable[int]:
    from parakh.annotation.progress import stuck_items

    return corpus.store.numbers(id_ for stuck in stuck_items(corpus) for id_ in stuck.ids).values()


LISTS: dict[str, Callable[[Corpus, Any], Iterable[int]]] = {
    "story": lambda corpus, id_: corpus.links.group_of(corpus.store.item(id_.strip().lower())),
    "config": _in_config,
    "unlabelled": _unlabelled,
    "batch": _of_batch,
    "conflict": lambda corpus, _: (end for link in corpus.links.of_kinds(CONFLICTS) for end in link[:2]),
    "failed": lambda corpus, _: (number for number, _, _ in corpus.store.failures()),
    "uncurated": lambda corpus, _: corpus.store.changed(("record", *DECISIONS), corpus.store.watermark("split")),
    "stuck": _stuck,
}
"""By the part of a query that each answers."""
