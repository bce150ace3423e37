"""Ways to estimate what each part adds to a value, from the values of subsets of the parts."""

from collections.abc import Callable
from itertools import combinations
from math import ceil, comb

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from parakh.modeling.base.model import Scores

Masks = NDArray[np.bool_]
ValueFunction = Callable[[Masks], Scores]
"""The value of each row of masks, in which True keeps a part."""

LIME_KERNEL_WIDTH = 0.75
_LEAST_KEPT = 0.25
_BINDING = 1e6
_NEGLIGIBLE = 1e-6
_MOST_SCALE = 3


def deletion(value_of: ValueFunction, parts: int, samples: int, rng: np.random.Generator) -> Scores:
    """A regression on random deletions that leave a quarter or more. Scraps say little of how the whole is read."""
    masks = random_masks(parts, rng.integers(ceil(_LEAST_KEPT * parts), parts + 1, samples), rng)
    return np.asarray(Ridge().fit(masks, _evaluated(value_of, masks)).coef_)


def shapley(value_of: ValueFunction, parts: int, samples: int, rng: np.random.Generator) -> Scores:
    """They add up to the value of all less the value of none, and are exact if the samples cover every subset."""
    halves, weights = _coalitions(parts, samples // 2, rng)
    # A subset and its complement err in opposite ways, so each is taken with the other.
    masks = np.vstack([np.zeros(parts, bool), np.ones(parts, bool), halves, ~halves])
    values = _evaluated(value_of, masks)
    roots = np.sqrt(np.concatenate([[_BINDING, _BINDING], weights, weights]))
    return np.asarray(np.linalg.lstsq(masks * roots[:, None], (values - values[0]) * roots)[0])


def lime(value_of: ValueFunction, parts: int, samples: int, rng: np.random.Generator) -> Scores:
    """A ridge regression on random deletions, weighted by their cosine distance from the whole."""
    masks = random_masks(parts, np.concatenate([[parts], rng.integers(0, parts, samples - 1)]), rng)
    distances = 1 - np.sqrt(masks.mean(1))
    nearness = np.sqrt(np.exp(-((distances / LIME_KERNEL_WIDTH) ** 2)))
    return np.asarray(Ridge().fit(masks, _evaluated(value_of, masks), nearness).coef_)


def adding_up_to(total: float, weights: Scores) -> Scores:
    """The weights scaled towards the total. What they still lack is shared out by their size, so a zero stays zero."""
    # Scaling keeps their proportions, but would blow up weights that nearly cancel.
    if total * weights.sum() > _NEGLIGIBLE:
        weights = weights * min(total / weights.sum(), _MOST_SCALE)
    sizes = np.abs(weights) if np.abs(weights).sum() > _NEGLIGIBLE else np.ones(len(weights))
    return np.asarray(weights + (total - weights.sum()) * sizes / sizes.sum())


def random_masks(parts: int, sizes: NDArray[np.int64], rng: np.random.Generator) -> Masks:
    """For each size, a mask that keeps so many parts."""
    return np.asarray(rng.random((len(sizes), parts)).argsort(1) < sizes[:, None])


def _evaluated(value_of: ValueFunction, masks: Masks) -> Scores:
    distinct, places = np.unique(masks, axis=0, return_inverse=True)
    return value_of(distinct)[places]


def _coalitions(parts: int, count: int, rng: np.random.Generator) -> tuple[Masks, Scores]:
    """Subsets of up to half the parts, with Shapley's weights. Sizes are covered in full while the budget allows."""
    mass = {size: (0.5 if 2 * size == parts else 1) / (size * (parts - size)) for size in range(1, parts // 2 + 1)}
    masks: list[Masks] = []
    weights: list[float] = []
    affordable = 2**parts <= count
    for size in list(mass):
        subsets = comb(parts, size)
        if not affordable and subsets > (count - len(masks)) * mass[size] / sum(mass.values()):
            break
        masks += [np.isin(np.arange(parts), kept) for kept in combinations(range(parts), size)]
        weights += [mass.pop(size) / subsets] * subsets
    if mass and (left := count - len(masks)) > 0:
        total = sum(mass.values())
        masks += list(random_masks(parts, rng.choice(list(mass), left, p=np.array([*mass.values()]) / total), rng))
        weights += [total / left] * left
    return np.array(masks, bool).reshape(-1, parts), np.array(weights)
