"""Logistic regression on a text and its picture in one space: on each of them, and on how they agree."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from torch import nn

from parakh.corpus.errors import ParakhError
from parakh.modeling.base.model import Epoch, Scores, TrainingData
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import FAKE, Example, training_weights
from parakh.modeling.inputs.folds import valid_folds
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.embeddings import seconds_to_read
from parakh.modeling.neural.encoders.joint import SIGLIP, JointEncoder, PictureFit
from parakh.modeling.neural.network import Network
from parakh.modeling.neural.vectors import VectorOutput, two_logits, vectors_of

_FOLDS = 5
_GRID = {"C": (0.1, 0.3, 1, 3, 10, 30)}


class JointSettings(NetworkSettings):
    joint_encoder: str = Field(SIGLIP, min_length=1)
    adversarial_weight: float = Field(0, ge=0)


class Joint(Network):
    schema = JointSettings
    settings: JointSettings
    modalities = ("text", "picture")

    def __init__(self, settings: JointSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        if not profile.pictures:
            raise ParakhError("`joint` compares texts with their pictures, and it has no pictures to learn from.")
        self.picture_fit = PictureFit(JointEncoder(settings.joint_encoder, settings))
        self._widths = [*[self.picture_fit.encoder.width] * 3, *[1] * PictureFit.width]
        self.classifier = nn.Linear(sum(self._widths), 1)

    def lengths(self, examples: Sequence[Example]) -> list[int]:
        return [self.picture_fit.encoder.tokens] * len(examples)

    def forward(self, examples: Sequence[Example]) -> VectorOutput:
        encoder = self.picture_fit.encoder
        fit = self.picture_fit(examples)
        text = encoder([example.english or example.text or None for example in examples])
        picture = encoder([example.picture for example in examples])
        vectors = torch.cat([text, picture, text * picture * fit[:, 1:], fit], 1)
        # The weights undo a scaling, and are too large for the few digits of bf16.
        with torch.autocast(vectors.device.type, enabled=False):
            return VectorOutput(two_logits(self.classifier(vectors)[:, 0]), vectors=vectors)

    def timings(self, data: TrainingData) -> tuple[float, float]:
        return 0, seconds_to_read(self, [*data.train, *data.validation])

    def fit(self, data: TrainingData) -> list[Epoch]:
        with self.caching():
            self.picture_fit.measure(data)
            vectors = vectors_of(self.outputs([sample.example for sample in data.train], data.reporter.progress))
        scaler = StandardScaler().fit(vectors)
        # A whole vector varies as much as the cosine does, so the penalty lets the cosine speak first.
        factors = np.repeat(np.array(self._widths) ** -0.5, self._widths) / scaler.scale_
        folds = valid_folds(data.train, _FOLDS, self.settings.seed)
        search = GridSearchCV(LogisticRegression(max_iter=1000), _GRID, scoring="neg_log_loss", cv=folds)
        fake = [sample.label == FAKE for sample in data.train]
        counts = training_weights(data.train, self.settings.class_weights)
        regression = search.fit((vectors - scaler.mean_) * factors, fake, sample_weight=counts).best_estimator_
        weights = regression.coef_ * factors
        bias = regression.intercept_ - weights @ scaler.mean_
        self.classifier.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(bias)})
        return []

    def alignment(self, examples: Sequence[Example]) -> Scores:
        return self.picture_fit.log_odds(examples)

    def remarks(self, example: Example) -> list[str]:
        is_translated = example.english not in (None, example.text)
        return ["It read the English translation, so the words of the original weigh alike."] * is_translated
