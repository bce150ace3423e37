"""Chooses as many fake rows and real ones as it can, such that style cannot tell the two sets apart.

A style model sorts the rows into bands, and each band gives as many rows of one class as of the other. Where a band
has more of a class than it needs, those are taken that even out every trait, and every rule that trees can find.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, hstack

Rows = NDArray[np.intp]

# In log-odds of being fake. No band straddles zero, so the style model is right on exactly one row of each pair.
_EDGES = np.array([-3, -2, -1.4, -0.9, -0.4, 0, 0.4, 0.9, 1.4, 2, 3])
_BANDS = len(_EDGES) + 1
# If the bands give a little less than this share of the scarcer class, the nearest rows that are left make it up.
_WANTED_SHARE, _MOST_ADDED = 0.27, 0.5
_ROUNDS, _STEPS, _RATE, _MOMENTUM = 2, 80, 0.005, 0.8
_TREES, _DEPTH, _LEAST_FOR_TREES, _MOST_FOR_TREES = 40, 4, 60, 8_000
_BLOCK = 500


@dataclass
class Pool:
    """The rows of one language."""

    is_fake: NDArray[np.bool_]
    splits: Rows
    """Numbered from 0."""
    log_odds: NDArray[np.float64]
    """From a style model that has not seen the row's story."""
    traits: Any
    """A sparse row of ones for each."""
    lengths: NDArray[np.float64]
    vectors: NDArray[np.float32]
    """Of unit length, or zeros where the meaning is not known."""


def fair_pairs_of(pool: Pool, seed: int) -> list[tuple[int, int]]:
    """The rows of each pair, the fake one first."""
    cells = (pool.splits * _BANDS + np.searchsorted(_EDGES, pool.log_odds)) * 2 + pool.is_fake
    quotas = _quotas(np.bincount(cells, minlength=(pool.splits.max() + 1) * _BANDS * 2).reshape(-1, _BANDS, 2)).ravel()
    if not quotas.any():
        return []
    # The lower, the sooner a row is taken.
    reluctance = np.random.default_rng(seed).gumbel(size=len(cells)) - _topical(pool, cells)
    traits = pool.traits
    chosen = _balanced(pool, traits, cells, quotas, reluctance)
    for _ in range(_ROUNDS if len(chosen) >= _LEAST_FOR_TREES else 0):
        traits = hstack([traits, _leaves(pool, chosen, seed)], format="csr")
        chosen = _balanced(pool, traits, cells, quotas, reluctance)
    return [pair for split in np.unique(pool.splits) for pair in _paired(pool, chosen[pool.splits[chosen] == split])]


def _quotas(counts: NDArray[Any]) -> NDArray[Any]:
    """How many rows to take of each split, band and class."""
    quotas: NDArray[Any] = counts.min(axis=2, keepdims=True).repeat(2, axis=2)
    matched, scarcer = quotas[..., 0].sum(), counts.sum(axis=(0, 1)).min()
    growth = _WANTED_SHARE * scarcer / max(matched, 1) - 1
    if not 0 < growth <= 1.2 * _MOST_ADDED:
        return quotas
    for quota, count in zip(quotas, counts, strict=True):
        spare = count - quota
        added = min(round(min(growth, _MOST_ADDED) * quota[:, 0].sum()), *spare.sum(axis=0))
        # The fakes that look most real, and the real rows that look most fake.
        for label, bands in ((1, slice(None)), (0, slice(None, None, -1))):
            quota[bands, label] += np.diff(np.minimum(spare[bands, label].cumsum(), added), prepend=0)
    return quotas


def _balanced(pool: Pool, traits: Any, cells: Rows, quotas: NDArray[Any], reluctance: NDArray[Any]) -> Rows:
    """Each trait has a price, which rises for a class while its chosen rows have more of it than the other's do."""
    chosen = []
    for split in np.unique(pool.splits):
        rows = np.flatnonzero(pool.splits == split)
        own, signs, own_cells = traits[rows], np.where(pool.is_fake[rows], 1.0, -1.0), cells[rows]
        by_cell = np.sort(own_cells)
        is_taken = np.arange(len(rows)) - np.searchsorted(by_cell, by_cell) < quotas[by_cell]
        shares = own.mean(axis=0)
        spread = shares * (1 - shares) + 0.02
        prices, velocity, best = np.zeros(own.shape[1]), 0.0, (np.inf, rows[:0])
        for _ in range(_STEPS if is_taken.any() else 0):
            costs = signs * (own @ prices) + reluctance[rows]
            taken = np.argsort(own_cells + (costs - costs.min()) / (np.ptp(costs) + 1))[is_taken]
            gaps = signs[taken] @ own[taken] / (len(taken) / 2)
            best = min(best, ((gaps**2 / spread).sum(), rows[taken]), key=lambda tried: tried[0])
            velocity = _MOMENTUM * velocity + gaps / spread
            prices += _RATE * velocity
        chosen.append(best[1])
    return np.sort(np.concatenate(chosen))


def _leaves(pool: Pool, chosen: Rows, seed: int) -> Any:
    """For every row, the leaves that it falls into of trees that try to tell the chosen rows apart."""
    from sklearn.ensemble import RandomForestClassifier

    sample = chosen[:: len(chosen) // _MOST_FOR_TREES + 1]
    forest = RandomForestClassifier(_TREES, max_depth=_DEPTH, min_samples_leaf=10, max_features=0.15, random_state=seed)
    forest.fit(pool.traits[sample].toarray(), pool.is_fake[sample])
    nodes = 2 << _DEPTH
    leaves = forest.apply(pool.traits) + np.arange(_TREES) * nodes
    ends = np.arange(len(leaves) + 1) * _TREES
    return csr_array((np.ones(leaves.size), leaves.ravel(), ends), shape=(len(leaves), _TREES * nodes))


def _topical(pool: Pool, cells: Rows) -> NDArray[np.float64]:
    """How near each row's meaning is to a row of the other class that could be its partner, in standard deviations."""
    nearest = np.zeros(len(cells))
    for cell in np.unique(cells) if pool.vectors.any() else ():
        own, others = np.flatnonzero(cells == cell), np.flatnonzero(cells == cell ^ 1)[: 4 * _BLOCK]
        for block in np.array_split(own, len(own) // _BLOCK + 1) if len(others) else ():
            nearest[block] = (pool.vectors[block] @ pool.vectors[others].T).max(axis=1)
    return 2 * nearest / max(nearest[nearest > 0].std() if (nearest > 0).any() else 0, 0.05)


def _paired(pool: Pool, rows: Rows) -> list[tuple[int, int]]:
    """Among rows that are alike in style, each gets the partner that is nearest in meaning and length."""
    fakes, reals = (
        some[np.argsort(pool.log_odds[some], kind="stable")]
        for some in (rows[pool.is_fake[rows]], rows[~pool.is_fake[rows]])
    )
    pairs: list[tuple[int, int]] = []
    for start in range(0, len(fakes), _BLOCK):
        one, other = fakes[start : start + _BLOCK], reals[start : start + _BLOCK]
        style, length = (np.abs(values[one][:, None] - values[other]) for values in (pool.log_odds, pool.lengths))
        ours, theirs = linear_sum_assignment(0.1 * style + 0.2 * length - pool.vectors[one] @ pool.vectors[other].T)
        pairs += zip(one[ours].tolist(), other[theirs].tolist(), strict=True)
    return pairs
