"""Cohen's κ, Fleiss' κ and Krippendorff's α for nominal labels, with bootstrap intervals over items.

Each formula takes the distinct kinds of item and, in rows, how often each kind occurs. The data is one such row, and
the resamples are a thousand more, so the cost does not grow with the number of items.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Figures = NDArray[np.float64]

_RESAMPLES = 1000
_CELLS_AT_ONCE = 5_000_000


class Coefficient(NamedTuple):
    value: float | None
    interval: tuple[float, float] | None
    """95%."""


def fleiss_kappa(counts: Counts) -> Coefficient:
    """`counts` has each item's votes for each label. Items need two votes or more, but not the same number."""

    def formula(kinds: Counts, weights: Counts) -> Figures:
        totals = weights @ kinds
        expected = ((totals / totals.sum(1, keepdims=True)) ** 2).sum(1)
        return _beyond_chance(weights @ agreeing_share(kinds) / weights.sum(1), expected)

    return _estimate(formula, counts)


def krippendorff_alpha(counts: Counts) -> Coefficient:
    def formula(kinds: Counts, weights: Counts) -> Figures:
        totals = weights @ kinds
        votes = totals.sum(1)
        expected = (totals * (totals - 1)).sum(1) / (votes * (votes - 1))
        return _beyond_chance(weights @ (kinds.sum(1) * agreeing_share(kinds)) / votes, expected)

    return _estimate(formula, counts)


def cohen_kappa(pairs: Counts) -> Coefficient:
    """`pairs` has two annotators' labels for each item, as numbers."""

    def formula(kinds: Counts, weights: Counts) -> Figures:
        shares = weights / weights.sum(1, keepdims=True)
        first, second = (shares @ (side[:, None] == np.unique(kinds)) for side in kinds.T)
        return _beyond_chance(shares @ (kinds[:, 0] == kinds[:, 1]), (first * second).sum(1))

    return _estimate(formula, pairs)


def agreeing_share(counts: Counts) -> Figures:
    """For each item, the share of the pairs of its votes that agree."""
    votes = counts.sum(1)
    return np.asarray((counts * (counts - 1)).sum(1) / (votes * (votes - 1)))


def _beyond_chance(observed: Figures, expected: Figures) -> Figures:
    return (observed - expected) / np.where(expected > 1 - 1e-12, np.nan, 1 - expected)


def _estimate(formula: Callable[[Counts, Counts], Figures], items: Counts) -> Coefficient:
    if not len(items):
        return Coefficient(None, None)
    kinds, occurrences = np.unique(items, axis=0, return_counts=True)
    value = float(formula(kinds, occurrences[None])[0])
    if np.isnan(value):
        return Coefficient(None, None)
    if len(items) == 1:
        return Coefficient(value, None)
    random = np.random.default_rng(0)
    batches = np.array_split(np.arange(_RESAMPLES), min(_RESAMPLES, 1 + _RESAMPLES * len(kinds) // _CELLS_AT_ONCE))
    draws = (random.multinomial(len(items), occurrences / len(items), len(batch)) for batch in batches)
    resampled = np.concatenate([formula(kinds, weights) for weights in draws])
    low, high = np.quantile(resampled[~np.isnan(resampled)], [0.025, 0.975])
    return Coefficient(value, (float(low), float(high)))
