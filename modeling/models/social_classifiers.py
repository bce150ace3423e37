"""The three classifiers of social-context fusion (section 4.5 of its paper)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import torch
from imblearn import FunctionSampler
from imblearn.pipeline import make_pipeline
from pydantic import Field
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from torch import Tensor, nn

from parakh.modeling.inputs.examples import Sample
from parakh.modeling.inputs.folds import valid_folds
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.coattention import HEAD_WIDTH, TwoStreamSettings
from parakh.modeling.neural.fitted import KernelMachine
from parakh.modeling.neural.resampling import Resampling, resampled
from parakh.modeling.neural.vectors import Features, VectorNetwork, two_logits

_FOLDS = 5
_COMPONENTS = (8, 32)
# Of settings that tie, the first wins.
_GRID = {"svc__C": [1, 10, 100, 0.1, 0.01], "svc__gamma": [1, 0.1, 0.01, 10]}
_DROPOUT = 0.3
_KERAS_RATE = 1e-3


class SocialSettings(TwoStreamSettings):
    width: int = Field(256, ge=HEAD_WIDTH, multiple_of=HEAD_WIDTH)
    head_learning_rate: float = Field(3e-3, gt=0)
    classifier: Literal["svm", "fnn", "cnn"] = "svm"
    resampling: Resampling = "smote"
    search_rows: int = Field(600, ge=50)
    """How many rows of each fold the SVM's grid search learns from. Its final fit reads all."""
    classifier_epochs: int = Field(30, ge=1)


class Svm(KernelMachine):
    """PCA and an RBF SVM."""

    def fit(self, table: Features, samples: Sequence[Sample], settings: SocialSettings) -> str:
        """Search by folds of stories, each resampled apart from its held-out rows, and say what was chosen."""
        folds = [(_sampled(kept, table, settings), held) for kept, held in valid_folds(samples, _FOLDS, settings.seed)]
        most = min(table.vectors.shape[1], *(len(kept) for kept, _ in folds))
        pipeline = make_pipeline(
            FunctionSampler(func=lambda *rows: resampled(Features(*rows), settings.resampling, settings.seed)),
            PCA(svd_solver="covariance_eigh" if table.vectors.shape[1] < 500 else "auto", random_state=settings.seed),
            SVC(class_weight="balanced" if settings.class_weights else None),
        )
        grid = _GRID | {"pca__n_components": sorted({min(count, most) for count in _COMPONENTS})}
        # By the decisions and not their ranking, or a C too small to give a margin would do as well as any.
        search = GridSearchCV(pipeline, grid, scoring="balanced_accuracy", cv=folds, error_score="raise")
        self.take(*(best := search.fit(*table).best_estimator_)[1:])
        # A small C gives margins too narrow for calibration to widen.
        narrowness = min(1, np.abs(best.decision_function(table.vectors)).mean()) or 1
        self.keep(coefficients=self.coefficients / narrowness, bias=self.bias / narrowness)
        return f"The SVM has {best[1].n_components} components, C = {best[2].C} and γ = {best[2].gamma}."

    def take(self, pca: Any, machine: Any) -> None:
        # scikit-learn's margin is positive for the second class, which is real.
        self.keep(mean=pca.mean_, components=pca.components_, supports=machine.support_vectors_, gamma=machine.gamma)
        self.keep(coefficients=-machine.dual_coef_[0], bias=-machine.intercept_)


def _sampled(kept: list[int], table: Features, settings: SocialSettings) -> list[int]:
    """Evenly through the rows in order of class, so that both classes stay."""
    by_class = sorted(kept, key=lambda at: table.labels[at])
    return [by_class[at] for at in np.linspace(0, len(kept) - 1, min(len(kept), settings.search_rows)).astype(int)]


class _Penalised(VectorNetwork):
    """Adamax at a constant rate, with an L2 penalty on each layer but the last."""

    layers: nn.Sequential
    penalties: tuple[float, ...]

    def __init__(self, settings: SocialSettings, width: int, batch_size: int) -> None:
        own = {"epochs": settings.classifier_epochs, "patience": 5, "batch_size": batch_size, "adversarial_weight": 0}
        super().__init__(settings.model_copy(update=own), Profile())
        # The vectors come with a total variance of about 1, and these layers expect as much in each column.
        self._scale = width**0.5

    def logits(self, vectors: Tensor) -> Tensor:
        return two_logits(self.layers(vectors * self._scale)[:, 0])

    def losses(self, output: Output, labels: Tensor) -> Tensor:
        weights = [layer.weight for layer in list(self.layers)[:-1] if isinstance(layer, nn.Linear | nn.Conv1d)]
        penalty = sum(factor * one.square().sum() for factor, one in zip(self.penalties, weights, strict=True))
        return super().losses(output, labels) + penalty

    def optimiser(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return torch.optim.Adamax(self.parameters(), _KERAS_RATE)

    def schedule(self, done: float) -> float:
        return 1


class Fnn(_Penalised):
    """Features 1."""

    penalties = (0.01, 0.001, 0.001, 0.001, 0.001)

    def __init__(self, settings: SocialSettings, width: int) -> None:
        super().__init__(settings, width, batch_size=512)
        dense = [layer for sizes in pairwise([width, *[260] * 5]) for layer in (nn.Linear(*sizes), nn.ReLU())]
        self.layers = nn.Sequential(
            *dense[:4], nn.Dropout(_DROPOUT), *dense[4:], nn.Dropout(_DROPOUT), nn.Linear(260, 1)
        )
        self.apply(_initialise)


class Cnn(_Penalised):
    """Features 2."""

    penalties = (0.01, 0.01, 0.001, 0.001, 0.001)

    def __init__(self, settings: SocialSettings, width: int) -> None:
        super().__init__(settings, width, batch_size=32)
        channels = pairwise([1, 64, 64, 128, 128])
        convolutions = [layer for sizes in channels for layer in (nn.Conv1d(*sizes, 3, padding=1), nn.ReLU())]
        # The social figures are the last columns, which pooling must not cut off.
        pooling = nn.MaxPool1d(2, ceil_mode=True)
        self.layers = nn.Sequential(
            *(nn.Unflatten(1, (1, width)), *convolutions[:4], nn.Dropout(_DROPOUT), pooling),
            *(*convolutions[4:], pooling, nn.Dropout(_DROPOUT), nn.Flatten()),
            *(nn.Linear(128 * -(-width // 4), 512), nn.ReLU(), nn.Linear(512, 1)),
        )
        self.apply(_initialise)


def _initialise(layer: nn.Module) -> None:
    """As Keras does. From torch's smaller weights, the penalty wins before a signal has crossed the layers."""
    if isinstance(layer, nn.Linear | nn.Conv1d) and layer.bias is not None:
        nn.init.xavier_uniform_(layer.weight)
        nn.init.zeros_(layer.bias)
