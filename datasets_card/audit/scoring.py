"""How well one categorical trait predicts the label of stories that it has not seen."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FOLDS = 5
Codes = NDArray[np.intp]
Sums = NDArray[Any]

_Z_95 = 1.96
# Some fifty traits are tried, so one must stand further from chance than a single test would ask.
_LEAST_Z = 3.3
_MOST_P = 0.0005
_LEAST_ACCURACY = 0.55
_LEAST_STORIES = 3


class Score(NamedTuple):
    accuracy: float
    interval: tuple[float, float]
    beats_chance: bool


class Labels:
    """Class 0 is fake. A story counts once for each of its labels, however many rows repeat it."""

    def __init__(self, classes: Codes, stories: Codes) -> None:
        self.classes, self.stories = classes, stories
        cells = 2 * stories + classes
        self.weights = 1 / np.bincount(cells)[cells]
        self.totals = np.bincount(classes, self.weights, 2)
        # Each class is dealt round the folds by itself, so that no fold lacks one.
        _, first_rows, of_row = np.unique(stories, return_index=True, return_inverse=True)
        dealt = np.argsort(np.argsort(classes[first_rows], kind="stable"))
        self.folds = (dealt % FOLDS)[of_row]

    def among(self, rows: NDArray[np.bool_] | Codes) -> Labels:
        return Labels(self.classes[rows], self.stories[rows])

    @property
    def suffice(self) -> bool:
        return bool(self.totals.min().round() >= _LEAST_STORIES)

    def table(self, values: Codes) -> Sums:
        """The stories of each fold, value and class."""
        size = values.max() + 1
        cells = (self.folds * size + values) * 2 + self.classes
        return np.bincount(cells, self.weights, FOLDS * size * 2).reshape(FOLDS, size, 2)


def score(values: Codes, labels: Labels) -> Score:
    """In each fold, a value predicts the class of which it holds the larger share in the other folds."""
    table = labels.table(values)
    others = table.sum(axis=0) - table
    shares = others / np.maximum(others.sum(axis=1, keepdims=True), 1e-9)
    says_real = 0.5 + np.sign((shares[..., 1] - shares[..., 0]).round(9)) / 2
    right = np.array([(table[..., 0] * (1 - says_real)).sum(), (table[..., 1] * says_real).sum()])
    return _scored(right, labels.totals, table.sum(axis=0))


def score_predictions(predicted: Codes, labels: Labels) -> Score:
    table = labels.table(predicted).sum(axis=0)
    right = np.bincount(labels.classes, labels.weights * (predicted == labels.classes), 2)
    return _scored(right, labels.totals, table)


def _scored(right: Sums, totals: Sums, table: Sums) -> Score:
    from scipy.special import chdtrc

    accuracy = float((right / totals).mean())
    # Agresti and Caffo's interval, which stays sound at a recall of 0 or 1.
    recalls = (right + 1) / (totals + 2)
    margin = _Z_95 * np.sqrt((recalls * (1 - recalls) / (totals + 2)).sum()) / 2
    interval = np.clip([min(recalls.mean() - margin, accuracy), max(recalls.mean() + margin, accuracy)], 0, 1).round(3)

    z = (accuracy - 0.5) / (np.sqrt((1 / totals).sum()) / 4)
    # Folds share training rows, which can double the variance by chance. A chi-squared test does not suffer so.
    table = table[table.sum(axis=1) > 0]
    expected = np.outer(table.sum(axis=1), totals) / totals.sum()
    p = chdtrc(max(len(table) - 1, 1), ((table - expected) ** 2 / expected).sum())
    beats_chance = accuracy >= _LEAST_ACCURACY and z >= _LEAST_Z * (1 if p <= _MOST_P else np.sqrt(2))
    return Score(round(accuracy, 3), (float(interval[0]), float(interval[1])), bool(beats_chance))
