"""A user's own classifier of texts, such as a scikit-learn pipeline. No other model is stored as a pickle."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from scipy.special import logit
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.model import Epoch, Model, Scores, TrainingData
from parakh.modeling.inputs.examples import FAKE, Example, sample_weights

_SCORING_METHODS = ("decision_function", "predict_proba", "predict")
_LEAST_PROBABILITY = 1e-4


def pickled(estimator: object) -> bytes:
    """Unlike pickle, cloudpickle can store a lambda, and a class from a script or a notebook."""
    if not (hasattr(estimator, "fit") and any(hasattr(estimator, name) for name in _SCORING_METHODS)):
        needs = f"`fit(texts, labels)` and one of {', '.join(_SCORING_METHODS)}"
        raise ParakhError(f"This {type(estimator).__name__} is not a detector, which needs {needs}.")
    with _blamed("be stored"):
        return bytes(cloudpickle.dumps(estimator))


class Estimator(Model):
    """It is given lists of texts, and the label 1 for fake."""

    estimator: Any

    def fit(self, data: TrainingData) -> list[Epoch]:
        if hasattr(self.estimator, "get_params"):
            seeds = (name for name, value in self.estimator.get_params().items() if value is None)
            self.estimator.set_params(**{name: self.settings.seed for name in seeds if name.endswith("random_state")})
        weights, keywords = sample_weights(data.train), {}
        if np.ptp(weights) and (keyword := _weight_keyword(self.estimator)):
            keywords[keyword] = weights
        elif np.ptp(weights):
            data.reporter.notify("The detector's `fit` takes no `sample_weight`, so it learns without the weights.")
        texts, labels = [one.example.text for one in data.train], [int(one.label == FAKE) for one in data.train]
        with _blamed("be trained on a list of texts"):
            self.estimator.fit(texts, np.array(labels), **keywords)
        return []

    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        method = next(name for name in _SCORING_METHODS if hasattr(self.estimator, name))
        with _blamed(f"give a score for each text with `{method}`"):
            given = np.asarray(getattr(self.estimator, method)([example.text for example in examples]), np.float64)
            scores = np.asarray_chkfinite(given.reshape(len(examples), -1)[:, -1])
        if method == "decision_function":
            return scores
        return np.asarray(logit(scores.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))

    def save(self, path: Path) -> None:
        path.with_suffix(".pickle").write_bytes(pickled(self.estimator))

    def load(self, path: Path) -> None:
        with _blamed(f"be loaded from {path.with_suffix('.pickle')}"):
            self.estimator = pickle.loads(path.with_suffix(".pickle").read_bytes())


def _weight_keyword(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (keyword := _weight_keyword(last)) and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


@contextmanager
def _blamed(action: str) -> Iterator[None]:
    """The user's code may fail in any way."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise ParakhError(f"The detector cannot {action}: {type(error).__name__}: {cause}") from error
