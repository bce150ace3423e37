"""Which alike texts are one story, and which links would only chain a topic together."""

from collections.abc import Callable, Iterable, Iterator
from math import log2
from typing import NamedTuple

import numpy as np

from parakh.curation.search.index import Index
from parakh.curation.search.scoring import Scorer, Texts

_NEIGHBOURS = 16
_MOST_LINKS, _MOST_CLAIMS = 8, 3
# Daily prices and horoscopes all resemble one another, so a pair must beat the crowd: a text's twelfth best match.
_CROWD_RANK, _CROWD_WEIGHT, _LEAST_LEAD = 11, 0.7, 0.2
# With fewer texts, they may all be one story.
_LEAST_FOR_A_CROWD = 6
# A rumour may be a crowd by itself.
_MOST_CROWD = 0.62
# A small corpus has no crowd. Of each of these, the first is with meanings compared, and the second without.
_LEAST_CROWD = 0.3, 0.15
_MARGIN = 0.33, 0.28
# A post seldom puts a rumour as its fact-checker sums it up, so a claim that is its best match need not be close.
_MARGIN_OF_A_CLAIM, _LEAST_CROWD_OF_A_CLAIM, _LEAST_CLAIMS = 0.14, 0.12, 100

# A link between two splits that are final costs the rows of one of them, so it must be all but certain.
_CERTAIN = 0.7, 0.9
_FREE_SIZE = 5
_SAMPLED = 8
# What the pairs between two groups must score on average, at first and for each doubling of the size that they make.
_LEAST_AVERAGE, _MORE_A_DOUBLING, _MOST_AVERAGE = 0.4, 0.06, 0.75


class Candidate(NamedTuple):
    lead: float
    """By how much it beats the crowd."""
    number: int
    other: int
    score: float
    is_certain: bool


def candidates(queries: Texts, index: Index, progress: Callable[[int], None]) -> Iterator[Candidate]:
    has_claims = (index.texts.kinds == "claim").sum() >= _LEAST_CLAIMS
    crowd_rank = min(_CROWD_RANK, len(index.texts) - 2) if len(index.texts) >= _LEAST_FOR_A_CROWD else _CROWD_RANK
    for batch, found in index.search(queries, _NEIGHBOURS):
        scores, by_meaning, ranks = found.likeness.score, found.likeness.by_meaning, found.ranks
        crowds = np.zeros(len(batch), np.float32)
        crowds[found.queries[ranks == crowd_rank] - batch.start] = scores[ranks == crowd_rank]
        ours, theirs = queries.kinds[found.queries], index.texts.kinds[found.rows]
        post_and_claim = ((ours == "post") & (theirs == "claim")) | (
            (ours == "claim") & (theirs == "post") & (ranks == 0)
        )
        to_a_claim = has_claims & post_and_claim & (ranks < _MOST_CLAIMS)
        least_crowd = np.where(to_a_claim, _LEAST_CROWD_OF_A_CLAIM, np.where(by_meaning, *_LEAST_CROWD))
        margin = np.where(to_a_claim, _MARGIN_OF_A_CLAIM, np.where(by_meaning, *_MARGIN))
        crowd = crowds[found.queries - batch.start].clip(least_crowd, _MOST_CROWD)
        lead = scores - _CROWD_WEIGHT * crowd
        linked = (lead >= margin) & (to_a_claim | (scores - crowd >= _LEAST_LEAD)) & (ranks < _MOST_LINKS)
        certain = scores >= np.where(by_meaning, *_CERTAIN)
        ends = queries.numbers[found.queries[linked]].tolist(), index.texts.numbers[found.rows[linked]].tolist()
        yield from map(
            Candidate, lead[linked].tolist(), *ends, scores[linked].tolist(), certain[linked].tolist(), strict=True
        )
        progress(batch.stop)


class Groups:
    """Takes links from the surest down. A large group takes in another only if the two are alike as wholes."""

    def __init__(self, texts: Texts, scorer: Scorer, known: dict[int, int], splits: dict[int, str]) -> None:
        """`known` gives the items that are already linked a label of their group, and `splits` has the final ones."""
        self._splits = splits
        self._texts, self._scorer = texts, scorer
        self._members: dict[int, list[int]] = {}
        by_label: dict[int, list[int]] = {}
        for number in np.intersect1d(np.fromiter(known, np.int64), texts.numbers).tolist():
            self._members[number] = by_label.setdefault(known[number], [])
            self._members[number].append(number)

    def accepted(self, found: Iterable[Candidate]) -> Iterator[Candidate]:
        refused: set[tuple[int, ...]] = set()
        for candidate in sorted(found, key=lambda one: (-one.lead, one.number, one.other)):
            small, large = sorted((self._members.setdefault(n, [n]) for n in candidate[1:3]), key=len)
            if small is not large:
                state = (small[0], len(small), large[0], len(large))
                crosses = not candidate.is_certain and len({self._split(small), self._split(large)} - {None}) > 1
                if state in refused or crosses or not self._belong_together(small, large):
                    refused.add(state)
                    continue
                large += small
                self._members.update(dict.fromkeys(small, large))
            yield candidate

    def _split(self, group: list[int]) -> str | None:
        return next(filter(None, map(self._splits.get, group)), None)

    def _belong_together(self, one: list[int], other: list[int]) -> bool:
        if (size := len(one) + len(other)) <= _FREE_SIZE:
            return True
        ours, theirs = (np.searchsorted(self._texts.numbers, g[:: len(g) // _SAMPLED + 1]) for g in (one, other))
        pairs = self._scorer.compare(self._texts, ours.repeat(len(theirs)), self._texts, np.tile(theirs, len(ours)))
        return bool(
            pairs.score.mean() >= min(_LEAST_AVERAGE + _MORE_A_DOUBLING * log2(size / _FREE_SIZE), _MOST_AVERAGE)
        )
