"""A classifier of scikit-learn on frozen embeddings, which needs one pass of the encoders and no epochs."""

from abc import abstractmethod
from collections.abc import Sequence
from time import monotonic
from typing import Literal

import torch

from parakh.modeling.base.model import Epoch, TrainingData
from parakh.modeling.inputs.examples import Example, Sample
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.late import TwoVectors, TwoVectorSettings
from parakh.modeling.neural.fitted import Arrays
from parakh.modeling.neural.network import Network
from parakh.modeling.neural.vectors import Matrix, VectorOutput, vectors_of

_ROWS_TIMED = 32


class EmbeddingSettings(TwoVectorSettings):
    text: Literal["mean", "none"] = "mean"


class EmbeddingClassifier(TwoVectors):
    def __init__(self, settings: EmbeddingSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.requires_grad_(False)

    @property
    @abstractmethod
    def classifier(self) -> Arrays: ...

    @abstractmethod
    def fit_classifier(self, vectors: Matrix, samples: Sequence[Sample]) -> None: ...

    def training_samples(self, samples: list[Sample]) -> list[Sample]:
        return samples

    def forward(self, examples: Sequence[Example]) -> VectorOutput:
        vectors = torch.cat(self.vectors(examples)[0], 1)
        logits = self.classifier.logits(vectors) if self.classifier.is_fitted else vectors.new_zeros(len(vectors), 2)
        return VectorOutput(logits, vectors=vectors)

    def timings(self, data: TrainingData) -> tuple[float, float]:
        return 0, seconds_to_read(self, [*self.training_samples(data.train), *data.validation])

    def fit(self, data: TrainingData) -> list[Epoch]:
        samples = self.training_samples(data.train)
        with self.caching():
            vectors = vectors_of(self.outputs([sample.example for sample in samples], data.reporter.progress))
        self.fit_classifier(vectors, samples)
        return []


def seconds_to_read(network: Network, samples: Sequence[Sample]) -> float:
    """What one pass would take, judged from a few of them."""
    timed = [sample.example for sample in samples[:: len(samples) // _ROWS_TIMED + 1]]
    with network.caching():
        network.outputs([samples[-1].example])  # the first batch of all pays for setting up
        started = monotonic()
        network.outputs(timed)
    return (monotonic() - started) * len(samples) / len(timed)
