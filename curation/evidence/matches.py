"""The best matches of each text in an index of fact-checks, and which of them are close."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parakh.curation.search.index import Index
from parakh.curation.search.scoring import Texts

_CLOSE = 0.65
# A text that has nearly all of a claim's words is about it, however much it adds.
_MOST_OF_THE_WORDS, _CLOSE_WITH_THEM = 0.8, 0.4


class Match(NamedTuple):
    number: int
    score: float
    contained: float
    """How much of its words the text has."""


def is_close(match: Match) -> bool:
    return match.score >= (_CLOSE_WITH_THEM if match.contained >= _MOST_OF_THE_WORDS else _CLOSE)


def matches(
    queries: Texts, index: Index, count: int, least: float, total: int | None = None
) -> Iterator[tuple[int, list[Match]]]:
    """Each query's number with its matches, the best first. `total` counts the queries of this and later calls."""
    for batch, found in index.search(queries, count, total):
        alike = found.likeness
        scores = alike.score.astype(float).round(3).tolist()
        listed = list(
            map(Match, index.texts.numbers[found.rows].tolist(), scores, alike.contained.tolist(), strict=True)
        )
        edges = np.searchsorted(found.queries, range(batch.start, batch.stop + 1)).tolist()
        for row, start, end in zip(batch, edges, edges[1:], strict=False):
            yield queries.numbers.item(row), [match for match in listed[start:end] if match.score >= least]
