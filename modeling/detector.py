"""A finished run, ready to score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError
from scipy.special import expit

from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling import runs
from parakh.modeling.calibration import Calibration
from parakh.modeling.dataset import Row
from parakh.modeling.evaluation.metrics import Outcomes
from parakh.modeling.examples import Example
from parakh.modeling.model import Model, Scores
from parakh.modeling.models.linear import Linear
from parakh.modeling.profile import Profile
from parakh.modeling.registry import model_class
from parakh.modeling.view import View


@dataclass(frozen=True)
class Scorer:
    """Models whose scores add up to one calibrated probability."""

    view: View
    models: Sequence[Model]
    calibration: Calibration

    def log_odds(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        """Of being fake."""
        if not examples:
            return np.zeros(0)
        shown = [self.view.shown(example) for example in examples]
        return self.calibration.log_odds([model.scores(shown, progress) for model in self.models])

    def outcomes(self, rows: Sequence[Row], progress: Progress = silent) -> Outcomes:
        with self.models[0].caching():
            return self.calibration.outcomes(self.log_odds([row.example for row in rows], progress), rows)


@dataclass(frozen=True)
class Run:
    folder: Path
    plan: runs.Plan
    record: runs.Record
    seen: runs.Seen
    model: Model
    linear: Model

    @classmethod
    def load(cls, folder: Path) -> Self:
        record, plan = runs.read(folder / runs.RECORD, runs.Record), runs.read(folder / runs.PLAN, runs.Plan)
        kind, profile = model_class(plan.model), runs.read(folder / runs.PROFILE, Profile)
        settings = validated(kind.schema, plan.settings, str(folder / runs.PLAN))
        model = linear = _loaded(kind.build(settings, profile), folder / runs.WEIGHTS)
        if kind is not Linear:
            linear = _loaded(Linear(settings, profile), folder / runs.BASELINE)
        return cls(folder, plan, record, runs.read(folder / runs.SEEN, runs.Seen), model, linear)

    @property
    def view(self) -> View:
        return self.plan.view

    @property
    def scorer(self) -> Scorer:
        models = [self.model, self.linear] if self.model.settings.blend else [self.model]
        return Scorer(self.view, models, self.record.calibration)

    @property
    def baseline(self) -> Scorer:
        return Scorer(self.view, [self.linear], self.record.baseline_calibration)

    def picture_fit(self, examples: Sequence[Example]) -> Scores | None:
        """The probability that each picture belongs to its text, if training had pairs to learn that from."""
        if not self.record.judges_alignment:
            return None
        return np.asarray(expit(self.model.alignment([self.view.shown(example) for example in examples])))


def _loaded(model: Model, path: Path) -> Model:
    try:
        model.load(path)
    except (SafetensorError, FileNotFoundError):
        raise ParakhError(f"{path} is missing or damaged.") from None
    return model
