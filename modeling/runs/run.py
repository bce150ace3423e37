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
from parakh.modeling.base.calibration import Calibration
from parakh.modeling.base.metrics import Outcomes
from parakh.modeling.base.model import Model, Scores
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.inputs.scope import Scope
from parakh.modeling.inputs.view import View
from parakh.modeling.models.estimator import Estimator
from parakh.modeling.models.linear import Linear
from parakh.modeling.runs import files
from parakh.modeling.runs.registry import Recipe, is_own_code, model_class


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

    def outcomes(self, rows: Sequence[Instance], progress: Progress = silent) -> Outcomes:
        with self.models[0].caching():
            return self.calibration.outcomes(self.log_odds([row.example for row in rows], progress), rows)


@dataclass(frozen=True)
class Run:
    folder: Path
    plan: files.Plan
    record: files.Record
    seen: files.TrainingIndex
    model: Model
    linear: Model
    scope: Scope | None

    @classmethod
    def load(cls, folder: Path, trust_code: bool = False, kind: type[Model] | None = None) -> Self:
        """Without `trust_code`, nothing is unpickled or imported. `kind` is the model's class, if the user gave it."""
        record, plan = files.read(folder / files.RECORD, files.Record), files.read(folder / files.PLAN, files.Plan)
        if not trust_code and (plan.estimator or (is_own_code(plan.model) and not kind)):
            raise ParakhError(
                f"{folder} holds its author's own detector, and loading it runs that code. If you trust the run, "
                "give --trust-code, or in Python trust_code=True."
            )
        kind = Estimator if plan.estimator else kind or model_class(plan.model)
        profile = files.read(folder / files.PROFILE, Profile)
        settings = validated(kind.schema, plan.settings, str(folder / files.PLAN))
        recipe = Recipe(plan.model, kind, settings, trust_code=trust_code)
        model = linear = _loaded(recipe.build(profile), folder / files.WEIGHTS)
        if kind is not Linear:
            linear = _loaded(Linear(settings, profile), folder / files.BASELINE)
        scope = files.read(folder / files.SCOPE, Scope) if record.abstains else None
        return cls(folder, plan, record, files.read(folder / files.SEEN, files.TrainingIndex), model, linear, scope)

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

    def reason_to_abstain(self, example: Example, in_scope_only: bool = True) -> str | None:
        """None if the example can be scored."""
        reads = self.model.modalities
        has_picture = bool(example.picture and "picture" in reads)
        if "text" in reads and self.view.prepared(example.text):
            return self.scope.objection(self.view.shown(example)) if self.scope and in_scope_only else None
        return None if has_picture else "There is nothing that the detector reads."

    def picture_fit(self, examples: Sequence[Example]) -> Scores | None:
        """The probability that each picture belongs to its text, if training had pairs to learn that from."""
        if not self.record.judges_alignment:
            return None
        return np.asarray(expit(self.model.alignment([self.view.shown(example) for example in examples])))


def _loaded(model: Model, path: Path) -> Model:
    try:
        model.load(path)
    except SafetensorError, FileNotFoundError:
        raise ParakhError(f"{path} is missing or damaged.") from None
    return model
