"""Checks of an explanation against the model itself, and against what annotators marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import expit

from parakh.modeling.base.model import Scores
from parakh.modeling.explaining.surrogates import ValueFunction, random_masks
from parakh.modeling.inputs.spans import Span

TOP_SHARE = 0.2
_RANDOM_DELETIONS = 10
_FIDELITY_DELETIONS = 20


@dataclass(frozen=True)
class Quality:
    top_shift: float
    """How far the prediction's probability falls without the fifth of the words that rank highest."""
    random_shift: float
    """How far it moves, either way, without as many random words."""
    fidelity: float | None
    """Pearson's r between the weights of randomly deleted words and the real change in log-odds."""
    stability: float | None = None
    """Pearson's r with the weights that fresh samples give when the weakest word is gone."""
    rationale_overlap: float | None = None
    """The share of annotators' words among as many of the highest ranked."""
    rationale_chance: float | None = None


def faithfulness(value_of: ValueFunction, weights: Scores, rng: np.random.Generator) -> Quality:
    parts = len(weights)
    deleted = ceil(TOP_SHARE * parts)
    without_top = ~np.isin(np.arange(parts), np.argsort(-weights)[:deleted])
    randoms = random_masks(parts, np.full(_RANDOM_DELETIONS, parts - deleted), rng)
    varied = random_masks(parts, rng.integers(parts // 2, parts, _FIDELITY_DELETIONS), rng)
    values = value_of(np.vstack([np.ones(parts, bool), without_top, randoms, varied]))
    falls = expit(values[0]) - expit(values[1 : 2 + _RANDOM_DELETIONS])
    fidelity = correlation(varied @ weights, values[-_FIDELITY_DELETIONS:])
    return Quality(float(falls[0]), float(np.abs(falls[1:]).mean()), fidelity)


def rationale_overlap(spans: Sequence[Span], weights: Scores, marked: Sequence[Span]) -> tuple[float | None, ...]:
    """The overlap, and what a random ranking would get."""
    inside = np.array([any(start < last and first < end for first, last in marked) for start, end in spans])
    if not inside.any():
        return None, None
    return float(inside[np.argsort(-weights)[: inside.sum()]].mean()), float(inside.mean())


def correlation(first: Scores, second: Scores) -> float | None:
    defined = len(first) > 2 and np.ptp(first) > 1e-9 and np.ptp(second) > 1e-9
    return float(np.corrcoef(first, second)[0, 1]) if defined else None
