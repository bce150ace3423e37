"""Pairs worth comparing, found by sorting. Their number grows with the corpus, never with its square."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.curation.duplicates.fingerprints import MINIMA

Rows = NDArray[np.intp]
Pairs = NDArray[np.intp]
"""Two columns of row numbers: the earlier and the later."""

_NEIGHBOURS = 2
_MOST_FOR_ONE_TEXT = 4
_FEW_WORDS = 20
# The share of equal minima estimates the overlap. One changed word takes much of it from a text of a few words.
_LEAST_AGREEMENT, _LEAST_AGREEMENT_OF_FEW_WORDS = 0.44, 0.25
_MOST_TEXTS_AT_ONE_ADDRESS = 4
_FARTHEST_IN_BUCKET = 1000
_NO_PAIRS = np.empty((0, 2), np.intp)


def minhash_pairs(prints: NDArray[Any], rows: Rows) -> Pairs:
    """For each of these rows, the earlier ones that its MinHash is most like."""
    minima, few = prints["minhash"], prints["words"] <= _FEW_WORDS
    pairs, scores = [_NO_PAIRS], [np.empty(0, np.intp)]
    for among, width in ((rows, 3), (rows[few[rows]], 2)):
        figures = prints["figures"][among]
        for start in range(0, MINIMA - width + 1, width):
            band = np.zeros((len(among), 4), "<u2")
            band[:, 0], band[:, 1 : width + 1] = figures, minima[among, start : start + width]
            for found in _bucket_mates(band.view("<u8").ravel(), among):
                earlier, later = found.T
                agreement = np.count_nonzero(minima[earlier] == minima[later], axis=1)
                alike = agreement >= MINIMA * np.where(few[later], _LEAST_AGREEMENT_OF_FEW_WORDS, _LEAST_AGREEMENT)
                pairs.append(found[alike])
                scores.append(agreement[alike])
    return _best(prints, np.concatenate(pairs), np.concatenate(scores))


def simhash_pairs(prints: NDArray[Any], rows: Rows, similarity: float) -> Pairs:
    hashes = prints["simhash"]
    pairs = rows[close_pairs(hashes[rows], int(64 * (1 - similarity)))]
    return _best(prints, pairs, 64 - np.bitwise_count(hashes[pairs[:, 0]] ^ hashes[pairs[:, 1]]).astype(np.intp))


def address_pairs(addresses: NDArray[np.uint64], texts: Rows) -> Pairs:
    """The texts that share an address, unless so many do that it cannot name one page. 0 is no address."""
    known = addresses != 0
    addresses, texts = addresses[known], texts[known]
    order = np.lexsort((texts, addresses))
    addresses, texts = addresses[order], texts[order]
    _, starts, counts = np.unique(addresses, return_index=True, return_counts=True)
    pairs: list[tuple[int, int]] = []
    for start, count in zip(starts[counts > 1], counts[counts > 1], strict=True):
        distinct = np.unique(texts[start : start + count]).tolist()
        if len(distinct) <= _MOST_TEXTS_AT_ONE_ADDRESS:
            pairs += combinations(distinct, 2)
    return np.array(pairs, np.intp).reshape(-1, 2)


def close_pairs(hashes: NDArray[np.uint64], distance: int) -> Pairs:
    """Pairs of 64-bit hashes at most `distance` bits apart: in a crowd not all of them, but enough to join it.

    Cut into `distance + 2` pieces, two such hashes agree on at least two.
    """
    cuts = np.linspace(0, 64, distance + 3).astype(int).tolist()
    pieces = [(1 << end) - (1 << start) for start, end in pairwise(cuts)]
    pairs = [_NO_PAIRS]
    for one, other in combinations(pieces, 2):
        mask = np.uint64(one | other)
        order = np.argsort(hashes & mask, kind="stable")
        ordered, seeking = hashes[order], np.arange(len(order))
        for gap in range(1, _FARTHEST_IN_BUCKET):
            seeking = seeking[np.searchsorted(seeking, gap) :]
            difference = ordered[seeking] ^ ordered[seeking - gap]
            in_bucket, close = difference & mask == 0, np.bitwise_count(difference) <= distance
            found = seeking[in_bucket & close]
            pairs.append(np.column_stack((order[found - gap], order[found])))
            seeking = seeking[in_bucket & ~close]
            if not len(seeking):
                break
    return np.unique(np.concatenate(pairs), axis=0)


def _bucket_mates(keys: NDArray[np.uint64], rows: Rows) -> Iterator[Pairs]:
    """Each row with the first of its bucket, and with its neighbours there.

    A key's low 16 bits are the text's figures: they do not choose the bucket, but put a bulletin beside its copies.
    """
    order = np.argsort(keys, kind="stable")
    buckets, rows = keys[order] >> 16, rows[order]
    _, starts, sizes = np.unique(buckets, return_index=True, return_counts=True)
    firsts = np.repeat(np.minimum.reduceat(rows, starts), sizes)
    yield np.column_stack((firsts, rows))[firsts != rows]
    for gap in range(1, _NEIGHBOURS + 1):
        at = np.flatnonzero(buckets[gap:] == buckets[:-gap])
        at = at[(rows[at] != firsts[at]) & (rows[at + gap] != firsts[at])]
        yield np.sort(np.column_stack((rows[at], rows[at + gap])), axis=1)


def _best(prints: NDArray[Any], pairs: Pairs, scores: NDArray[np.intp]) -> Pairs:
    """The few best pairs of each later row, with a head start for those that have the same figures."""
    _, distinct = np.unique(pairs[:, 1] * len(prints) + pairs[:, 0], return_index=True)
    pairs, scores = pairs[distinct], scores[distinct]
    same_figures = prints["figures"][pairs[:, 0]] == prints["figures"][pairs[:, 1]]
    pairs = pairs[np.lexsort((-(scores + same_figures * MINIMA // 4), pairs[:, 1]))]
    rank = np.arange(len(pairs)) - np.searchsorted(pairs[:, 1], pairs[:, 1])
    return pairs[rank < _MOST_FOR_ONE_TEXT]
