"""Metrics with bootstrap intervals. Fake is the positive class, and whole stories are resampled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from parakh.modeling.base.model import Scores

RESAMPLES = 1000
CALIBRATION_BINS = 10
_RESAMPLES_AT_ONCE = 50
_LEAST_STORIES = 10  # for resampling to say anything

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. It has none where the stories are too few, or all resamples agree."""

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, value: float, resampled: Scores) -> Self:
        defined = resampled[np.isfinite(resampled)]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (value, value)
        if high - low < 1e-9:
            return cls(float(value))
        # Resampling only ever adds to an error of calibration, and so may leave the value itself outside.
        return cls(float(value), float(min(low, value)), float(max(high, value)))

    def __str__(self) -> str:
        return f"{self.value:.3f}" + ("" if self.low is None else f" ({self.low:.3f} to {self.high:.3f})")


@dataclass(frozen=True)
class Outcomes:
    """What a detector said of some rows, beside the truth."""

    fake: Mask
    called_fake: Mask
    probabilities: Scores
    groups: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.fake)

    def __getitem__(self, chosen: Mask | NDArray[np.intp]) -> Outcomes:
        return Outcomes(*(column[chosen] for column in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence[Outcomes]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def measure(outcomes: Outcomes, weights: Scores | None = None) -> dict[str, float]:
    """NaN for a metric that these rows leave undefined."""
    counts = np.ones(len(outcomes)) if weights is None else weights
    return {name: float(values[0]) for name, values in _metrics(outcomes, counts[None]).items()}


def estimate(*runs: Outcomes) -> dict[str, Estimate]:
    """Each defined metric, as the mean of several runs on the same rows."""
    values, resampled = _mean(runs)
    return {name: Estimate.of(value, resampled[name]) for name, value in values.items() if np.isfinite(value)}


def difference(
    first: Sequence[Outcomes], second: Sequence[Outcomes], metric: str
) -> tuple[Estimate | None, float | None]:
    """First minus second, with its two-sided p-value. Both sides meet the same resamples, so the test is paired."""
    (one, ones), (other, others) = _mean(first), _mean(second)
    gap, gaps = one[metric] - other[metric], ones[metric] - others[metric]
    gaps = gaps[np.isfinite(gaps)]
    rarer = int(min((gaps <= 0).sum(), (gaps >= 0).sum()))
    p_value = min(1.0, 2 * (rarer + 1) / (len(gaps) + 1)) if len(gaps) else None
    return (Estimate.of(gap, gaps), p_value) if np.isfinite(gap) else (None, None)


def calibration_bins(probabilities: Scores) -> NDArray[np.intp]:
    return np.minimum((probabilities * CALIBRATION_BINS).astype(np.intp), CALIBRATION_BINS - 1)


def _mean(runs: Sequence[Outcomes]) -> tuple[dict[str, float], dict[str, Scores]]:
    measured = [measure(run) for run in runs]
    chunks = [[_metrics(run, weights) for run in runs] for weights in _resamples(runs[0].groups)]
    values = {name: float(np.mean([each[name] for each in measured])) for name in measured[0]}
    return values, {
        name: np.ravel([np.mean([each[name] for each in chunk], axis=0) for chunk in chunks]) for name in values
    }


def _resamples(groups: NDArray[np.str_]) -> Iterator[Scores]:
    """How many times each row is drawn, when stories are drawn with replacement."""
    stories, story_of = np.unique(groups, return_inverse=True)
    rng, even = np.random.default_rng(0), np.full(len(stories), 1 / len(stories))
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE if len(stories) >= _LEAST_STORIES else 0):
        yield rng.multinomial(len(stories), even, _RESAMPLES_AT_ONCE)[:, story_of].astype(np.float64)


@np.errstate(divide="ignore", invalid="ignore")
def _metrics(outcomes: Outcomes, weights: Scores) -> dict[str, Scores]:
    """Every metric, for each row of weights at once."""
    fake, called, probabilities = outcomes.fake, outcomes.called_fake, outcomes.probabilities
    tp, fp, fn, tn = (weights @ cell for cell in (fake & called, ~fake & called, fake & ~called, ~fake & ~called))
    total, recall, specificity = weights.sum(1), tp / (tp + fn), tn / (tn + fp)
    f1, real_f1 = 2 * tp / (2 * tp + fp + fn), 2 * tn / (2 * tn + fp + fn)
    errors, truths = probabilities - fake, np.where(fake, probabilities, 1 - probabilities)
    by_bin = np.eye(CALIBRATION_BINS)[calibration_bins(probabilities)] * errors[:, None]
    two_class = {
        "balanced_accuracy": (recall + specificity) / 2,
        "precision": tp / (tp + fp),
        "fake_f1": f1,
        "macro_f1": (f1 + real_f1) / 2,
        "weighted_f1": (f1 * (tp + fn) + real_f1 * (tn + fp)) / total,
        "g_mean": np.sqrt(recall * specificity),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        **_areas(outcomes, weights),
    }
    return {
        "accuracy": (tp + tn) / total,
        "recall": recall,
        **{name: np.where(np.isfinite(recall + specificity), values, np.nan) for name, values in two_class.items()},
        "calibration_error": np.abs(weights @ by_bin).sum(1) / total,
        "brier": weights @ errors**2 / total,
        "log_loss": weights @ -np.log(truths.clip(1e-12)) / total,
    }


def _areas(outcomes: Outcomes, weights: Scores) -> dict[str, Scores]:
    order = np.argsort(-outcomes.probabilities)
    ties = np.flatnonzero(np.diff(outcomes.probabilities[order], prepend=np.inf))
    fakes, reals = (np.add.reduceat((weights * side)[:, order], ties, 1) for side in (outcomes.fake, ~outcomes.fake))
    found, mistaken = fakes.cumsum(1), reals.cumsum(1)
    return {
        "roc_auc": (reals * (found - fakes / 2)).sum(1) / (found[:, -1] * mistaken[:, -1]),
        "pr_auc": np.nansum(fakes * found / (found + mistaken), axis=1) / found[:, -1],
    }
