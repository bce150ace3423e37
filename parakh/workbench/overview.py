"""The figures that the report and the first page of `browse` share."""

from dataclasses import dataclass

from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Progress
from parakh.status import Status, status
from parakh.workbench.reasons import unlabelled_counts
from parakh.workbench.search.index import opened_index

_DIMENSIONS = ("source", "label_basis", "kind", "topic", "split")


@dataclass
class Overview:
    status: Status
    unlabelled: dict[str, int]
    """The kept items without a label, by their key in UNLABELLED."""
    balance: dict[str, list[tuple[str, int, int]]]
    """For some facets, each value with its fake and its real items, the largest first."""


def overview(corpus: Corpus, progress: Progress) -> Overview:
    with opened_index(corpus, progress) as index:
        catalogue = index.catalogue
    fake, real = (
        catalogue.counts({}, catalogue.having({"status": ["kept"], "label": [label]}, catalogue.everything()))
        for label in ("fake", "real")
    )
    balance = {
        facet: sorted(
            ((value, fake[facet].get(value, 0), real[facet].get(value, 0)) for value in fake[facet] | real[facet]),
            key=lambda row: -row[1] - row[2],
        )
        for facet in _DIMENSIONS
    }
    return Overview(status(corpus), unlabelled_counts(corpus.store), balance)
