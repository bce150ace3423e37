"""Scores as probabilities that can be believed, fitted on the validation split."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from parakh.corpus.datafiles import Strict
from parakh.modeling.base.metrics import Outcomes
from parakh.modeling.base.model import Scores
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import FAKE, Sample, sample_weights

_LEAST_WEIGHT = 0.01
_PRIOR = 1.0


class Calibration(Strict):
    """Platt scaling of one score, or of several that it adds up."""

    weights: list[float]
    bias: float
    threshold: float
    """The probability of fake from which an item is called fake."""

    @classmethod
    def fit(cls, scores: Sequence[Scores], samples: Sequence[Sample]) -> Self:
        fake, counts = np.array([sample.label == FAKE for sample in samples]), sample_weights(samples)
        inputs = np.column_stack([*scores, np.ones(len(fake))])
        # Platt's soft targets and a weak prior keep a small split from giving certainty.
        targets = np.where(fake, (fake.sum() + 1) / (fake.sum() + 2), 1 / ((~fake).sum() + 2))
        start = np.array([*[1 / len(scores)] * len(scores), 0])

        def cost(weights: Scores) -> tuple[float, Scores]:
            odds, moved = inputs @ weights, weights - start
            loss = counts @ (np.logaddexp(0, odds) - targets * odds) + _PRIOR * moved @ moved / 2
            return loss, inputs.T @ (counts * (expit(odds) - targets)) + _PRIOR * moved

        # A model that does worse than chance on validation is not turned upside down.
        bounds = [*[(_LEAST_WEIGHT, None)] * len(scores), (None, None)]
        best = minimize(cost, start, jac=True, bounds=bounds).x
        return cls(weights=best[:-1].tolist(), bias=best[-1], threshold=_best_threshold(expit(inputs @ best), counts))

    def log_odds(self, scores: Sequence[Scores]) -> Scores:
        return np.asarray(np.column_stack(scores) @ self.weights + self.bias)

    def outcomes(self, log_odds: Scores, rows: Sequence[Instance | Sample]) -> Outcomes:
        fake, groups = np.array([row.label == FAKE for row in rows]), np.array([row.group for row in rows])
        probabilities = expit(log_odds)
        return Outcomes(fake, probabilities >= self.threshold, probabilities, groups)


def calibrate(scores: Sequence[Scores], samples: Sequence[Sample]) -> tuple[Calibration, Outcomes]:
    """The calibration that suits these samples, and how they fare under it."""
    calibration = Calibration.fit(scores, samples)
    return calibration, calibration.outcomes(calibration.log_odds(scores), samples)


def _best_threshold(probabilities: Scores, counts: Scores) -> float:
    """Where the expected macro-F1 peaks. Counting real errors would chase the noise of a small split."""
    order = np.argsort(-probabilities)
    called, hits = counts[order].cumsum()[:-1], (counts * probabilities)[order].cumsum()[:-1]
    size, fakes = counts.sum(), counts @ probabilities
    passed = size - called - (fakes - hits)
    best = np.argmax(hits / (called + fakes) + passed / (2 * size - called - fakes))
    fake_f1, real_f1 = 2 * hits[best] / (called[best] + fakes), 2 * passed[best] / (2 * size - called[best] - fakes)
    # The probability at which calling one more item fake gains one class what it costs the other.
    gain, cost = 1 / (called[best] + fakes), 1 / (2 * size - called[best] - fakes)
    return float((fake_f1 * gain + (2 - real_f1) * cost) / (2 * (gain + cost)))
