"""Calibrated predictions for rows that have no label."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import expit

from parakh.corpus.item import Label
from parakh.corpus.runner import Progress, silent
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.runs.run import Run


@dataclass(frozen=True)
class Prediction:
    """A row with nothing that the detector reads gets no label, and is never scored as an empty text."""

    id: str
    text: str
    label: Label | None = None
    probability: float | None = None
    """Of that label."""
    probability_fake: float | None = None
    picture_fit: float | None = None
    """The probability that the picture belongs to the text."""


def is_readable(run: Run, row: Instance) -> bool:
    return bool(run.view.prepared(row.example.text) or (row.example.picture and "picture" in run.model.modalities))


def predict(run: Run, rows: Sequence[Instance], progress: Progress = silent) -> list[Prediction]:
    examples = {at: row.example for at, row in enumerate(rows) if is_readable(run, row)}
    fake = dict(zip(examples, expit(run.scorer.log_odds(list(examples.values()), progress)).tolist(), strict=True))
    pairs = {at: example for at, example in examples.items() if example.picture and example.text}
    fits = run.picture_fit(list(pairs.values()))
    fit = {} if fits is None else dict(zip(pairs, fits.tolist(), strict=True))

    def prediction(at: int, row: Instance) -> Prediction:
        if at not in fake:
            return Prediction(row.id, row.example.text)
        if fake[at] >= run.record.calibration.threshold:
            return Prediction(row.id, row.example.text, "fake", fake[at], fake[at], fit.get(at))
        return Prediction(row.id, row.example.text, "real", 1 - fake[at], fake[at], fit.get(at))

    return [prediction(at, row) for at, row in enumerate(rows)]
