"""What lies behind a score: the confusion matrix, the curves and the worst errors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from parakh.corpus.item import Label
from parakh.modeling.base.metrics import Outcomes, calibration_bins
from parakh.modeling.base.model import Scores
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import CLASSES, FAKE
from parakh.modeling.inputs.spans import opening

Curve = list[tuple[float, float]]

_ERRORS_SHOWN = 20
_CHARACTERS_SHOWN = 500
_POINTS = 100


@dataclass(frozen=True)
class Mistake:
    id: str
    label: Label
    called: Label
    probability_fake: float
    language: str | None
    text: str
    cut: bool
    """Whether `text` is only the opening of a longer one."""


@dataclass(frozen=True)
class Diagnostics:
    confusion: list[list[int]]
    """A row for each true class and a column for each predicted one, fake first."""
    roc: Curve
    precision_recall: Curve
    reliability: Curve
    """The mean probability in each tenth, and the share of its rows that are fake."""
    worst_errors: list[Mistake]


def diagnose(rows: Sequence[Instance], outcomes: Outcomes) -> Diagnostics:
    fake, probabilities = outcomes.fake, outcomes.probabilities
    roc, precision_recall = [], []
    if fake.any() and not fake.all():
        false_alarms, hits, _ = roc_curve(fake, probabilities)
        precision, recall, _ = precision_recall_curve(fake, probabilities)
        roc, precision_recall = _thinned(false_alarms, hits), _thinned(recall, precision)
    bins = calibration_bins(probabilities)
    wrong = sorted(np.flatnonzero(fake != outcomes.called_fake), key=lambda at: -abs(probabilities[at] - fake[at]))
    # One for each story, or the copies of a single post would fill the list.
    _, firsts = np.unique(outcomes.groups[wrong], return_index=True)
    wrong = [wrong[at] for at in sorted(firsts)]
    return Diagnostics(
        confusion_matrix(fake, outcomes.called_fake, labels=[True, False]).tolist(),
        roc,
        precision_recall,
        [(float(probabilities[bins == at].mean()), float(fake[bins == at].mean())) for at in np.unique(bins)],
        [_mistake(rows[int(at)], float(probabilities[at])) for at in wrong[:_ERRORS_SHOWN]],
    )


def _mistake(row: Instance, probability: float) -> Mistake:
    label, called = CLASSES if row.label == FAKE else CLASSES[::-1]
    shown = opening(row.example.text, _CHARACTERS_SHOWN)
    return Mistake(row.id, label, called, probability, row.example.language, shown, shown != row.example.text)


def _thinned(across: Scores, up: Scores) -> Curve:
    kept = np.unique(np.linspace(0, len(across) - 1, _POINTS).round().astype(int))
    return [(round(float(across[at]), 4), round(float(up[at]), 4)) for at in kept]
