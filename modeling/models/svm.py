"""An RBF SVM on the text's and the picture's embeddings."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from parakh.modeling.inputs.examples import FAKE, Sample, training_weights
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.embeddings import EmbeddingClassifier, EmbeddingSettings
from parakh.modeling.neural.fitted import KernelMachine
from parakh.modeling.neural.vectors import Matrix


class SvmSettings(EmbeddingSettings):
    inverse_penalty: float = Field(1, gt=0)
    """scikit-learn's C."""
    max_rows: int = Field(10_000, ge=100)
    """It learns from a sample of so many rows, since its memory grows with their square."""


class EmbeddingSvm(EmbeddingClassifier):
    schema = SvmSettings
    settings: SvmSettings

    def __init__(self, settings: SvmSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.machine = KernelMachine()

    @property
    def classifier(self) -> KernelMachine:
        return self.machine

    def training_samples(self, samples: list[Sample]) -> list[Sample]:
        if len(samples) <= self.settings.max_rows:
            return samples
        # The rows that would weigh most are the likeliest to be drawn, so the sample needs no weights.
        weights, rng = training_weights(samples, balanced=True), np.random.default_rng(self.settings.seed)
        drawn = rng.choice(len(samples), self.settings.max_rows, replace=False, p=weights / weights.sum())
        return [samples[at]._replace(weight=1) for at in drawn]

    def fit_classifier(self, vectors: Matrix, samples: Sequence[Sample]) -> None:
        scaler = StandardScaler().fit(vectors)
        # Each modality gets the same share of a distance, however many columns it has.
        widths = list(self.widths.values())
        factors = np.repeat((len(widths) * np.array(widths)) ** -0.5, widths) / scaler.scale_
        scaled = (vectors - scaler.mean_) * factors
        machine = SVC(C=self.settings.inverse_penalty, kernel="precomputed")
        weights = training_weights(samples, self.settings.class_weights)
        machine.fit(rbf_kernel(scaled, gamma=1), [sample.label == FAKE for sample in samples], weights)
        self.machine.keep(mean=scaler.mean_, components=factors, supports=np.float32(scaled[machine.support_]))
        self.machine.keep(coefficients=machine.dual_coef_[0], bias=machine.intercept_, gamma=1)
